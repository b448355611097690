// Slows the guessing of passwords. The counts are in Postgres, so they hold across processes and restarts.
import { ExpectedError } from '../../base/errors.ts';
import { counted } from '../../base/words.ts';
import type { Database, Db } from '../../db/client.ts';
import { hashOfSecret } from '../keys/keys.ts';

const WINDOW_SECONDS = 15 * 60;

/** Wrong passwords in one window. The first is the lowest, so that one stranger cannot lock a person out. */
export const MAX_WRONG_PASSWORDS = { forAccountFromAddress: 10, fromAddress: 100, forAccount: 50 };

export class TooManyAttempts extends ExpectedError {
  readonly retryAfterSeconds: number;

  constructor(seconds: number) {
    const wait = counted(Math.ceil(seconds / 60), 'minute');
    super('LIMIT_EXCEEDED', `Too many wrong passwords were tried. Wait ${wait}, or ask an admin for a reset link.`);
    this.retryAfterSeconds = seconds;
  }
}

/** It is hashed, since people type passwords into the wrong field. */
const accountKey = (email: string): string => `account ${hashOfSecret(email.trim().toLowerCase())}`;

/**
 * Runs `verify`, which gives nothing for a wrong password, unless there have been too many. An attempt is counted
 * before it is made and given back if it was right, so guesses that are sent together gain nothing.
 */
export async function limitGuesses<Proof>(
  db: Database,
  { email, address }: { email: string; address: string },
  verify: () => Promise<Proof | undefined>,
): Promise<Proof | undefined> {
  const { RateLimiterPrisma } = await import('rate-limiter-flexible');
  const counts = new RateLimiterPrisma({
    storeClient: db,
    tableName: 'signInAttempt',
    keyPrefix: '',
    points: 1,
    duration: WINDOW_SECONDS,
    clearExpiredByTimeout: false,
  });
  const pair = `${accountKey(email)} from ${address}`;
  const limits = [
    [pair, MAX_WRONG_PASSWORDS.forAccountFromAddress],
    [`from ${address}`, MAX_WRONG_PASSWORDS.fromAddress],
    [accountKey(email), MAX_WRONG_PASSWORDS.forAccount],
  ] as const;
  await db.signInAttempt.deleteMany({ where: { expire: { lt: new Date() } } });
  for (const [key, most] of limits) {
    const { consumedPoints, msBeforeNext } = await counts.penalty(key);
    if (consumedPoints > most) throw new TooManyAttempts(Math.ceil(msBeforeNext / 1000));
  }
  const proof = await verify();
  if (!proof) return undefined;
  await counts.delete(pair);
  for (const [key] of limits.slice(1)) await counts.reward(key);
  return proof;
}

export async function forgetGuesses(db: Db, email: string): Promise<void> {
  await db.signInAttempt.deleteMany({ where: { key: { startsWith: accountKey(email) } } });
}
