import { z } from 'zod';
import { badInput, conflict, forbidden, notFound } from '../../base/errors.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Database, Db, User } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { ACCESS_TOPIC } from '../../graphql/while-allowed.ts';
import { endSessions } from './sessions.ts';
import { withdrawGrants } from './withdraw-grants.ts';

const MAX_EMAIL_LENGTH = 254;

/** What better-auth calls the provider of a password. */
export const PASSWORD_PROVIDER = 'credential';

/** The address as it is stored. The rule is better-auth's, which refuses any other at sign-in. */
export function checkEmail(typed: string): string {
  const email = typed.trim().toLowerCase();
  if (email.length <= MAX_EMAIL_LENGTH && z.email().safeParse(email).success) return email;
  throw badInput(`email ${quoted(typed)} is not an address. Write it as in reviewer@example.com.`);
}

export async function userByEmail(db: Db, email: string): Promise<User> {
  const user = await db.user.findUnique({ where: { email: checkEmail(email) } });
  if (!user) throw notFound(`Nobody has an account with the address ${quoted(email)}.`);
  return user;
}

export function personOf({ user }: Caller, action: string): { id: number; email: string } {
  if (!user) throw forbidden(`${action} is for a person who has signed in, and not for a key.`);
  return user;
}

/** Changes to accounts take turns, so that two admins cannot remove each other at once. */
export async function lockAccounts(tx: Db): Promise<void> {
  await tx.$executeRaw`select from instance for no key update`;
}

/** After the first account the server is closed for good, as after the first key. It takes the lock too. */
export async function closeServer(tx: Db): Promise<void> {
  await tx.instance.updateMany({ data: { keysRequired: true } });
}

/** Whoever first closes an open server must be able to get back in. */
export function checkFirstIsAdmin({ unidentified }: Caller, isAdmin: boolean): void {
  if (unidentified && !isAdmin)
    throw badInput(
      'The first account closes this server to everyone else, so it must be an admin of the whole server.',
    );
}

export interface NewUser {
  email: string;
  name?: string | null;
  isAdmin?: boolean | null;
  emailVerified: boolean;
}

export async function insertUser(tx: Db, input: NewUser): Promise<User> {
  const email = checkEmail(input.email);
  const name = checkName(input.name ?? email.slice(0, email.indexOf('@')));
  await closeServer(tx);
  if ((await tx.user.count({ where: { email } })) > 0) throw conflict(`${email} has an account already.`);
  return tx.user.create({ data: { email, name, isAdmin: input.isAdmin ?? false, emailVerified: input.emailVerified } });
}

const detailsOf = ({ name, isAdmin, disabledAt }: User) => ({ name, isAdmin, disabled: disabledAt !== null });

export const logUser = (tx: Db, caller: Caller, user: User, before?: User): Promise<void> =>
  logActivity(tx, caller, {
    projectId: null,
    action: before ? 'CHANGED' : 'CREATED',
    type: 'User',
    id: user.id,
    name: user.email,
    before: before && detailsOf(before),
    after: detailsOf(user),
  });

export interface UserChange {
  email: string;
  name?: string | null;
  isAdmin?: boolean | null;
  disabled?: boolean | null;
}

const isActiveAdmin = ({ isAdmin, disabledAt }: User): boolean => isAdmin && !disabledAt;

export function updateUser(
  db: Database,
  caller: Caller,
  { email, name, isAdmin, disabled }: UserChange,
): Promise<User> {
  return db.$transaction(async (tx) => {
    await lockAccounts(tx);
    const before = await userByEmail(tx, email);
    const { id } = before;
    if (isAdmin && !before.emailVerified) {
      throw conflict(
        `Only a project's admin has vouched that the account ${before.email} is that person's. Send them an invitation as an admin.`,
      );
    }
    const user = await tx.user.update({
      where: { id },
      data: {
        name: name == null ? undefined : checkName(name),
        isAdmin: isAdmin ?? undefined,
        disabledAt: disabled == null ? undefined : disabled ? (before.disabledAt ?? new Date()) : null,
        updatedAt: new Date(),
      },
    });
    const isDemoted = isActiveAdmin(before) && !isActiveAdmin(user);
    if (isDemoted && (await tx.user.count({ where: { isAdmin: true, disabledAt: null } })) === 0)
      throw conflict(`${user.email} is the server's last admin. Make someone else an admin first.`);
    // This is how an admin lets a provider's new identity for the address be linked.
    if (before.disabledAt && !user.disabledAt)
      await tx.userCredential.deleteMany({ where: { userId: id, providerId: { not: PASSWORD_PROVIDER } } });
    if (user.disabledAt) {
      await tx.passwordReset.deleteMany({ where: { userId: id } });
      await endSessions(tx, { userId: id });
    }
    await notify(tx, ACCESS_TOPIC);
    await logUser(tx, caller, user, before);
    if (isDemoted || user.disabledAt) await withdrawGrants(tx, caller, id);
    return user;
  });
}
