import { listed } from '../base/words.ts';
import { EvalgraphError } from '../sdk/errors.ts';
import { graphql, type ResultOf } from '../sdk/graphql.ts';
import { notice } from '../sdk/notice.ts';
import { allNodes } from '../sdk/paging.ts';
import type { Session } from '../sdk/session.ts';

export const KeyFields = graphql(
  `fragment KeyFields on ApiKey { id name prefix scopes project { slug } creator { email } createdAt lastUsedAt revokedAt }`,
);
const Keys = graphql(
  `query Keys($after: String) { apiKeys(first: 1000, after: $after) { nodes { ...KeyFields } pageInfo { hasNextPage endCursor } } }`,
  [KeyFields],
);

export const allKeys = (session: Session): Promise<ResultOf<typeof KeyFields>[]> =>
  allNodes(async (after) => (await session.api.request(Keys, { after })).apiKeys);

/** Makes a change to a person's rights, and says what became of the keys that they made. */
export async function notingKeysOf(session: Session, email: string, change: () => Promise<void>): Promise<void> {
  const working = async () =>
    (await allKeys(session)).filter(
      ({ creator, revokedAt }) => !revokedAt && creator?.email === email.trim().toLowerCase(),
    );
  const before = await working();
  await change();
  if (before.length === 0) return;
  const kept = await working().catch((error: unknown) => {
    if (!(error instanceof EvalgraphError && error.code === 'UNAUTHENTICATED')) throw error;
    notice(`The key that this command used was an admin key of ${email}, and is revoked too.`);
  });
  if (!kept) return;
  const revoked = before.filter(({ id }) => !kept.some((key) => key.id === id));
  const names = (keys: typeof before): string => listed(keys.map(({ name, prefix }) => `${name} (${prefix}…)`));
  if (revoked.length > 0) notice(`The admin keys that they made are revoked: ${names(revoked)}.`);
  if (kept.length > 0) notice(`Keys that they made still work: ${names(kept)}. "evalgraph keys revoke" stops one.`);
}
