import { inspect } from 'node:util';
import { z } from 'zod';
import { isObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { VERDICT_CHARACTERS, VERDICT_DEPTH } from '../limits.ts';
import type { MetricSource } from '../types.ts';
import { PluginMistake } from './mistake.ts';

const FIELDS = ['score', 'passed', 'label', 'explanation', 'metrics', 'metadata', 'skip'];
const TOO_LARGE = `a verdict of more than ${VERDICT_CHARACTERS} characters as JSON. Shorten its explanation or metadata`;

const show = (value: unknown): string =>
  inspect(value, { depth: 0, maxStringLength: 60, maxArrayLength: 3, breakLength: Infinity });

function refuse(what: string): never {
  throw new PluginMistake(`returned ${what}.`);
}

function checkScore(score: unknown): number {
  if (typeof score === 'number' && score >= 0 && score <= 1) return score;
  return refuse(`the score ${show(score)}. A score is a number from 0 to 1`);
}

/** What an evaluator returned, as the JSON of a `Result` without its duration. */
export function resultJson(verdict: unknown): string {
  if (typeof verdict === 'boolean') return `{"status":"SCORED","score":${Number(verdict)},"passed":${verdict}}`;
  if (typeof verdict === 'number') return `{"status":"SCORED","score":${checkScore(verdict)}}`;
  if (!isObject(verdict)) refuse(`${show(verdict)}. Return true, false, a number from 0 to 1, { score } or { skip }`);
  const json = JSON.stringify(resultOf(verdict));
  return json.length > VERDICT_CHARACTERS ? refuse(TOO_LARGE) : json;
}

function resultOf(verdict: Record<string, unknown>): object {
  for (const key of Object.keys(verdict)) {
    if (FIELDS.includes(key)) continue;
    refuse(`the unknown field "${key}".${didYouMean(key, FIELDS)} A verdict has: ${FIELDS.join(', ')}`);
  }
  const { score, passed, label, explanation, metrics, metadata, skip } = verdict;
  if (skip !== undefined) {
    if (typeof skip !== 'string' || skip === '') refuse(`${show(skip)} as skip, which must give the reason as text`);
    if (score !== undefined || passed !== undefined) refuse('both skip and a score. Return one or the other');
    return { status: 'SKIPPED', explanation: skip };
  }
  if (score === undefined && passed === undefined) refuse('an object with no score, passed or skip');
  checkType('passed', passed, 'boolean');
  checkType('label', label, 'string');
  checkType('explanation', explanation, 'string');
  checkType('metrics', metrics, 'object');
  checkType('metadata', metadata, 'object');
  for (const [name, value] of Object.entries(metrics ?? {})) {
    if (value !== undefined && !Number.isFinite(value))
      refuse(`${show(value)} as metrics.${name}, not a finite number`);
  }
  if (metadata) checkMetadata(metadata);
  const checked = checkScore(score === undefined ? Number(passed) : score);
  return { status: 'SCORED', score: checked, passed, label, explanation, metrics, metadata };
}

function checkType(field: string, value: unknown, type: 'boolean' | 'string' | 'object'): void {
  if (value === undefined || (type === 'object' ? isObject(value) : typeof value === type)) return;
  refuse(`${show(value)} as ${field}, which must be ${type === 'object' ? 'an' : 'a'} ${type}`);
}

/** Refuses what JSON would lose or change, and stops counting at the limit however large the value is. */
function checkMetadata(metadata: unknown): void {
  const parents: unknown[] = [];
  let characters = 0;
  const visit = (value: unknown): void => {
    characters += typeof value === 'string' ? value.length + 2 : 1;
    if (characters > VERDICT_CHARACTERS) refuse(TOO_LARGE);
    if (value == null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return;
    if (typeof value !== 'object' || (!Array.isArray(value) && Symbol.iterator in value)) {
      refuse(`${show(value)} in its metadata, which JSON cannot hold`);
    }
    if (parents.includes(value)) refuse('circular metadata, which JSON cannot hold');
    if (parents.push(value) > VERDICT_DEPTH) refuse(`metadata nested more than ${VERDICT_DEPTH} levels deep`);
    for (const child of Array.isArray(value) ? value : Object.values(value)) visit(child);
    parents.pop();
  };
  visit(metadata);
}

const RUN_VERDICT = z.union([
  z.number().transform((value) => ({ status: 'SCORED', value })),
  z.strictObject({ skip: z.string().min(1) }).transform(({ skip }) => ({ status: 'SKIPPED', explanation: skip })),
  z
    .strictObject({ value: z.number().optional(), metrics: z.record(z.string(), z.number()).optional() })
    .refine(({ value, metrics = {} }) => value !== undefined || Object.keys(metrics).length > 0)
    .transform((figures) => ({ status: 'SCORED', ...figures })),
]);

/** What a run evaluator returned, as the JSON of a `RunResult`. */
export function runResultJson(verdict: unknown, sources: MetricSource[]): string {
  const { data } = RUN_VERDICT.safeParse(verdict);
  return data
    ? JSON.stringify(data.status === 'SCORED' ? { ...data, sources } : data)
    : refuse(`${show(verdict)}. Return a finite number, { value, metrics } of them, or { skip }`);
}
