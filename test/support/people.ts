import { randomUUID } from 'node:crypto';
import { parseSetCookie } from 'cookie';
import { parseGlobalID } from '../../src/base/global-id.ts';
import { loadInstance } from '../../src/db/instance.ts';
import { newToken } from '../../src/features/accounts/sessions.ts';
import { hashOfSecret } from '../../src/features/keys/keys.ts';
import { SessionCookie } from '../../src/server/access/session-cookie.ts';
import { Api } from './server.ts';

/** A client that sends a cookie, given as NAME=VALUE. */
export const withCookie = (url, cookie) => Object.assign(new Api(url), { headers: { cookie } });

/**
 * A client that is signed in as a new person. It writes the rows itself, since hashing a password takes a tenth of a
 * second. The server must have an `apiKey`, because an open one takes everyone for its owner.
 * `cookie` is as Playwright's `addCookies` takes it.
 */
export async function signedIn(server, project?, role?, { name = role?.toLowerCase() ?? 'person', ...fields } = {}) {
  const { db, url } = server;
  const email = `${name.replace(/\W/g, '-').toLowerCase()}-${randomUUID().slice(0, 8)}@example.com`;
  const user = await db.user.create({ data: { email, name, emailVerified: true, ...fields } });
  if (project) await giveRole(server, user, project, role);
  const value = newToken();
  const expiresAt = new Date(Date.now() + 3_600_000);
  await db.userSession.create({ data: { userId: user.id, token: hashOfSecret(value), expiresAt } });
  const cookie = { name: new SessionCookie((await loadInstance(db)).linkSecret, undefined).name, value, url };
  return Object.assign(withCookie(url, `${cookie.name}=${value}`), { user, email: user.email, cookie });
}

export async function giveRole({ db }, { id: userId }, project, role) {
  const key = { userId, projectId: Number(parseGlobalID(project.id).id) };
  await db.membership.upsert({ where: { projectId_userId: key }, create: { ...key, role }, update: { role } });
}

/** As much of a browser as signing in needs: it keeps cookies, and names its origin when it posts. */
export class Visitor {
  cookies = new Map();

  constructor(url, headers = {}) {
    this.url = url;
    this.headers = headers;
  }

  get cookie() {
    return [...this.cookies].map((pair) => pair.join('=')).join('; ');
  }

  get api() {
    return withCookie(this.url, this.cookie);
  }

  async fetch(address, { headers, ...options } = {}) {
    const all = { cookie: this.cookie, ...this.headers, ...headers };
    const reply = await fetch(new URL(address, this.url), { ...options, headers: all, redirect: 'manual' });
    for (const { name, value } of reply.headers
      .getSetCookie()
      .map((header) => parseSetCookie(header, { decode: String }))) {
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return reply;
  }

  /** Posts to a route under /auth/. A refusal gives its `message`. */
  async post(route, body = {}, more = {}) {
    const headers = { origin: this.url, 'content-type': 'application/json', ...more };
    const reply = await this.fetch(`/auth/${route}`, { method: 'POST', headers, body: JSON.stringify(body) });
    const { errors, ...answer } = await reply.json();
    return { status: reply.status, headers: reply.headers, message: errors?.[0].message, ...answer };
  }

  /** The address of whoever is signed in, or the code of the refusal. */
  who() {
    return this.api.request('{ viewer { user { email } } }').then(
      ({ user }) => user?.email ?? null,
      ({ code }) => code,
    );
  }
}

export const tokenOf = ({ path }) => path.split('#')[1];
