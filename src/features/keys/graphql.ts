import type { ApiKey as ApiKeyRow } from '../../db/client.ts';
import { allOf, sql } from '../../db/sql.ts';
import type { Caller, Scope as ScopeName } from '../../graphql/access.ts';
import { builder } from '../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../graphql/connections.ts';
import { idOf, nodeById } from '../../graphql/global-id.ts';
import { page } from '../../graphql/paging.ts';
import { Project } from '../projects/graphql.ts';
import { createKey, revokeKey } from './keys.ts';

const Scope = builder.enumType('Scope', {
  description: 'What a key may do.',
  values: {
    INGEST: { description: 'Send production traffic in, and read nothing.' },
    READ: { description: 'Queries, subscriptions and exports, release checks included.' },
    WRITE: { description: 'INGEST, READ and every mutation that is not for ADMIN.' },
    ADMIN: { description: 'WRITE, and managing keys, projects and recorded decisions.' },
  },
});

const ApiKey = builder.prismaNode('ApiKey', {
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

const Viewer = builder.objectRef<Caller>('Viewer').implement({
  description: 'What the caller may do.',
  extensions: { scope: 'ANY' },
  fields: (t) => ({
    name: t.exposeString('name', {
      nullable: true,
      description: "The name of the key in use. Null on an open server and for the operator's key.",
    }),
    scopes: t.field({
      type: [Scope],
      description: "The key's scopes, and those that they imply.",
      resolve: ({ scopes }) => [...scopes],
    }),
    projectSlug: t.string({
      nullable: true,
      description: 'The project that the key is limited to. Null if it can access every project.',
      resolve: async ({ projectId: id }, _, { db }) =>
        id ? (await db.project.findUnique({ where: { id } }))?.slug : null,
    }),
  }),
});

builder.queryFields((t) => ({
  viewer: t.field({
    type: Viewer,
    description: 'What the key in use may do.',
    extensions: { scope: 'ANY', forProjectKeys: true },
    resolve: (_, __, { caller }) => caller,
  }),
  apiKeys: t.field({
    type: ApiKeyConnection,
    description: "Newest first. A project's key sees only that project's keys.",
    extensions: { scope: 'ADMIN', forProjectKeys: true },
    args: pageArgs(t.arg),
    resolve: (_, args, context) =>
      page<ApiKeyRow>(context, args, {
        from: sql`api_key`,
        where: allOf(context.caller.projectId !== undefined && sql`project_id = ${context.caller.projectId}`),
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
    description: 'Revokes a key at once, in open subscriptions too. It is safe to repeat.',
    extensions: { scope: 'ADMIN' },
    args: { id: t.arg.globalID({ for: ApiKey, required: true }) },
    resolve: (_, { id }, { db }) => revokeKey(db, idOf(id)),
  }),
}));
