// Who a review is by, and who may change it.
import { createHash } from 'node:crypto';
import type { Review } from '../../db/client.ts';
import { type Caller, requireScope } from '../../graphql/access.ts';

export interface Reviewer {
  /** The identity. No free text can make the key of an account. */
  key: string;
  name: string | null;
  signedIn: boolean;
}

export const isSignedIn = ({ reviewerKey }: Pick<Review, 'reviewerKey'>): boolean => reviewerKey.startsWith('user:');

/** A signed-in person is the reviewer, whatever name they send. Anyone else is known by that name, or by their key's. */
export function reviewerOf(caller: Caller, typedName?: string | null): Reviewer {
  const name = typedName ?? caller.name ?? null;
  // The hash only keeps a long name within an index. Migration 0022 gave earlier reviews the same one.
  const hash = createHash('md5')
    .update(name ?? '')
    .digest('hex');
  return { key: `name:${hash}`, name, signedIn: false };
}

export const checkMaySettle = (caller: Caller, projectId: number): void =>
  requireScope(caller, 'WRITE', 'Settling a disagreement', projectId);
