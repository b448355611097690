import { badInput } from '../../base/errors.ts';
import type { Database, Db, Invitation, Project, Role, User } from '../../db/client.ts';
import { type Caller, callerWithRoles, scopesIn } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { hashOfSecret } from '../keys/keys.ts';
import { lockProject } from '../projects/projects.ts';
import { raiseRole } from './members.ts';
import { deadLink, hashNewPassword, type SecretLink, storePassword } from './passwords.ts';
import { newToken } from './sessions.ts';
import { checkEmail, checkFirstIsAdmin, insertUser, lockAccounts, logUser } from './users.ts';

const LIFETIME_MS = 7 * 24 * 3_600_000;

export interface Invitee {
  email: string;
  /** Null stands for the whole server. */
  projectId: number | null;
}

/** It replaces an earlier invitation of the same person to the same project. */
export function createInvitation(
  db: Database,
  caller: Caller,
  { projectId, role, ...input }: Invitee & { role: Role },
): Promise<SecretLink & { invitation: Invitation }> {
  const email = checkEmail(input.email);
  if (projectId === null && role !== 'ADMIN')
    throw badInput('Give projectId, since only the role ADMIN holds for the whole server.');
  checkFirstIsAdmin(caller, projectId === null);
  const token = newToken();
  const expiresAt = new Date(Date.now() + LIFETIME_MS);
  const inviter = {
    vouched: scopesIn(caller, null).has('ADMIN'),
    invitedBy: caller.name,
    inviterId: caller.user?.id,
    apiKeyId: caller.key?.id,
  };
  return db.$transaction(async (tx) => {
    await (projectId === null ? lockAccounts(tx) : lockProject(tx, projectId));
    await tx.invitation.deleteMany({ where: { projectId, OR: [{ email }, { expiresAt: { lt: new Date() } }] } });
    const invitation = await tx.invitation.create({
      data: { projectId, email, role, hash: hashOfSecret(token), expiresAt, ...inviter },
    });
    await logActivity(tx, caller, { projectId, action: 'CREATED', type: 'Invitation', name: email, after: { role } });
    return { invitation, path: `/join#${token}`, expiresAt };
  });
}

export function revokeInvitation(db: Database, caller: Caller, { projectId, ...input }: Invitee): Promise<boolean> {
  const email = checkEmail(input.email);
  return db.$transaction(async (tx) => {
    const { count } = await tx.invitation.deleteMany({ where: { projectId, email } });
    if (count > 0) await logActivity(tx, caller, { projectId, action: 'REVOKED', type: 'Invitation', name: email });
    return count > 0;
  });
}

export const pending = () => ({ expiresAt: { gt: new Date() } });

export const invitationOf = (db: Db, token: string): Promise<(Invitation & { project: Project | null }) | null> =>
  db.invitation.findFirst({ where: { hash: hashOfSecret(token), ...pending() }, include: { project: true } });

/** Uses the invitation up, and gives whether it was still there. Call it with the accounts locked. */
export async function redeem(tx: Db, { id, projectId, role, vouched }: Invitation, user: User): Promise<boolean> {
  // The project is held first, as by its deletion, which goes on to the invitation.
  if (projectId !== null) await tx.$executeRaw`select from project where id = ${projectId} for key share`;
  if ((await tx.invitation.deleteMany({ where: { id } })).count === 0) return false;
  const caller = callerWithRoles(user, []);
  const data = { emailVerified: vouched || undefined, isAdmin: projectId === null || undefined, updatedAt: new Date() };
  await logUser(tx, caller, await tx.user.update({ where: { id: user.id }, data }), user);
  if (projectId !== null) await raiseRole(tx, caller, projectId, user, role);
  return true;
}

/** For someone who has proved that the account is theirs. A link never changes an account's password. */
export const acceptInvitation = (db: Database, invitation: Invitation, user: User): Promise<void> =>
  db.$transaction(async (tx) => {
    await lockAccounts(tx);
    if (!(await redeem(tx, invitation, user))) throw deadLink();
  });

export async function joinByInvitation(
  db: Database,
  invitation: Invitation,
  { name, password }: { name?: string | null; password: string },
): Promise<User> {
  const hash = await hashNewPassword(password);
  return db.$transaction(async (tx) => {
    const user = await insertUser(tx, { email: invitation.email, name, emailVerified: false });
    await storePassword(tx, user.id, hash);
    await logUser(tx, callerWithRoles(user, []), user);
    if (!(await redeem(tx, invitation, user))) throw deadLink();
    return user;
  });
}
