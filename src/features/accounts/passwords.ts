import { badInput, conflict, notFound } from '../../base/errors.ts';
import type { Database, Db, User } from '../../db/client.ts';
import { type Caller, callerWithRoles } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { hashOfSecret } from '../keys/keys.ts';
import { forgetGuesses, limitGuesses } from './attempts.ts';
import { endSessions, newToken } from './sessions.ts';
import {
  checkFirstIsAdmin,
  insertUser,
  lockAccounts,
  logUser,
  type NewUser,
  PASSWORD_PROVIDER,
  personOf,
  userByEmail,
} from './users.ts';

export const MIN_PASSWORD_LENGTH = 12;
export const MAX_PASSWORD_LENGTH = 256;
const RESET_LIFETIME_MS = 24 * 3_600_000;

/** Checks a new password and hashes it. That takes a while, so call it outside a transaction. */
export async function hashNewPassword(password: string): Promise<string> {
  if (password.length < MIN_PASSWORD_LENGTH || password.length > MAX_PASSWORD_LENGTH)
    throw badInput(`A password has from ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`);
  return (await import('better-auth/crypto')).hashPassword(password);
}

/** Replaces the person's password, or with null removes it. Whoever knew the old one is signed out. */
export async function storePassword(tx: Db, userId: number, hash: string | null, keptSession?: number): Promise<void> {
  const credential = { userId, providerId: PASSWORD_PROVIDER };
  await tx.userCredential.deleteMany({ where: credential });
  if (hash) await tx.userCredential.create({ data: { ...credential, accountId: String(userId), password: hash } });
  await tx.passwordReset.deleteMany({ where: { userId } });
  await endSessions(tx, { userId, id: { not: keptSession } });
}

/**
 * Runs a sign-in, which gives a session's token. Checking a password takes long enough for a reset to pass meanwhile,
 * and the session would then outlive it.
 */
export async function whilePasswordHolds(
  db: Database,
  email: string,
  signIn: () => Promise<string | undefined>,
): Promise<string | undefined> {
  const where = { providerId: PASSWORD_PROVIDER, user: { email: email.trim().toLowerCase() } };
  const before = await db.userCredential.findFirst({ where });
  const token = await signIn();
  if (!token) return undefined;
  return db.$transaction(async (tx) => {
    await lockAccounts(tx);
    if (before && (await tx.userCredential.count({ where: { id: before.id } })) > 0) return token;
    await endSessions(tx, { token: hashOfSecret(token) });
    return undefined;
  });
}

export async function createUser(
  db: Database,
  caller: Caller,
  input: Omit<NewUser, 'emailVerified'> & { password?: string | null },
): Promise<User> {
  checkFirstIsAdmin(caller, Boolean(input.isAdmin));
  if (caller.unidentified && input.password == null)
    throw badInput('The first account closes this server to everyone else, so give it a password.');
  const hash = input.password == null ? null : await hashNewPassword(input.password);
  return db.$transaction(async (tx) => {
    const user = await insertUser(tx, { ...input, emailVerified: true });
    await storePassword(tx, user.id, hash);
    await logUser(tx, caller, user);
    return user;
  });
}

export const logPassword = (
  tx: Db,
  caller: Caller,
  { id, email }: Pick<User, 'id' | 'email'>,
  how: string,
): Promise<void> =>
  logActivity(tx, caller, {
    projectId: null,
    action: 'CHANGED',
    type: 'User',
    id,
    name: email,
    after: { password: how },
  });

export async function changePassword(
  db: Database,
  caller: Caller,
  { currentPassword, newPassword }: { currentPassword: string; newPassword: string },
): Promise<User> {
  const person = personOf(caller, 'Changing a password');
  const where = { userId: person.id, providerId: PASSWORD_PROVIDER };
  const stored = (await db.userCredential.findFirst({ where }))?.password;
  if (!stored) throw badInput('You sign in through a provider, and have no password. Ask an admin for a reset link.');
  const { verifyPassword } = await import('better-auth/crypto');
  const isRight = await limitGuesses(db, { email: person.email, address: `session ${caller.sessionId}` }, () =>
    verifyPassword({ hash: stored, password: currentPassword }),
  );
  if (!isRight) throw badInput('The current password is wrong.');
  const hash = await hashNewPassword(newPassword);
  return db.$transaction(async (tx) => {
    await lockAccounts(tx);
    if ((await tx.userCredential.count({ where: { ...where, password: stored } })) === 0)
      throw conflict('The password was changed a moment ago.');
    await storePassword(tx, person.id, hash, caller.sessionId);
    await logPassword(tx, caller, person, 'changed');
    return userByEmail(tx, person.email);
  });
}

/** A link's token follows "#", so that it reaches no proxy's log. */
export interface SecretLink {
  path: string;
  expiresAt: Date;
}

/** The old password goes on working until the link is used. A new link replaces the one before. */
export function createPasswordReset(db: Database, caller: Caller, email: string): Promise<SecretLink> {
  const token = newToken();
  const expiresAt = new Date(Date.now() + RESET_LIFETIME_MS);
  return db.$transaction(async (tx) => {
    await lockAccounts(tx);
    const { id: userId, email: name, disabledAt } = await userByEmail(tx, email);
    if (disabledAt) throw conflict(`The account ${name} is disabled. Enable it first.`);
    await tx.passwordReset.deleteMany({ where: { userId } });
    await tx.passwordReset.create({
      data: { userId, hash: hashOfSecret(token), issuerId: caller.user?.id, apiKeyId: caller.key?.id, expiresAt },
    });
    await logActivity(tx, caller, { projectId: null, action: 'CREATED', type: 'PasswordReset', name });
    return { path: `/reset#${token}`, expiresAt };
  });
}

export const deadLink = (): Error =>
  notFound('This link has been used, has expired or was withdrawn. Ask an admin for a new one.');

export const userOfReset = (db: Db, token: string): Promise<User | null> =>
  db.user.findFirst({ where: { passwordReset: { hash: hashOfSecret(token), expiresAt: { gt: new Date() } } } });

export async function resetPassword(db: Database, token: string, password: string): Promise<User> {
  // A stranger must not be able to make the server hash.
  if (!(await userOfReset(db, token))) throw deadLink();
  const hash = await hashNewPassword(password);
  return db.$transaction(async (tx) => {
    await lockAccounts(tx);
    const user = await userOfReset(tx, token);
    if (!user) throw deadLink();
    await storePassword(tx, user.id, hash);
    await forgetGuesses(tx, user.email);
    await logPassword(tx, callerWithRoles(user, []), user, 'reset');
    // An admin of the server handed the link to this person.
    return tx.user.update({ where: { id: user.id }, data: { emailVerified: true } });
  });
}
