// A scenario is an item's input, read as a brief for the simulated user. docs/agents.md describes the format.
import { z } from 'zod';
import { badInput } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkShape } from '../../base/shape.ts';
import { quoted } from '../../base/words.ts';
import { plainName } from '../../formats/read/column-matcher.ts';
import { asList, fromJsonText } from '../../formats/read/values.ts';
import { BadValue } from '../../formats/record.ts';

export const DEFAULT_MAX_TURNS = 20;
export const MOST_TURNS = 200;

const line = z.string().refine((text) => text.trim() !== '', 'cannot be empty.');

const shape = z.strictObject({
  goal: line.optional(),
  persona: line.optional(),
  facts: z.json().optional(),
  script: z.array(line).max(MOST_TURNS).default([]),
  max_turns: z.int().min(1).max(MOST_TURNS).optional(),
});

export type Scenario = z.output<typeof shape>;

const KEYS = new Map(Object.keys(shape.shape).map((key) => [plainName(key), key]));

/** A spreadsheet holds a script as JSON in a cell, and a number as text. */
function fieldOf(key: string, value: Json): Json {
  if (typeof value !== 'string') return value;
  if (key === 'script') return /^\s*\[/.test(value) ? asList(value) : [value];
  return key === 'max_turns' && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
}

/** Beside a goal in plain text, a table has the rest of the scenario in columns, which became the item's metadata. */
function withColumns(goal: string, metadata: Json): JsonObject {
  const columns = Object.entries(isObject(metadata) ? metadata : {});
  return { ...Object.fromEntries(columns.filter(([name]) => KEYS.has(plainName(name)))), goal };
}

function fieldsOf(input: Json, metadata: Json): Json {
  const parsed = typeof input === 'string' && /^\s*(\{|\[\s*["'])/.test(input) ? fromJsonText(input) : input;
  const given = typeof parsed === 'string' ? withColumns(parsed, metadata) : parsed;
  if (Array.isArray(given)) return { script: given };
  if (!isObject(given)) return {};
  return Object.fromEntries(
    Object.entries(given)
      .filter(([, value]) => value !== null && value !== '')
      .map(([typed, value]) => {
        const key = KEYS.get(plainName(typed)) ?? typed;
        return [key, fieldOf(key, value)];
      }),
  );
}

/** Throws `badInput`, which names the item and the fault. */
export function scenarioOf({ key, input, metadata }: { key: string; input: Json; metadata: Json }): Scenario {
  const place = `The scenario of item ${quoted(key)}`;
  try {
    const scenario = checkShape(shape, fieldsOf(input, metadata), () => place);
    if (scenario.goal !== undefined || scenario.script.length > 0) return scenario;
  } catch (error) {
    throw error instanceof BadValue ? badInput(`${place}: ${error.message}`) : error;
  }
  throw badInput(`${place}: it needs a goal or a script, as in {"goal": "Get a refund for order 17."}.`);
}

/** Unless a limit is stated, a long script is read to its end. */
export const turnLimitOf = ({ max_turns, script }: Scenario, asked?: number | null): number =>
  max_turns ?? asked ?? Math.max(DEFAULT_MAX_TURNS, script.length);
