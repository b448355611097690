import { conflict, notFound } from '../../base/errors.ts';
import type { Database, Db, Membership, Role, User } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { type Caller, ROLES, requireScope, scopesIn } from '../../graphql/access.ts';
import { logActivity, logSetting } from '../../graphql/activity.ts';
import { ACCESS_TOPIC } from '../../graphql/while-allowed.ts';
import { lockProject } from '../projects/projects.ts';
import { checkEmail } from './users.ts';
import { withdrawGrants } from './withdraw-grants.ts';

const membershipOf = (tx: Db, projectId: number, email: string): Promise<Membership | null> =>
  tx.membership.findFirst({ where: { projectId, user: { email } } });

/** Call it once the role has changed. An admin of the server may leave a project without an admin of its own. */
async function afterLosingAdmin(
  tx: Db,
  caller: Caller,
  { projectId, userId }: Membership,
  email: string,
): Promise<void> {
  const left = await tx.membership.count({ where: { projectId, role: 'ADMIN', user: { disabledAt: null } } });
  if (left === 0 && !scopesIn(caller, null).has('ADMIN'))
    throw conflict(`${email} is this project's last admin. Make someone else an admin first.`);
  await withdrawGrants(tx, caller, userId);
}

async function storeRole(tx: Db, caller: Caller, projectId: number, user: User, role: Role): Promise<Membership> {
  const before = await membershipOf(tx, projectId, user.email);
  const key = { projectId, userId: user.id };
  const member = await tx.membership.upsert({
    where: { projectId_userId: key },
    create: { ...key, role },
    update: { role },
  });
  if (before?.role === 'ADMIN' && role !== 'ADMIN') await afterLosingAdmin(tx, caller, before, user.email);
  await notify(tx, ACCESS_TOPIC);
  const roles = { before: before && { role: before.role }, after: { role } };
  await logSetting(tx, caller, { projectId, type: 'Member', name: user.email, ...roles });
  return member;
}

/** Gives the role, unless the person has a higher one. */
export async function raiseRole(tx: Db, caller: Caller, projectId: number, user: User, role: Role): Promise<void> {
  const held = await membershipOf(tx, projectId, user.email);
  if (!held || ROLES.indexOf(held.role) < ROLES.indexOf(role)) await storeRole(tx, caller, projectId, user, role);
}

export function setMember(
  db: Database,
  caller: Caller,
  projectId: number,
  { email: typed, role, ifNew }: { email: string; role: Role; ifNew?: boolean | null },
): Promise<Membership> {
  const email = checkEmail(typed);
  return db.$transaction(async (tx) => {
    await lockProject(tx, projectId);
    // Any project's admin can invite an address and accept the link themselves, so such an account proves nothing.
    const isKnown = [{ emailVerified: true }, { memberships: { some: { projectId } } }];
    const user = await tx.user.findFirst({ where: { email, OR: isKnown } });
    if (!user) throw notFound(`${email} has no account with a confirmed address. Send them an invitation.`);
    if (ifNew && (await membershipOf(tx, projectId, email)))
      throw conflict(`${email} is a member already. Change their role in the list of members.`);
    return storeRole(tx, caller, projectId, user, role);
  });
}

/** Anyone may leave. Gives whether the person was a member. */
export function removeMember(db: Database, caller: Caller, projectId: number, typed: string): Promise<boolean> {
  const email = checkEmail(typed);
  if (caller.user?.email !== email) requireScope(caller, 'ADMIN', 'Removing a member', projectId);
  return db.$transaction(async (tx) => {
    await lockProject(tx, projectId);
    const member = await membershipOf(tx, projectId, email);
    if (!member) return false;
    await tx.membership.deleteMany({ where: { projectId, userId: member.userId } });
    await tx.invitation.deleteMany({ where: { projectId, email } });
    if (member.role === 'ADMIN') await afterLosingAdmin(tx, caller, member, email);
    await notify(tx, ACCESS_TOPIC);
    await logActivity(tx, caller, {
      projectId,
      action: 'DELETED',
      type: 'Member',
      name: email,
      before: { role: member.role },
    });
    return true;
  });
}
