import { createHash, timingSafeEqual } from 'node:crypto';
import { badInput, ExpectedError } from '../base/errors.ts';
import { type Caller, OWNER } from '../graphql/access.ts';
import { isLoopback } from './origins.ts';
import type { ServerSettings } from './settings.ts';

/** Gives the caller that an Authorization header names, or throws UNAUTHENTICATED. */
export type Authenticate = (authorization: string | undefined) => Promise<Caller>;

const digest = (secret: string): Buffer => createHash('sha256').update(secret).digest();

export function createAuthenticator(settings: ServerSettings, ownerToken: string): Authenticate {
  const { host, private: closed } = settings;
  // A header cannot carry space around a key, and a key read from a file often ends in a line break.
  const apiKey = settings.apiKey?.trim();
  if (!apiKey && !isLoopback(host)) {
    throw badInput(
      `Serving on ${host} needs a key, since other machines can reach it. Set EVALGRAPH_API_KEY to a long secret.`,
    );
  }
  const ownerKeys = (apiKey ? [apiKey, ownerToken] : [ownerToken]).map(digest);
  return async (authorization) => {
    if (!apiKey && !closed) return OWNER;
    const key = /^Bearer +(.+)$/i.exec(authorization ?? '')?.[1];
    if (key && ownerKeys.some((known) => timingSafeEqual(known, digest(key)))) return OWNER;
    const cause = key
      ? 'This API key is not valid.'
      : 'This server needs an API key. Send it as "Authorization: Bearer KEY".';
    throw new ExpectedError('UNAUTHENTICATED', cause);
  };
}
