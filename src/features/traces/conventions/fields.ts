// Finds every convention's attributes in one pass over a span, so that ingest does not look up each name in turn.
import type { Json, JsonObject } from '../../../base/json.ts';
import type { SpanKind } from '../../../db/client.ts';
import type { Convention, Field, Group } from './convention.ts';
import { genAi } from './genai.ts';
import { general } from './general.ts';
import { langfuse } from './langfuse.ts';
import { langSmith } from './langsmith.ts';
import { openInference } from './openinference.ts';
import { pydanticAi } from './pydantic-ai.ts';
import { traceloop } from './traceloop.ts';
import { vercel } from './vercel.ts';

/** Where two disagree, the earlier wins. GenAI is last, because the others fill its attributes in their own ways. */
export const CONVENTIONS: Convention[] = [
  general,
  openInference,
  langSmith,
  vercel,
  traceloop,
  langfuse,
  pydanticAi,
  genAi,
];

export type Entries = [key: string, value: Json][];

export interface Fields {
  values: Partial<Record<Field, Json>>;
  /** The keys are without their prefixes. */
  groups: Partial<Record<Group, Entries>>;
}

function namesIn<Name extends string>(table: Partial<Record<Name, string[]>> = {}): [key: string, name: Name][] {
  const entries = Object.entries(table) as [Name, string[]][];
  return entries.flatMap(([name, keys]) => keys.map((key): [string, Name] => [key, name]));
}

const KEYS = new Map<string, { field: Field; rank: number }[]>();
for (const [rank, [key, field]] of CONVENTIONS.flatMap(({ keys }) => namesIn(keys)).entries())
  KEYS.set(key, [...(KEYS.get(key) ?? []), { field, rank }]);

const GROUPS = new Map(CONVENTIONS.flatMap(({ prefixes }) => namesIn(prefixes)));
const PREFIX = new RegExp(`^(?:${[...GROUPS.keys()].join('|').replaceAll('.', '\\.')})(?=\\.)`);

export function readFields(attributes: JsonObject): Fields {
  const fields: Fields = { values: {}, groups: {} };
  const ranks: Partial<Record<Field, number>> = {};
  for (const key in attributes) {
    const value = attributes[key];
    if (value == null) continue;
    const known = KEYS.get(key);
    for (const { field, rank } of known ?? []) {
      // An empty answer is an answer, but an empty name is none.
      if ((value === '' && field !== 'input' && field !== 'output') || (ranks[field] ?? Infinity) < rank) continue;
      ranks[field] = rank;
      fields.values[field] = value;
    }
    const prefix = known ? undefined : PREFIX.exec(key)?.[0];
    const group = prefix && GROUPS.get(prefix);
    if (!group) continue;
    fields.groups[group] ??= [];
    fields.groups[group].push([key.slice(prefix.length + 1), value]);
  }
  return fields;
}

/** Whether a span has this, whole or as a flattened list. */
export const has = ({ values, groups }: Fields, name: Field & Group): boolean =>
  values[name] !== undefined || (groups[name]?.some(([key]) => /^\d/.test(key)) ?? false);

/** The kind that a span gives itself. */
export function namedKind(attributes: JsonObject): SpanKind | undefined {
  for (const convention of CONVENTIONS) {
    const kind = convention.kind?.(attributes);
    if (kind) return kind;
  }
  return undefined;
}
