import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { badInput, ExpectedError } from '../../base/errors.ts';
import type { Db } from '../../db/client.ts';
import { loadInstance } from '../../db/instance.ts';
import { callerOfToken } from '../../features/accounts/sessions.ts';
import { callerOfKey, hashOfSecret, keysRequired } from '../../features/keys/keys.ts';
import { type Caller, OWNER } from '../../graphql/access.ts';
import type { ServerSettings } from '../settings.ts';
import { createFailureCounter } from './failed-sign-ins.ts';
import { isLoopback, publicUrlOf } from './origins.ts';
import { SessionCookie } from './session-cookie.ts';

export interface Authenticate {
  /** Gives the caller that an Authorization header names, or else the request's cookie. Throws UNAUTHENTICATED. */
  (authorization: string | undefined, request?: IncomingMessage): Promise<Caller>;
  cookie: SessionCookie;
  /** Whether the server still takes everyone for its owner. */
  isOpen(): Promise<boolean>;
}

const digest = (secret: string): Buffer => Buffer.from(hashOfSecret(secret));

function whyRefused(key: string | undefined, token: string | undefined): string {
  if (key) return 'This API key is not valid.';
  if (token) return 'Your session has ended. Sign in again.';
  return 'This server needs an API key. Send it as "Authorization: Bearer KEY", or sign in to the dashboard.';
}

export async function createAuthenticator(db: Db, settings: ServerSettings, ownerToken: string): Promise<Authenticate> {
  // A header cannot carry space around a key, and a key read from a file often ends in a line break.
  const apiKey = settings.apiKey?.trim();
  const instance = settings.private ? undefined : await loadInstance(db);
  let needsKey = Boolean(apiKey) || !instance || instance.keysRequired;
  if (!needsKey && !isLoopback(settings.host)) {
    throw badInput(
      `Serving on ${settings.host} needs a key or an account, since other machines can reach it. Set EVALGRAPH_API_KEY to a long secret, or run "evalgraph users create EMAIL --admin" or "evalgraph keys create".`,
    );
  }
  const ownerKeys = apiKey ? [apiKey, ownerToken] : [ownerToken];
  const ownerDigests = ownerKeys.map(digest);
  const cookie = new SessionCookie(instance?.linkSecret ?? ownerToken, publicUrlOf(settings));
  const countFailure = createFailureCounter();

  async function isOpen(): Promise<boolean> {
    // Another process may make the first key or account at any moment.
    needsKey ||= await keysRequired(db);
    return !needsKey;
  }

  async function find(key?: string, token?: string): Promise<Caller | undefined> {
    if (key && ownerDigests.some((known) => timingSafeEqual(known, digest(key)))) return OWNER;
    if (await isOpen()) return { ...OWNER, unidentified: true };
    if (settings.private) return undefined;
    if (key) return callerOfKey(db, { hash: hashOfSecret(key) });
    return token ? callerOfToken(db, token, ownerKeys) : undefined;
  }

  async function identify(key?: string, token?: string, address?: string): Promise<Caller> {
    const caller = await find(key, token);
    if (caller) return caller;
    if (key && address) await countFailure(address);
    throw new ExpectedError('UNAUTHENTICATED', whyRefused(key, token));
  }

  async function authenticate(authorization: string | undefined, request?: IncomingMessage): Promise<Caller> {
    const key = /^Bearer +(.+)$/i.exec(authorization ?? '')?.[1];
    const token = request && cookie.read(request.headers);
    return { ...(await identify(key, token, request?.socket.remoteAddress)), confirm: () => identify(key, token) };
  }
  return Object.assign(authenticate, { cookie, isOpen });
}
