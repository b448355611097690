import type { ApiKey as ApiKeyRow } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import { type Caller, inProjectsWith, type Scope as ScopeName } from '../../graphql/access.ts';
import { builder } from '../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../graphql/connections.ts';
import { idOf, nodeById } from '../../graphql/global-id.ts';
import { page } from '../../graphql/paging.ts';
import { Project } from '../projects/graphql.ts';
import { createKey, revokeKey } from './keys.ts';

export const Scope = builder.enumType('Scope', {
  description: 'What a key, or a person in a project, may do.',
  values: {
    INGEST: { description: 'Send production traffic in, and read nothing.' },
    READ: { description: 'Queries, subscriptions and exports, release checks included.' },
    REVIEW: { description: 'READ, and giving reviews.' },
    WRITE: { description: 'INGEST, REVIEW and every mutation that is not for ADMIN.' },
    ADMIN: { description: 'WRITE, and managing people, keys, projects and recorded decisions.' },
  },
});

export const ApiKey = builder.prismaNode('ApiKey', {
  ...nodeById,
  description: 'A key to the API. Only a hash of its secret is kept.',
  extensions: { scope: 'ADMIN' },
  fields: (t) => ({
    name: t.exposeString('name', { description: 'Recorded as the author of what the key does.' }),
    prefix: t.exposeString('prefix', { description: 'The start of the secret, to recognise it by.' }),
    scopes: t.field({ type: [Scope], resolve: ({ scopes }) => scopes as ScopeName[] }),
    project: t.relation('project', {
      nullable: true,
      description: 'The project that the key is limited to. Null if it can access every project.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    lastUsedAt: t.expose('lastUsedAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When the key was last used, to within a minute.',
    }),
    revokedAt: t.expose('revokedAt', { type: 'DateTime', nullable: true }),
  }),
});

const ApiKeyConnection = connectionOf(ApiKey, 'ApiKey');

const CreatedApiKey = builder.objectRef<{ apiKey: ApiKeyRow; secret: string }>('CreatedApiKey').implement({
  description: 'A new key with its secret, which is never shown again.',
  extensions: { scope: 'ADMIN' },
  fields: (t) => ({ apiKey: t.expose('apiKey', { type: ApiKey }), secret: t.exposeString('secret') }),
});

export const Viewer = builder.objectRef<Caller>('Viewer').implement({
  description: 'What the caller may do.',
  extensions: { scope: 'ANY' },
  fields: (t) => ({
    name: t.exposeString('name', {
      nullable: true,
      description: "The name of the person or the key. Null on an open server and for the operator's key.",
    }),
    scopes: t.field({
      type: [Scope],
      description:
        "The key's scopes, and those that they imply, though WRITE stands for REVIEW too. A person's depend on the project: see `Project.scopes`.",
      // A client of the first release may refuse a value that it does not know.
      resolve: ({ scopes }) => [...scopes].filter((scope) => scope !== 'REVIEW' || !scopes.has('WRITE')),
    }),
    keyPrefix: t.string({
      nullable: true,
      description: "The `prefix` of the key in use. Null for a person, on an open server and for the operator's key.",
      resolve: async ({ key }, _, { db }) => key && (await db.apiKey.findUnique({ where: { id: key.id } }))?.prefix,
    }),
    projectSlug: t.string({
      nullable: true,
      description: 'The project that the key is limited to. Null if it can access every project, and for a person.',
      resolve: async ({ key }, _, { db }) =>
        key?.projectId ? (await db.project.findUnique({ where: { id: key.projectId } }))?.slug : null,
    }),
  }),
});

builder.queryFields((t) => ({
  viewer: t.field({
    type: Viewer,
    description: 'Who is asking, and what they may do.',
    extensions: { scope: 'ANY', forProjectKeys: true },
    resolve: (_, __, { caller }) => caller,
  }),
  apiKeys: t.field({
    type: ApiKeyConnection,
    description: "Newest first. A project's admin or key sees only that project's keys.",
    extensions: { scope: 'ADMIN', forProjectKeys: true },
    args: pageArgs(t.arg),
    resolve: (_, args, context) =>
      page<ApiKeyRow>(context, args, {
        from: sql`api_key`,
        where: inProjectsWith(context.caller, 'ADMIN'),
        orderBy: [[sql`id`, 'int']],
        descending: true,
      }),
  }),
}));

const CreateApiKeyInput = builder.inputType('CreateApiKeyInput', {
  description: 'A new key.',
  fields: (t) => ({
    name: t.string({ required: true }),
    scopes: t.field({ type: [Scope], required: true }),
    projectId: t.globalID({
      for: Project,
      description: 'Limits the key to one project. A key that is so limited can create keys only for its own project.',
    }),
  }),
});

builder.mutationFields((t) => ({
  createApiKey: t.field({
    type: CreatedApiKey,
    description: 'Creates a key. Once the first key exists, every request needs a key.',
    extensions: { scope: 'ADMIN', forProjectKeys: true },
    args: { input: t.arg({ type: CreateApiKeyInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => createKey(db, caller, { ...input, projectId: idOf(input.projectId) }),
  }),
  revokeApiKey: t.field({
    type: ApiKey,
    description:
      'Revokes a key at once, in open subscriptions too, with the invitations and reset links that it made. It is safe to repeat.',
    extensions: { scope: 'ADMIN' },
    args: { id: t.arg.globalID({ for: ApiKey, required: true }) },
    resolve: (_, { id }, { db, caller }) => db.$transaction((tx) => revokeKey(tx, caller, idOf(id))),
  }),
}));
