// Managing accounts: one's own, and for an admin of the server, everyone's.
import type { FieldMap } from '@pothos/core';
import type { User as UserRow } from '../../../db/client.ts';
import { allOf, containing, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { page } from '../../../graphql/paging.ts';
import {
  changePassword,
  createPasswordReset,
  createUser,
  MAX_PASSWORD_LENGTH,
  MIN_PASSWORD_LENGTH,
  type SecretLink,
} from '../passwords.ts';
import { checkEmail, PASSWORD_PROVIDER, personOf, updateUser } from '../users.ts';
import { FOR_ONESELF, ifPrivy, PRIVATE, User } from './user.ts';

const FOR_SERVER_ADMINS = { scope: 'ADMIN' } as const;
const PASSWORD = `From ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`;

async function providersOf({ db }: Context, id: number): Promise<string[]> {
  const credentials = await db.user.findUnique({ where: { id } }).credentials({ select: { providerId: true } });
  return [...new Set(credentials?.map(({ providerId }) => providerId))].sort();
}

builder.prismaObjectFields(User, (t) => ({
  emailVerified: t.boolean({
    nullable: true,
    description: `Whether an admin of the server, or a provider, has vouched for the address. ${PRIVATE}`,
    resolve: ifPrivy(({ emailVerified }) => emailVerified),
  }),
  lastSignedInAt: t.field({
    type: 'DateTime',
    nullable: true,
    description: `When the last session began, if any has. ${PRIVATE}`,
    resolve: ifPrivy(({ lastSignedInAt }) => lastSignedInAt),
  }),
  hasPassword: t.boolean({
    nullable: true,
    description: PRIVATE,
    resolve: ifPrivy(async ({ id }, context) => (await providersOf(context, id)).includes(PASSWORD_PROVIDER)),
  }),
  providers: t.stringList({
    nullable: true,
    description: `The ids of the providers that the person has signed on with. ${PRIVATE}`,
    resolve: ifPrivy(async ({ id }, context) =>
      (await providersOf(context, id)).filter((name) => name !== PASSWORD_PROVIDER),
    ),
  }),
}));

const UserConnection = connectionOf(User, 'User');

builder.queryFields((t) => ({
  users: t.field({
    type: UserConnection,
    description: 'Everyone with an account, by address. It is for an admin of the whole server.',
    extensions: FOR_SERVER_ADMINS,
    args: { ...pageArgs(t.arg), search: t.arg.string({ description: 'A part of the name or the address.' }) },
    resolve: (_, { search, ...args }, context) =>
      page<UserRow>(context, args, {
        from: sql`user_account`,
        where: allOf(search && sql`email ilike ${containing(search)} or name ilike ${containing(search)}`),
        orderBy: [[sql`email`, 'text']],
      }),
  }),
  user: t.field({
    type: User,
    nullable: true,
    description: 'The person with this address, or null. It is for an admin of the whole server.',
    extensions: FOR_SERVER_ADMINS,
    args: { email: t.arg.string({ required: true }) },
    resolve: (_, { email }, { db }) => db.user.findUnique({ where: { email: checkEmail(email) } }),
  }),
}));

export const secretLinkFields = <Link extends SecretLink>(
  t: PothosSchemaTypes.ObjectFieldBuilder<typeof builder.$inferSchemaTypes, Link>,
): FieldMap => ({
  path: t.string({ description: "The link, without the server's address.", resolve: ({ path }) => path }),
  url: t.string({
    nullable: true,
    description: 'The whole link. Null unless the server was started with `--public-url`.',
    resolve: ({ path }, _, { publicUrl }) => (publicUrl ? new URL(path, publicUrl).href : null),
  }),
  expiresAt: t.field({ type: 'DateTime', resolve: ({ expiresAt }) => expiresAt }),
});

const PasswordReset = builder.objectRef<SecretLink>('PasswordReset').implement({
  description: 'A link that sets a password. It works once, and is never shown again.',
  fields: (t) => secretLinkFields(t),
});

const CreateUserInput = builder.inputType('CreateUserInput', {
  description: 'A new account.',
  fields: (t) => ({
    email: t.string({ required: true }),
    name: t.string({ description: 'The default is the part of the address before "@".' }),
    password: t.string({ description: `${PASSWORD} Without it, the person needs a reset link or a provider.` }),
    isAdmin: t.boolean(),
  }),
});

const UpdateUserInput = builder.inputType('UpdateUserInput', {
  description: 'Fields that are left out stay as they are.',
  fields: (t) => ({
    email: t.string({ required: true, description: 'Says whose account it is. An address never changes.' }),
    name: t.string(),
    isAdmin: t.boolean(),
    disabled: t.boolean({
      description:
        "True ends the person's sessions, revokes their admin keys and keeps them out. Their roles, work and other keys stay.",
    }),
  }),
});

const CreatePasswordResetInput = builder.inputType('CreatePasswordResetInput', {
  description: 'Whose password is to be set.',
  fields: (t) => ({ email: t.string({ required: true }) }),
});

const UpdateProfileInput = builder.inputType('UpdateProfileInput', {
  description: 'What a person may change of their own account.',
  fields: (t) => ({ name: t.string({ required: true }) }),
});

const ChangePasswordInput = builder.inputType('ChangePasswordInput', {
  description: 'The old password and the new.',
  fields: (t) => ({
    currentPassword: t.string({ required: true }),
    newPassword: t.string({ required: true, description: PASSWORD }),
  }),
});

builder.mutationFields((t) => ({
  createUser: t.field({
    type: User,
    description: 'Makes an account. Once the first exists, every request needs a session or a key.',
    extensions: FOR_SERVER_ADMINS,
    args: { input: t.arg({ type: CreateUserInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => createUser(db, caller, input),
  }),
  updateUser: t.field({
    type: User,
    description: "Renames, disables or enables a person, or makes them an admin. The server's last admin stays one.",
    extensions: FOR_SERVER_ADMINS,
    args: { input: t.arg({ type: UpdateUserInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => updateUser(db, caller, input),
  }),
  createPasswordReset: t.field({
    type: PasswordReset,
    description:
      "Gives a link, good for a day, with which a person sets a password. Using it ends the person's sessions.",
    extensions: FOR_SERVER_ADMINS,
    args: { input: t.arg({ type: CreatePasswordResetInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => createPasswordReset(db, caller, input.email),
  }),
  updateProfile: t.field({
    type: User,
    description: 'Renames the person who is signed in.',
    extensions: FOR_ONESELF,
    args: { input: t.arg({ type: UpdateProfileInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      updateUser(db, caller, { email: personOf(caller, 'updateProfile').email, name: input.name }),
  }),
  changePassword: t.field({
    type: User,
    description: 'Changes the password of the person who is signed in, and ends their other sessions.',
    extensions: FOR_ONESELF,
    args: { input: t.arg({ type: ChangePasswordInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => changePassword(db, caller, input),
  }),
}));
