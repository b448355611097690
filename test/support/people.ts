import { randomUUID } from 'node:crypto';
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
