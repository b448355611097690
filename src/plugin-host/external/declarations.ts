// Holds a program's evaluators and their configs to the rules that those in TypeScript follow.
import type { StandardSchemaV1 } from '@standard-schema/spec';
import { z } from 'zod';
import { ExpectedError, orRefusal } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkShape } from '../../base/shape.ts';
import { BATCH_ITEMS, VERDICT_CHARACTERS } from '../limits.ts';
import type { Configured, Description } from '../protocol.ts';
import { sizeOf } from '../sandbox/answers.ts';
import { parseConfig } from '../thread/config.ts';
import {
  type AnyEvaluator,
  checkEvaluators,
  describe,
  FACILITIES,
  PARTS,
  readsOf,
  shape,
  usesOf,
} from '../thread/evaluators.ts';
import { PluginMistake } from '../thread/mistake.ts';
import { checked } from './replies.ts';

const object = z.custom<JsonObject>(
  (value) => isObject(value) && sizeOf(value) <= VERDICT_CHARACTERS,
  'must be an object, and not a huge one',
);
/** The fields that only a program has. `checkEvaluators` checks the rest. */
const OWN_FIELDS = z.looseObject({
  configSchema: object.optional(),
  batchSize: z.int().min(1).max(BATCH_ITEMS).optional(),
  processes: z.int().min(1).optional(),
});
const CONFIGURED = z.object({
  config: object.optional(),
  problems: z
    .array(z.object({ path: z.array(z.union([z.string(), z.int()])).optional(), message: z.string() }))
    .default([]),
  uses: FACILITIES.optional(),
  reads: PARTS.optional(),
  warnings: z.array(z.string()).default([]),
});

export interface Declaration {
  description: Description;
  /** It has the declared fields, but does not score. */
  evaluator: AnyEvaluator;
  batchSize?: number;
  processes?: number;
}

export async function declarationsIn(given: Json | undefined): Promise<Declaration[]> {
  if (!Array.isArray(given) || given.length === 0)
    throw new PluginMistake('Its reply to "load" must have "evaluators", a list of at least one.');
  const placeOf = (at: number): string => `Evaluator ${at + 1} (${Object(given[at]).kind})`;
  const declared = given.map((fields, at) => checkShape(OWN_FIELDS, fields, () => placeOf(at)));
  const standIns = declared.map(({ configSchema, batchSize, processes, ...fields }) => ({ ...fields, evaluate() {} }));
  return Promise.all(
    checkEvaluators(standIns, placeOf, () => shape).map(async (evaluator, at) => {
      const { configSchema = null, batchSize, processes } = declared[at] ?? {};
      const described = await describe(evaluator);
      const description = {
        ...described,
        configSchema,
        reads: configSchema ? ('by config' as const) : described.reads,
      };
      return { description, evaluator, batchSize, processes };
    }),
  );
}

/** What a config comes to, given the program's reply to `configure`. One with no schema is not asked. */
export async function configuredBy(
  { description: { kind, configSchema }, evaluator }: Declaration,
  given: JsonObject,
  reply: JsonObject,
): Promise<Configured> {
  const { config = given, problems, warnings, ...follows } = checked(CONFIGURED, reply, 'reply');
  const standard = {
    version: 1 as const,
    vendor: 'evalgraph',
    validate: () => (problems.length > 0 ? { issues: problems } : { value: config }),
    jsonSchema: { input: () => configSchema },
  };
  const schema: StandardSchemaV1 | undefined = configSchema ? { '~standard': standard } : undefined;
  const refusal = await orRefusal(() => parseConfig({ kind, config: schema }, given));
  if (refusal instanceof ExpectedError) return { problem: refusal.message };
  const configured = { ...evaluator, ...follows } as AnyEvaluator;
  return { config, warnings, uses: usesOf(configured, config), reads: readsOf(configured, config) };
}
