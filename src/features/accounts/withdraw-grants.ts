import type { Db } from '../../db/client.ts';
import type { Caller } from '../../graphql/access.ts';
import { revokeKey } from '../keys/keys.ts';

/**
 * Call it when a person may have stopped being an admin. The links and the admin keys that they could no longer make
 * would let them back in, so those go. Their other keys stay, since the team's programs run on them.
 */
export async function withdrawGrants(tx: Db, caller: Caller, userId: number): Promise<void> {
  const { isAdmin, disabledAt } = await tx.user.findUniqueOrThrow({ where: { id: userId } });
  if (isAdmin && !disabledAt) return;
  const held = disabledAt ? [] : await tx.membership.findMany({ where: { userId, role: 'ADMIN' } });
  const lost = [{ projectId: null }, { projectId: { notIn: held.map(({ projectId }) => projectId) } }];
  await tx.invitation.deleteMany({ where: { inviterId: userId, OR: [...lost, { vouched: true }] } });
  await tx.passwordReset.deleteMany({ where: { issuerId: userId } });
  const keys = await tx.apiKey.findMany({
    where: { creatorId: userId, revokedAt: null, scopes: { has: 'ADMIN' }, OR: lost },
    orderBy: { id: 'asc' },
  });
  for (const { id } of keys) await revokeKey(tx, caller, id);
}
