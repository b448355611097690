// Writes the activity log. It stands below the features, since nearly all of them write to it.

import { isDeepStrictEqual } from 'node:util';
import type { JsonObject } from '../base/json.ts';
import type { Db } from '../db/client.ts';
import { sql } from '../db/sql.ts';
import type { Caller } from './access.ts';
import { encodeGlobalID } from './global-id.ts';

export type Action =
  'CREATED' | 'CHANGED' | 'DELETED' | 'MOVED' | 'RECORDED' | 'PROMOTED' | 'ARCHIVED' | 'RESTORED' | 'REVOKED';

export type ActorKind = 'PERSON' | 'KEY' | 'OPERATOR';

/** Settings by name. They outlive their project, so they must hold no secret and nothing of production traffic. */
export type Details = Record<string, unknown>;

export interface Entry {
  /** Null for a change to the server itself. */
  projectId: number | null;
  action: Action;
  /** The GraphQL type of what was changed. */
  type: string;
  id?: number | string;
  name: string;
  before?: Details | null;
  after?: Details | null;
}

function actorOf({ user, key, name }: Caller): { kind: ActorKind; id?: string; name?: string } {
  // People choose their own names, so only the address says who it was.
  if (user) return { kind: 'PERSON', id: encodeGlobalID('User', user.id), name: user.email };
  return key ? { kind: 'KEY', id: encodeGlobalID('ApiKey', key.id), name } : { kind: 'OPERATOR' };
}

/** The details as they are stored: plain JSON, without the settings that have no value. */
const asJson = (details: Details | null | undefined): JsonObject =>
  JSON.parse(JSON.stringify(Object.fromEntries(Object.entries(details ?? {}).filter(([, value]) => value != null))));

const unlike = (details: JsonObject, other: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(details).filter(([key, value]) => !isDeepStrictEqual(value, other[key])));

const column = (details: JsonObject): string | null =>
  Object.keys(details).length > 0 ? JSON.stringify(details) : null;

/**
 * Call it in the transaction that makes the change, so that neither is kept without the other. Only the details that
 * differ are stored, and a CHANGED in which none differs is no entry.
 */
export async function logActivity(tx: Db, caller: Caller, entry: Entry): Promise<void> {
  const { projectId, action, type, id, name } = entry;
  // The type of a transaction also admits the database itself.
  if ('$connect' in tx) throw new Error(`A change to a ${type} was logged outside a transaction.`);
  const before = column(unlike(asJson(entry.before), asJson(entry.after)));
  const after = column(unlike(asJson(entry.after), asJson(entry.before)));
  if (action === 'CHANGED' && before === null && after === null) return;
  const actor = actorOf(caller);
  await tx.$executeRaw(sql`
    insert into activity (project_id, project_slug, action, subject_type, subject_id, subject_name,
                          actor_kind, actor_id, actor_name, before, after, created_at)
    values (${projectId}, (select slug from project where id = ${projectId}), ${action}, ${type}, ${id?.toString() ?? null}, ${name},
            ${actor.kind}, ${actor.id ?? null}, ${actor.name ?? null}, ${before}::json, ${after}::json, clock_timestamp())`);
}

/** For a mutation that adds a thing or replaces the one of its name. `before` is absent if there was none. */
export const logSetting = (tx: Db, caller: Caller, entry: Omit<Entry, 'action'>): Promise<void> =>
  logActivity(tx, caller, { ...entry, action: entry.before ? 'CHANGED' : 'CREATED' });

/** How the log names one version of something. */
export const versionName = ({ name, version }: { name: string; version: number }): string => `${name} v${version}`;
