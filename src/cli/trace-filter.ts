// The flags that choose traces.
import { type Command, InvalidArgumentError } from 'commander';
import { isObject } from '../base/json.ts';
import { didYouMean } from '../base/suggest.ts';
import type { SchemaType } from '../sdk/graphql.ts';
import { oneOf, pairs } from './options.ts';

export type TraceFilter = SchemaType<'TraceFilter'>;

export interface TraceFilterOptions {
  where?: TraceFilter;
  from?: string;
  to?: string;
}

const UNITS_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** A time ago, a date of UTC, or a time with its offset. One without an offset would depend on the machine. */
export function instant(text: string): string {
  const [, count, unit = ''] = /^(\d{1,5})([mhdw])$/.exec(text) ?? [];
  if (count) return new Date(Date.now() - Number(count) * (UNITS_MS[unit] ?? 0)).toISOString();
  const [, day = ''] = /^(\d{4}-\d\d-\d\d)(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  // Date takes 30 February for a day in March.
  if (new Date(day).toJSON()?.startsWith(day) && Date.parse(text)) return new Date(text).toISOString();
  throw new InvalidArgumentError('Write a time as 24h, 7d, 2026-03-29 or 2026-03-29T14:00+02:00.');
}

const CONDITIONS: Record<string, (value: string, before: TraceFilter) => TraceFilter> = {
  name: (name) => ({ name }),
  search: (search) => ({ search }),
  model: (model) => ({ model }),
  environment: (environment) => ({ environment }),
  release: (release) => ({ release }),
  user: (userId) => ({ userId }),
  session: (sessionId) => ({ sessionId }),
  status: (status, before) => ({ status: [...(before.status ?? []), oneOf(['OK', 'ERROR', 'UNSET'])(status)] }),
  tag: (tag, before) => ({ tags: [...(before.tags ?? []), tag] }),
  failed: (name) => ({ score: { name, passed: false } }),
  from: (time) => ({ from: instant(time) }),
  to: (time) => ({ to: instant(time) }),
};

const METADATA = 'metadata.';
const FIELDS = [...Object.keys(CONDITIONS), `${METADATA}KEY`];

function withMetadata(before: TraceFilter, key: string, value: string): TraceFilter {
  const fields = isObject(before.metadata) ? before.metadata : {};
  if (Object.hasOwn(fields, key)) throw new InvalidArgumentError(`Give ${METADATA}${key} only once.`);
  return { ...before, metadata: { ...fields, [key]: value } };
}

/** Collects FIELD=VALUE into a filter. */
export function conditions(text: string, before: TraceFilter = {}): TraceFilter {
  const [[field, value] = ['', '']] = pairs(text);
  if (field.startsWith(METADATA)) return withMetadata(before, field.slice(METADATA.length), value);
  const added = Object.hasOwn(CONDITIONS, field) && CONDITIONS[field]?.(value, before);
  if (!added)
    throw new InvalidArgumentError(`The field must be one of: ${FIELDS.join(', ')}.${didYouMean(field, FIELDS)}`);
  if (Object.keys(added).some((key) => key in before && key !== 'status' && key !== 'tags'))
    throw new InvalidArgumentError(`Give ${field} only once.`);
  return { ...before, ...added };
}

export const withTraceFilter = (command: Command): Command =>
  command
    .option('--where <field=value>', `only such traces; repeatable. Fields: ${FIELDS.join(', ')}`, conditions)
    .option('--from <time>', 'only traces from then on, as in 7d, 24h or 2026-03-29 (UTC)', instant)
    .option('--to <time>', 'only traces before then', instant);

export const traceFilterOf = ({ where, from, to }: TraceFilterOptions): TraceFilter => ({
  ...where,
  ...(from && { from }),
  ...(to && { to }),
});
