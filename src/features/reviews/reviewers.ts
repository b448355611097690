// Who a review is by, and who may change it.
import { createHash } from 'node:crypto';
import { forbidden } from '../../base/errors.ts';
import type { Review } from '../../db/client.ts';
import { type Caller, requireScope, scopesIn } from '../../graphql/access.ts';

export interface Reviewer {
  /** The identity. No free text can make the key of an account. */
  key: string;
  name: string | null;
  signedIn: boolean;
}

export const isSignedIn = ({ reviewerKey }: Pick<Review, 'reviewerKey'>): boolean => reviewerKey.startsWith('user:');

/** A signed-in person is the reviewer, whatever name they send. Anyone else is known by that name, or by their key's. */
export function reviewerOf(caller: Caller, typedName?: string | null): Reviewer {
  const { user } = caller;
  if (user) return { key: `user:${user.id}`, name: caller.name || user.email, signedIn: true };
  const name = typedName ?? caller.name ?? null;
  // The hash only keeps a long name within an index. Migration 0022 gave earlier reviews the same one.
  const hash = createHash('md5')
    .update(name ?? '')
    .digest('hex');
  return { key: `name:${hash}`, name, signedIn: false };
}

export const checkMaySettle = (caller: Caller, projectId: number): void =>
  requireScope(caller, 'WRITE', 'Settling a disagreement', projectId);

export const isOwn = (caller: Caller, review: Review, typedName?: string | null): boolean =>
  review.reviewerKey === reviewerOf(caller, typedName).key;

export type Change = 'change' | 'withdraw';

/**
 * A review is its reviewer's, and an admin's. Free text proves nothing, so a review that is signed with it is open to
 * every caller who could have sent that text. No program may put words into a signed-in person's review.
 */
export function mayChange(caller: Caller, review: Review, change: Change): boolean {
  const scopes = scopesIn(caller, review.projectId);
  const own = isOwn(caller, review);
  if (own || !(caller.user || isSignedIn(review)))
    return scopes.has(review.settles && !(own && change === 'withdraw') ? 'WRITE' : 'REVIEW');
  return scopes.has('ADMIN') && (caller.user !== undefined || change === 'withdraw');
}

export function checkMayChange(caller: Caller, review: Review, change: Change): void {
  if (mayChange(caller, review, change)) return;
  if (review.settles) checkMaySettle(caller, review.projectId);
  const admin = !caller.user && change === 'change' ? 'a signed-in admin' : 'an admin';
  throw forbidden(
    `This review is by ${review.reviewer ?? 'another reviewer'}. Only they or ${admin} can ${change} it. Add your own instead.`,
  );
}
