import { timingSafeEqual } from 'node:crypto';
import { badInput, ExpectedError } from '../../base/errors.ts';
import type { Db } from '../../db/client.ts';
import { callerOfSecret, hashOfSecret, keysRequired } from '../../features/keys/keys.ts';
import { type Caller, OWNER } from '../../graphql/access.ts';
import type { ServerSettings } from '../settings.ts';
import { createFailureCounter } from './failed-sign-ins.ts';
import { isLoopback } from './origins.ts';

/** Gives the caller that an Authorization header names, or throws UNAUTHENTICATED. */
export type Authenticate = (authorization: string | undefined, address?: string) => Promise<Caller>;

const digest = (secret: string): Buffer => Buffer.from(hashOfSecret(secret));

export async function createAuthenticator(db: Db, settings: ServerSettings, ownerToken: string): Promise<Authenticate> {
  // A header cannot carry space around a key, and a key read from a file often ends in a line break.
  const apiKey = settings.apiKey?.trim();
  let needsKey = Boolean(apiKey || settings.private) || (await keysRequired(db));
  if (!needsKey && !isLoopback(settings.host)) {
    throw badInput(
      `Serving on ${settings.host} needs a key, since other machines can reach it. Set EVALGRAPH_API_KEY to a long secret, or make one with "evalgraph keys create".`,
    );
  }
  const ownerKeys = (apiKey ? [apiKey, ownerToken] : [ownerToken]).map(digest);
  const countFailure = createFailureCounter();

  async function identify(authorization: string | undefined, address?: string): Promise<Caller> {
    const key = /^Bearer +(.+)$/i.exec(authorization ?? '')?.[1];
    if (key && ownerKeys.some((known) => timingSafeEqual(known, digest(key)))) return OWNER;
    // Another process may make the first key at any moment.
    needsKey ||= await keysRequired(db);
    const caller = needsKey ? key && !settings.private && (await callerOfSecret(db, key)) : OWNER;
    if (caller) return caller;
    if (key && address) await countFailure(address);
    const cause = key
      ? 'This API key is not valid.'
      : 'This server needs an API key. Send it as "Authorization: Bearer KEY".';
    throw new ExpectedError('UNAUTHENTICATED', cause);
  }

  return async (authorization, address) => ({
    ...(await identify(authorization, address)),
    confirm: () => identify(authorization),
  });
}
