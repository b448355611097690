import { createHmac, randomBytes } from 'node:crypto';
import type { Db, Prisma, Role } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { firstRow, type Sql, sql } from '../../db/sql.ts';
import { type Caller, callerWithRoles, OWNER } from '../../graphql/access.ts';
import { ACCESS_TOPIC } from '../../graphql/while-allowed.ts';
import { callerOfKey, hashOfSecret } from '../keys/keys.ts';

export const newToken = (): string => randomBytes(32).toString('base64url');

interface Holder {
  sessionId: number;
  apiKeyId: number | null;
  operatorProof: string | null;
  person: { id: number; email: string; name: string; isAdmin: boolean } | null;
  roles: { projectId: number; role: Role }[] | null;
}

/** Nothing is cached, so that an ended session or a changed role holds at once in every process. */
const holderOf = (db: Db, session: Sql): Promise<Holder | undefined> =>
  firstRow<Holder>(
    db,
    sql`select s.id as session_id, api_key_id, operator_proof,
          (select json_build_object('id', id, 'email', email, 'name', name, 'isAdmin', is_admin)
           from user_account where id = s.user_id and disabled_at is null) as person,
          (select json_agg(json_build_object('projectId', project_id, 'role', role) order by project_id)
           from membership where user_id = s.user_id) as roles
        from user_session s where ${session} and expires_at > now()`,
  );

const proofOf = (token: string, key: string): string => createHmac('sha256', token).update(key).digest('hex');

async function callerOf(
  db: Db,
  { sessionId, apiKeyId, operatorProof, person, roles }: Holder,
): Promise<Caller | undefined> {
  if (person) return { ...callerWithRoles(person, roles ?? []), sessionId };
  if (operatorProof) return { ...OWNER, sessionId };
  const caller = apiKeyId === null ? undefined : await callerOfKey(db, { id: apiKeyId });
  return caller && { ...caller, sessionId };
}

export async function callerOfToken(db: Db, token: string, operatorKeys: string[]): Promise<Caller | undefined> {
  const holder = await holderOf(db, sql`token = ${hashOfSecret(token)}`);
  const proof = holder?.operatorProof;
  if (!holder || (proof && !operatorKeys.some((key) => proofOf(token, key) === proof))) return undefined;
  return callerOf(db, holder);
}

/** For an id that this server has signed. */
export async function callerOfSession(db: Db, id: number): Promise<Caller | undefined> {
  const holder = await holderOf(db, sql`s.id = ${id}`);
  return holder && callerOf(db, holder);
}

export interface NewSession {
  expiresAt: Date;
  ipAddress?: string;
  userAgent?: string;
}

const dropExpired = (db: Db): Promise<unknown> =>
  db.userSession.deleteMany({ where: { expiresAt: { lt: new Date() } } });

export async function recordSignIn(db: Db, userId: number): Promise<void> {
  await db.user.update({ where: { id: userId }, data: { lastSignedInAt: new Date() } });
  await dropExpired(db);
}

/** For someone who has just used a link. Gives the cookie's token. */
export async function startUserSession(db: Db, userId: number, session: NewSession): Promise<string> {
  const token = newToken();
  await db.userSession.create({ data: { ...session, userId, token: hashOfSecret(token) } });
  await recordSignIn(db, userId);
  return token;
}

/** Gives a browser a token in exchange for a key, so that no page has to keep the key. */
export async function startKeySession(db: Db, { key }: Caller, secret: string, session: NewSession): Promise<string> {
  const token = newToken();
  await dropExpired(db);
  const holder = key ? { apiKeyId: key.id } : { operatorProof: proofOf(token, secret) };
  await db.userSession.create({ data: { ...session, ...holder, token: hashOfSecret(token) } });
  return token;
}

/** Ends the sessions, and their open subscriptions in every process. Gives how many there were. */
export async function endSessions(db: Db, where: Prisma.UserSessionWhereInput): Promise<number> {
  const { count } = await db.userSession.deleteMany({ where });
  if (count > 0) await notify(db, ACCESS_TOPIC);
  return count;
}
