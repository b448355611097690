// Checks what an isolated plugin says. Its process applies the same rules, but its code can change that process.
import { z } from 'zod';
import { MAX_NESTING } from '../../base/clean.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { MAX_QUESTIONS } from '../../models/judging/sample-questions.ts';
import { MAX_TIMEOUT_MS, QUESTION_CHARACTERS, shortened, VERDICT_CHARACTERS } from '../limits.ts';
import type { Description, Step } from '../protocol.ts';
import type { Loaded } from '../runner.ts';
import { FACILITIES, PARTS, shape } from '../thread/evaluators.ts';
import { PluginMistake } from '../thread/mistake.ts';
import { resultJson } from '../thread/verdict.ts';

export interface Expected {
  value: 'result' | 'runResult' | 'configured';
  /** Whether the item may wait for a model. */
  mayAsk?: boolean;
  resumed?: boolean;
}

/** About the length of a value as JSON. One that is nested too deeply to be walked is endless. */
export function sizeOf(value: unknown, depth = 0): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return 1;
  if (depth > MAX_NESTING) return Infinity;
  let size = 2;
  if (Array.isArray(value)) for (const entry of value) size += sizeOf(entry, depth + 1) + 1;
  else for (const [key, entry] of Object.entries(value)) size += key.length + sizeOf(entry, depth + 1) + 3;
  return size;
}

const atMost = (characters: number) => z.unknown().refine((value) => sizeOf(value) <= characters, 'is too large');
const object = z.custom<JsonObject>(isObject, 'must be an object');
const message = z.string().transform(shortened);
const id = z.int().min(0);
const count = z
  .int()
  .min(0)
  .max(2 ** 31 - 1);

const ACCEPT = z.object({ type: z.literal('accept'), id });
export const QUESTION = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('judge'),
    id,
    instructions: z.string().min(1).max(QUESTION_CHARACTERS),
    data: atMost(QUESTION_CHARACTERS).pipe(z.record(z.string().regex(/^[\w-]+$/), z.custom<Json>())),
    schema: atMost(VERDICT_CHARACTERS).pipe(object.nullable()),
  }),
  z.object({ type: z.literal('repair'), id, fault: message }),
  z.object({ type: z.literal('embed'), id, texts: atMost(QUESTION_CHARACTERS).pipe(z.array(z.string())) }),
  ACCEPT,
]);

/** Lengths are checked before entries, so that a long list of wrong ones is refused at once. */
const listOf = <Entry extends z.ZodType>(entry: Entry, most: number) =>
  z
    .custom<unknown>((list) => Array.isArray(list) && list.length <= most, 'is no list, or too long')
    .pipe(z.array(entry));

const WAITING = z.object({
  ticket: z.string().max(200),
  lane: count,
  questions: listOf(QUESTION, 3 * MAX_QUESTIONS).refine(
    (questions) => questions.some(({ type }) => type !== 'accept'),
    'must ask something',
  ),
});
const ended = {
  durationMs: z
    .number()
    .min(0)
    .max(2 * MAX_TIMEOUT_MS),
  questions: listOf(ACCEPT, MAX_QUESTIONS).optional(),
};
const FAULT = z.object({ ...ended, fault: message, threadEnded: z.literal(true).optional() });
const ANSWER = z.object({ ...ended, value: atMost(2 * VERDICT_CHARACTERS).pipe(object) });

const SKIPPED = z.object({ status: z.literal('SKIPPED'), explanation: z.string().max(VERDICT_CHARACTERS) });
const RUN_RESULT = z.discriminatedUnion('status', [
  SKIPPED,
  z.object({
    status: z.literal('SCORED'),
    value: z.number().optional(),
    metrics: z.record(z.string(), z.number()).optional(),
    sources: listOf(z.object({ metric: z.string(), scored: count, unscored: count }), 1_000).optional(),
  }),
]);
const CONFIGURED = z.union([
  z.object({ problem: z.string().max(VERDICT_CHARACTERS) }),
  z.object({ config: object, uses: FACILITIES, reads: PARTS.optional(), warnings: listOf(message, 100) }),
]);

function parse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const place = z.core.toDotPath(issue?.path ?? []).slice(0, 100);
  throw new PluginMistake(`sent an answer that breaks the protocol (${place && `${place}: `}${issue?.message}).`);
}

/** Only a verdict's own fields pass, so it cannot claim a cost, a halt or that the application failed. */
function resultOf(value: JsonObject): unknown {
  const { status, ...verdict } = value;
  return status === 'SCORED' ? JSON.parse(resultJson(verdict)) : parse(SKIPPED, value);
}

/** A copy with only what may be there. Throws an error whose message continues "The evaluator …". */
export function checkStep(step: unknown, expected: Expected): Step {
  const fields = parse(object, step);
  if (expected.resumed && 'lost' in fields) return { lost: true };
  if (expected.mayAsk && 'ticket' in fields) return parse(WAITING, fields);
  if ('fault' in fields) return parse(FAULT, fields);
  const answer = parse(ANSWER, fields);
  if (expected.value === 'result') return { ...answer, value: resultOf(answer.value) };
  return { ...answer, value: parse<unknown>(expected.value === 'runResult' ? RUN_RESULT : CONFIGURED, answer.value) };
}

const declared = shape.pick({ kind: true, secrets: true, files: true, betterWhen: true, trustedKeys: true });
const DESCRIPTION = declared.extend({
  version: z.string().min(1).max(200),
  description: message,
  scope: z.enum(['ITEM', 'RUN']),
  needs: shape.shape.needs.unwrap(),
  uses: FACILITIES,
  reads: z.union([PARTS, z.literal('by config')]).optional(),
  namesTranscript: z.boolean().optional(),
  configSchema: object.nullable(),
  timeoutMs: shape.shape.timeoutMs.unwrap(),
  // A field that is added to a description must be listed here too, or an isolated plugin would lose it.
} satisfies Record<Exclude<keyof Description, keyof typeof declared.shape>, z.ZodType>);

export function checkLoaded(loaded: Loaded): Loaded {
  try {
    if ('problem' in loaded) return { problem: parse(message, loaded.problem) };
    return {
      ...loaded,
      evaluators: parse(atMost(VERDICT_CHARACTERS).pipe(listOf(DESCRIPTION, 200)), loaded.evaluators),
    };
  } catch (error) {
    if (error instanceof PluginMistake) return { problem: `While loading, the plugin ${error.message}` };
    throw error;
  }
}
