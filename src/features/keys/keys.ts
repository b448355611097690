import { createHash, randomBytes } from 'node:crypto';
import { badInput, found } from '../../base/errors.ts';
import { checkName } from '../../base/names.ts';
import type { ApiKey, Database, Db } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { rows, sql } from '../../db/sql.ts';
import { type Caller, callerWith, requireScope, type Scope } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { ACCESS_TOPIC } from '../../graphql/while-allowed.ts';
import { lockProject } from '../projects/projects.ts';

const PREFIX_LENGTH = 10;
const USE_RECORDED_EVERY_MS = 60_000;

export const hashOfSecret = (secret: string): string => createHash('sha256').update(secret).digest('hex');

export interface KeyInput {
  name: string;
  scopes: Scope[];
  projectId?: number;
}

const subjectOf = ({ projectId, id, name }: ApiKey) => ({ projectId, type: 'ApiKey', id, name });
const loggedSettings = ({ prefix, scopes }: ApiKey) => ({ prefix, scopes: scopes.join(', ') });

/** After the first key, the server always requires one. Revoking every key must not open it to everyone. */
export function createKey(db: Database, caller: Caller, input: KeyInput): Promise<{ apiKey: ApiKey; secret: string }> {
  const name = checkName(input.name);
  const projectId = input.projectId ?? caller.key?.projectId;
  if (projectId === undefined) requireScope(caller, 'ADMIN', 'A key for every project', null);
  if (input.scopes.length === 0)
    throw badInput('scopes is empty. Give at least one of INGEST, READ, REVIEW, WRITE and ADMIN.');
  const secret = `eg_${randomBytes(32).toString('base64url')}`;
  const stored = {
    prefix: secret.slice(0, PREFIX_LENGTH),
    hash: hashOfSecret(secret),
    scopes: [...new Set(input.scopes)],
  };
  return db.$transaction(async (tx) => {
    if (projectId !== undefined) await lockProject(tx, projectId);
    await tx.instance.updateMany({ data: { keysRequired: true } });
    const parent = caller.key && (await tx.apiKey.findUnique({ where: { id: caller.key.id } }));
    const creatorId = caller.user?.id ?? parent?.creatorId;
    const apiKey = await tx.apiKey.create({ data: { name, projectId, creatorId, ...stored } });
    await logActivity(tx, caller, { ...subjectOf(apiKey), action: 'CREATED', after: loggedSettings(apiKey) });
    return { secret, apiKey };
  });
}

export async function revokeKey(tx: Db, caller: Caller, id: number): Promise<ApiKey> {
  const { count } = await tx.apiKey.updateMany({ where: { id, revokedAt: null }, data: { revokedAt: new Date() } });
  const key = found(await tx.apiKey.findUnique({ where: { id } }), 'API key');
  if (count > 0) await logActivity(tx, caller, { ...subjectOf(key), action: 'REVOKED', before: loggedSettings(key) });
  // The links that it made would let its holder back in.
  await tx.invitation.deleteMany({ where: { apiKeyId: id } });
  await tx.passwordReset.deleteMany({ where: { apiKeyId: id } });
  await notify(tx, ACCESS_TOPIC);
  return key;
}

export const keysRequired = async (db: Db): Promise<boolean> =>
  (await rows(db, sql`select 1 from instance where keys_required`)).length > 0;

/** The result is never cached, so that a revocation holds at once in every process. */
export async function callerOfKey(db: Db, where: { id: number } | { hash: string }): Promise<Caller | undefined> {
  const key = await db.apiKey.findUnique({ where });
  if (!key || key.revokedAt) return undefined;
  if (Date.now() - (key.lastUsedAt?.getTime() ?? 0) > USE_RECORDED_EVERY_MS) {
    await db.apiKey.updateMany({ where: { id: key.id }, data: { lastUsedAt: new Date() } });
  }
  return callerWith(key.scopes as Scope[], {
    name: key.name,
    key: { id: key.id, projectId: key.projectId ?? undefined },
  });
}
