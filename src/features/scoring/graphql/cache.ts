// The judge cache, for clients that ask their own judges.

import { contentHash } from '../../../base/content-hash.ts';
import { found } from '../../../base/errors.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import type { CachedResponse as Entry } from '../../../models/judging/cache.ts';
import { storedResponses } from '../../../models/judging/stored-responses.ts';
import { Project } from '../../projects/graphql.ts';

/** The server's own keys never begin so, which keeps a client from planting a verdict for the server's judges. */
const storedKey = (key: string): string => `client ${contentHash(key)}`;

const prefixed = ({ key, response }: Entry): Entry => ({ key: storedKey(key), response });

const CachedResponse = builder.objectRef<Entry>('CachedResponse').implement({
  description: "A model's answer that a client stored, under the client's own hash of the request.",
  fields: (t) => ({ key: t.exposeString('key'), response: t.exposeString('response') }),
});

const CachedResponseInput = builder.inputType('CachedResponseInput', {
  description: "A model's answer, and the client's own hash of the request.",
  fields: (t) => ({ key: t.string({ required: true }), response: t.string({ required: true }) }),
});

const CacheResponsesInput = builder.inputType('CacheResponsesInput', {
  description: 'Answers to keep, and answers to forget.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    responses: t.field({ type: [CachedResponseInput] }),
    withdraw: t.field({ type: CachedResponseInput, description: 'An answer that turned out to be unusable.' }),
  }),
});

builder.prismaObjectField(Project, 'cachedResponses', (t) =>
  t.field({
    type: [CachedResponse],
    description: 'The answers that clients have stored with `cacheResponses` under any of these keys.',
    args: { keys: t.arg.stringList({ required: true }) },
    async resolve({ id }, { keys }, { db }) {
      const keyOf = new Map(keys.map((key) => [storedKey(key), key]));
      const entries = await storedResponses(db, id).read([...keyOf.keys()]);
      return entries.map(({ key, response }) => ({ key: keyOf.get(key) ?? key, response }));
    },
  }),
);

builder.mutationField('cacheResponses', (t) =>
  t.field({
    type: Project,
    description:
      "Keeps the answers of a judge that a client asked, so that no client pays for them again. The server's judges never read them.",
    args: { input: t.arg({ type: CacheResponsesInput, required: true }) },
    async resolve(_, { input }, { db }) {
      const project = found(await db.project.findUnique({ where: { id: idOf(input.projectId) } }), 'project');
      const store = storedResponses(db, project.id);
      if (input.withdraw) await store.withdraw(prefixed(input.withdraw));
      if (input.responses) await store.write(input.responses.map(prefixed));
      return project;
    },
  }),
);
