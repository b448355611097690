import type { User as UserRow } from '../../../db/client.ts';
import { roleIn, scopesIn } from '../../../graphql/access.ts';
import { builder } from '../../../graphql/builder.ts';
import type { Context } from '../../../graphql/context.ts';
import { encodeGlobalID } from '../../../graphql/global-id.ts';
import { ApiKey, Scope, Viewer } from '../../keys/graphql.ts';
import { Project } from '../../projects/graphql.ts';

export const Role = builder.enumType('Role', {
  description: 'What a person may do in one project. Each role has the rights of those below it.',
  values: {
    VIEWER: { description: 'Reads and exports everything. It is the READ scope.' },
    REVIEWER: { description: 'Also gives reviews. It is the REVIEW scope.' },
    EDITOR: { description: 'Also changes datasets, evaluators, experiments and policies. It is the WRITE scope.' },
    ADMIN: { description: "Also manages the project's members and keys, and may delete it. It is the ADMIN scope." },
  },
});

/** It belongs to no project, so it is no `Node`, and arguments name a person by their address. */
export const User = builder.prismaObject('User', {
  description: 'A person with an account.',
  fields: (t) => ({
    id: t.id({
      description: 'A key for caches. `node` does not take it.',
      resolve: ({ id }) => encodeGlobalID('User', id),
    }),
    email: t.exposeString('email', { description: 'In lower case. It names the person in arguments.' }),
    name: t.exposeString('name'),
    isAdmin: t.exposeBoolean('isAdmin', { description: 'An admin of the whole server, and so of every project.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    disabledAt: t.expose('disabledAt', {
      type: 'DateTime',
      nullable: true,
      description: 'Since when the person cannot sign in.',
    }),
  }),
});

/** For a mutation that needs no role, and checks whose account it is about. */
export const FOR_ONESELF = { scope: 'READ', forProjectKeys: true } as const;

export const PRIVATE = 'Null unless the person themselves asks, or an admin of the server.';

/** A person is met in every project that they worked in, and some of their fields tell of the others. */
export const ifPrivy =
  <Value>(resolve: (user: UserRow, context: Context) => Value) =>
  (user: UserRow, _: object, context: Context): Value | null =>
    context.caller.user?.id === user.id || scopesIn(context.caller, null).has('ADMIN') ? resolve(user, context) : null;

builder.objectFields(Viewer, (t) => ({
  user: t.prismaField({
    type: User,
    nullable: true,
    description: 'The person who is signed in. Null for a key, and on an open server.',
    resolve: (query, { user }, _, { db }) => user && db.user.findUnique({ ...query, where: { id: user.id } }),
  }),
  isAdmin: t.boolean({
    description: 'Whether the caller is an admin of the whole server, who makes projects and manages accounts.',
    resolve: (caller) => scopesIn(caller, null).has('ADMIN'),
  }),
  hasSession: t.boolean({
    description: 'Whether the caller came with a cookie, and so can sign out.',
    resolve: ({ sessionId }) => sessionId !== undefined,
  }),
}));

builder.prismaObjectField(ApiKey, 'creator', (t) =>
  t.prismaField({
    type: User,
    nullable: true,
    description:
      'The person who made it, or who made the key that made it. If it has the ADMIN scope, it is revoked when they stop being an admin.',
    resolve: (query, { creatorId: id }, _, { db }) =>
      id === null ? null : db.user.findUnique({ ...query, where: { id } }),
  }),
);

builder.prismaObjectFields(Project, (t) => ({
  role: t.field({
    type: Role,
    description: "The caller's role here. For a key, the role whose rights it has.",
    resolve: ({ id }, _, { caller }) => roleIn(caller, id) ?? 'VIEWER',
  }),
  scopes: t.field({
    type: [Scope],
    description: 'All that the caller may do here, so that a client can hide the rest.',
    resolve: ({ id }, _, { caller }) => [...scopesIn(caller, id)],
  }),
}));
