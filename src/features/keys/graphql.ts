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
    project: t.relation('project', { nullable: true, description: 'The only one that it reaches. Null for all.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    lastUsedAt: t.expose('lastUsedAt', { type: 'DateTime', nullable: true, description: 'To the minute.' }),
    revokedAt: t.expose('revokedAt', { type: 'DateTime', nullable: true }),
  }),
});

const ApiKeyConnection = connectionOf(ApiKey, 'ApiKey');

const CreatedApiKey = builder.objectRef<{ apiKey: ApiKeyRow; secret: string }>('CreatedApiKey').implement({
  description: 'A new key, with the only sight of its secret.',
  extensions: { scope: 'ADMIN' },
  fields: (t) => ({ apiKey: t.expose('apiKey', { type: ApiKey }), secret: t.exposeString('secret') }),
});

const Viewer = builder.objectRef<Caller>('Viewer').implement({
  description: 'What the caller may do.',
  extensions: { scope: 'ANY' },
  fields: (t) => ({
    name: t.exposeString('name', {
      nullable: true,
      description: "The key's. Null on an open server and for the operator's key.",
    }),
    scopes: t.field({ type: [Scope], description: 'Implied ones included.', resolve: ({ scopes }) => [...scopes] }),
    projectSlug: t.string({
      nullable: true,
      description: 'The only project that it reaches. Null for all.',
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
        select: sql`*`,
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
      description: "Limits it to one project. A project's key can make no other kind.",
    }),
  }),
});

builder.mutationFields((t) => ({
  createApiKey: t.field({
    type: CreatedApiKey,
    description: 'From the first key on, every request needs one.',
    extensions: { scope: 'ADMIN', forProjectKeys: true },
    args: { input: t.arg({ type: CreateApiKeyInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => createKey(db, caller, { ...input, projectId: idOf(input.projectId) }),
  }),
  revokeApiKey: t.field({
    type: ApiKey,
    description: 'It stops working at once, in open subscriptions too. Safe to repeat.',
    extensions: { scope: 'ADMIN' },
    args: { id: t.arg.globalID({ for: ApiKey, required: true }) },
    resolve: (_, { id }, { db }) => revokeKey(db, idOf(id)),
  }),
}));
