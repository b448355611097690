// Turns the fields that a caller groups by into SQL, and a group's row back into its keys.

import { badInput, limitExceeded } from '../../base/errors.ts';
import { MAX_GROUPINGS } from '../../base/group-fields.ts';
import type { Db } from '../../db/client.ts';
import { empty, join, type Sql, sql } from '../../db/sql.ts';
import { CONVENTIONS } from '../traces/conventions/fields.ts';

/** How much of an ISO time each unit's key keeps. */
const KEY_LENGTHS = { MINUTE: 16, HOUR: 16, DAY: 10, WEEK: 10, MONTH: 7 };

export type TimeUnit = keyof typeof KEY_LENGTHS;

export interface Grouping<Field extends string = string> {
  field: Field;
  key?: string | null;
}

export interface Period {
  unit: TimeUnit;
  timeZone: string;
}

export const isTimeUnit = (field: string): field is TimeUnit => Object.hasOwn(KEY_LENGTHS, field);

const TOOL_NAME_KEYS = [...CONVENTIONS.flatMap(({ keys }) => keys?.toolName ?? []), 'traceloop.entity.name'];

const OF_TRACE = {
  USER: () => sql`trace.user_id`,
  SESSION: () => sql`trace.session_id`,
  ENVIRONMENT: () => sql`trace.environment`,
  RELEASE: () => sql`trace.release`,
  TAG: () => sql`tag.name`,
  METADATA: ({ key }: Grouping) => sql`trace.metadata ->> ${key}::text`,
};

const TRACE_KEYS = {
  ...OF_TRACE,
  NAME: () => sql`trace.name`,
  STATUS: () => sql`trace.status::text`,
  MODEL: () => sql`usage.model`,
};

const SPAN_KEYS = {
  ...OF_TRACE,
  TRACE_NAME: () => sql`trace.name`,
  NAME: () => sql`span.name`,
  STATUS: () => sql`span.status::text`,
  MODEL: () => sql`span.model`,
  KIND: () => sql`span.kind::text`,
  TOOL: () =>
    sql`case when span.kind = 'TOOL' then coalesce(${join(TOOL_NAME_KEYS.map((key) => sql`nullif(span.attributes ->> ${key}::text, '')`))}, span.name) end`,
};

export type TraceField = TimeUnit | keyof typeof TRACE_KEYS;
export type SpanField = TimeUnit | keyof typeof SPAN_KEYS;

/** What tells groups apart: `start`, a time, and `keys`, an array with the value of each other field. */
export interface Keys {
  columns: Sql;
  /** Gives a row for each tag, if tags are grouped by. */
  tags: Sql;
  byModel: boolean;
}

/** The instant at which the period of `time` began. The two hours that share a name in autumn stay apart. */
export const periodStart = ({ unit, timeZone }: Period, time: Sql): Sql =>
  sql`date_trunc(${unit}::text, ${time}, ${timeZone}::text)`;

export const startOf = (period: Period | undefined, time: Sql): Sql =>
  period ? periodStart(period, time) : sql`'epoch'::timestamptz`;

function keysFrom<Field extends string>(
  table: Record<Field, (grouping: Grouping) => Sql>,
  by: Grouping<Field | TimeUnit>[],
  start: Sql,
): Keys {
  const values = by.flatMap((grouping) => (isTimeUnit(grouping.field) ? [] : table[grouping.field](grouping)));
  const has = (name: string): boolean => by.some(({ field }) => field === name);
  return {
    columns: sql`${start} as start, array[${values.length > 0 ? join(values) : empty}]::text[] collate "C" as keys`,
    tags: has('TAG') ? sql`left join unnest(trace.tags) tag (name) on true` : empty,
    byModel: has('MODEL'),
  };
}

export const traceKeys = (by: Grouping<TraceField>[], start: Sql): Keys => keysFrom(TRACE_KEYS, by, start);
export const spanKeys = (by: Grouping<SpanField>[], start: Sql): Keys => keysFrom(SPAN_KEYS, by, start);

export function checkGroupings(by: Grouping[]): void {
  if (by.length > MAX_GROUPINGS) throw limitExceeded(`by has ${by.length} entries. The most is ${MAX_GROUPINGS}.`);
  const seen = new Set<string>();
  for (const [at, { field, key }] of by.entries()) {
    if (field === 'METADATA' && !key) throw badInput(`by[${at}] is METADATA, so it needs a key.`);
    if (field !== 'METADATA' && key != null) throw badInput(`by[${at}] is ${field}. Only METADATA takes a key.`);
    const what = isTimeUnit(field) ? 'time' : `${field}${key ? ` "${key}"` : ''}`;
    if (seen.has(what)) throw badInput(`by[${at}] groups by ${what} a second time. Leave one of them out.`);
    seen.add(what);
  }
}

const knownZones = new Set(['utc']);

/**
 * Postgres reads "+02:00" as two hours west, and "CET" as having no summer time, so only names with a slash are taken.
 * It reads any name with digits as such an offset, which is why Intl is asked too.
 */
export async function checkTimeZone(db: Db, timeZone: string): Promise<void> {
  if (knownZones.has(timeZone.toLowerCase())) return;
  const unknown = badInput(`timeZone is "${timeZone}". Give UTC or an IANA name, such as Europe/Paris.`);
  if (!timeZone.includes('/')) throw unknown;
  try {
    new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions();
  } catch {
    throw unknown;
  }
  await db.$executeRaw`select now() at time zone ${timeZone}::text`.catch((error: unknown) => {
    throw /not recognized|22023/.test(String(error)) ? unknown : error;
  });
  knownZones.add(timeZone.toLowerCase());
}

export function periodOf(by: Grouping[], timeZone: string): Period | undefined {
  const unit = by.map(({ field }) => field).find(isTimeUnit);
  return unit && { unit, timeZone };
}

/** `localStart` is what the zone's clocks showed at `start`, as if it were UTC. */
export function timeKey(unit: TimeUnit, start: Date, localStart: Date): string {
  const key = localStart.toISOString().slice(0, KEY_LENGTHS[unit]);
  if (unit !== 'MINUTE' && unit !== 'HOUR') return key;
  const offsetMs = localStart.getTime() - start.getTime();
  if (offsetMs === 0) return `${key}Z`;
  return `${key}${offsetMs < 0 ? '-' : '+'}${new Date(Math.abs(offsetMs)).toISOString().slice(11, 16)}`;
}
