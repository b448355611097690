import { z } from 'zod';
import { isObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import type { Evaluator, Facility, LargePart, Need, RunEvaluator } from '../../plugin/index.ts';
import { LARGE_PARTS } from '../large-parts.ts';
import { DECLARATIONS, DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, SECRET_NAME } from '../limits.ts';
import type { Description, Source } from '../protocol.ts';
import { jsonSchemaOf, parseConfig } from './config.ts';
import { helperWarnings, type LaterField, whyHelper } from './helpers.ts';
import { PluginMistake } from './mistake.ts';
import { runSource } from './modules.ts';

export type AnyEvaluator = Evaluator<unknown> | RunEvaluator<unknown>;

const NEEDS = [
  'input',
  'expectedOutput',
  'context',
  'output',
  'reasoning',
  'documents',
  'toolCalls',
  'latencyMs',
  'tokens',
  'costUsd',
  'simulation',
  'spans',
  'transcript',
  'baselineOutput',
] as const satisfies Need[];

export const FACILITIES = z.array(z.enum(['judge', 'embed', 'exec'] satisfies Facility[]));
const USES = "must be a list of 'judge', 'embed' or 'exec', or a function from the config to one";
export const PARTS = z.array(z.enum(LARGE_PARTS));
const READS = "must be a list of 'spans' or 'transcript', or a function from the config to one";
const aFunction = z.custom((value) => typeof value === 'function', 'must be a function');

const KIND = 'must be up to 64 letters, digits, "_" or "-", starting with a letter, as in "word_limit"';
const DIRECTION = "must be 'lower' or 'higher'";
const TIMEOUT = `must be a whole number of milliseconds from 1 to ${MAX_TIMEOUT_MS}`;
const text = (advice: string) => z.string(advice).min(1, advice);

const SECRET = 'must be the name of an environment variable, as in "TOXICITY_API_KEY"';
const PATH = 'must be a path or a glob, as in "rubrics/*.md"';
const listOf = (entry: z.ZodString) =>
  z.array(entry, 'must be a list').max(DECLARATIONS, `must have at most ${DECLARATIONS} entries`).optional();

export const shape = z.object(
  {
    kind: z.string(KIND).regex(/^[a-z][\w-]{0,63}$/i, KIND),
    version: text('must be text, as in "1.0.0"'),
    description: text('must be text that says what the evaluator measures'),
    config: z
      .custom((schema) => typeof Object(schema)['~standard']?.validate === 'function', {
        error: 'must be a Standard Schema, such as z.object({ … })',
      })
      .optional(),
    needs: z.array(z.enum(NEEDS, `must be one of ${NEEDS.join(', ')}`), 'must be a list').optional(),
    trustedKeys: z.array(text('must be a key of metadata'), 'must be a list').optional(),
    timeoutMs: z.int(TIMEOUT).min(1, TIMEOUT).max(MAX_TIMEOUT_MS, TIMEOUT).optional(),
    reads: z.union([PARTS, aFunction], READS).optional(),
    uses: z.union([FACILITIES, aFunction], USES).optional(),
    betterWhen: z
      .record(z.string(), z.enum(['lower', 'higher'], DIRECTION), "must be an object, as in { steps: 'lower' }")
      .optional(),
    secrets: listOf(z.string(SECRET).regex(SECRET_NAME, SECRET)),
    files: listOf(text(PATH).max(500, PATH)),
    evaluate: aFunction,
  },
  'must be an object with kind, version, description and evaluate',
);

/** In a script, a later field that is wrong may be a helper, and so gets only a warning. */
const itemShape = shape.omit({ reads: true, betterWhen: true, trustedKeys: true, secrets: true, files: true });
const runShape = itemShape.omit({ evaluate: true, uses: true }).extend({ evaluateRun: aFunction });
const scriptShapeOf = (evaluator: unknown) =>
  isObject(evaluator) && 'evaluateRun' in evaluator ? runShape : itemShape;

const loaded = new Map<string, Promise<AnyEvaluator[]>>();

/** The evaluators that a plugin exports. Its code runs once in each thread. */
export function evaluatorsOf(source: Source): Promise<AnyEvaluator[]> {
  const key = `${source.hash} ${source.modules[0]?.file}`;
  const evaluators = loaded.get(key) ?? runSource(source).then(checkExports);
  loaded.set(key, evaluators);
  return evaluators;
}

export function checkExports(exports: unknown): AnyEvaluator[] {
  const exported: unknown = isObject(exports) && exports.__esModule ? exports.default : exports;
  if (exported == null || (typeof exported === 'object' && Object.keys(exported).length === 0)) {
    throw new PluginMistake(
      'The file exports no evaluator. Make one its default export, or start its name with "_" if it is a helper.',
    );
  }
  const placeOf = (at: number): string =>
    Array.isArray(exported) ? `Evaluator ${at + 1} of the default export` : 'The default export';
  return checkEvaluators([exported].flat(), placeOf, scriptShapeOf);
}

export function checkEvaluators(
  evaluators: unknown[],
  placeOf: (at: number) => string,
  shapeOf: (evaluator: unknown) => z.ZodObject,
): AnyEvaluator[] {
  const mistakes = evaluators.flatMap((evaluator, at) => {
    const place = placeOf(at);
    const issues = shapeOf(evaluator).safeParse(evaluator).error?.issues ?? [];
    return [
      ...issues.map(({ path, message }) => `${place}${path.length ? `: ${z.core.toDotPath(path)}` : ''} ${message}.`),
      ...misspeltFields(evaluator, shapeOf(evaluator).shape).map((mistake) => `${place}: ${mistake}`),
    ];
  });
  if (mistakes.length > 0) throw new PluginMistake(mistakes.join('\n'));
  return evaluators as AnyEvaluator[];
}

/** An evaluator may keep helpers on itself, but `timeout` for `timeoutMs` would silently do nothing. */
function misspeltFields(evaluator: unknown, fields: object): string[] {
  if (!isObject(evaluator)) return [];
  const unset = Object.keys(fields).filter((field) => !(field in evaluator));
  return Object.keys(evaluator).flatMap((key) => {
    const suggestion = key in fields ? '' : didYouMean(key, unset);
    return suggestion ? `"${key}" is not a field.${suggestion}` : [];
  });
}

/** Undefined if the evaluator lacks the field, or has a helper of that name. */
function declared<Field extends LaterField>(evaluator: AnyEvaluator, field: Field): Evaluator<unknown>[Field] {
  return whyHelper(evaluator, field, shape.shape[field]) ? undefined : (evaluator as Evaluator<unknown>)[field];
}

export async function describe(evaluator: AnyEvaluator): Promise<Description> {
  const { kind, version, description, needs = [], timeoutMs = DEFAULT_TIMEOUT_MS } = evaluator;
  const scope = 'evaluateRun' in evaluator ? 'RUN' : 'ITEM';
  const byConfig = 'uses' in evaluator && typeof evaluator.uses === 'function';
  // A config with required keys has no default to ask about.
  const uses = byConfig
    ? await parseConfig(evaluator, {}).then(
        (config) => usesOf(evaluator, config),
        () => [],
      )
    : usesOf(evaluator, undefined);
  return {
    kind,
    version,
    description,
    scope,
    uses,
    needs: [...needs],
    reads: typeof declared(evaluator, 'reads') === 'function' ? 'by config' : readsOf(evaluator, undefined),
    betterWhen: declared(evaluator, 'betterWhen'),
    trustedKeys: declared(evaluator, 'trustedKeys')?.slice(),
    secrets: [...new Set(declared(evaluator, 'secrets'))],
    files: [...new Set(declared(evaluator, 'files'))],
    timeoutMs,
    configSchema: jsonSchemaOf(evaluator.config),
  };
}

export function usesOf(evaluator: AnyEvaluator, config: unknown): Facility[] {
  const { uses = [] } = 'uses' in evaluator ? evaluator : {};
  const { data } = FACILITIES.safeParse(typeof uses === 'function' ? uses(config) : uses);
  if (!data) throw new PluginMistake(`has a "uses" that ${USES}.`);
  return data;
}

export function readsOf(evaluator: AnyEvaluator, config: unknown): LargePart[] {
  const reads = declared(evaluator, 'reads') ?? [];
  const { data } = PARTS.safeParse(typeof reads === 'function' ? reads(config) : reads);
  if (!data) throw new PluginMistake(`has a "reads" that ${READS}.`);
  return data;
}

export function warningsOf(evaluator: AnyEvaluator, config: unknown): string[] {
  const aboutHelpers = helperWarnings(evaluator, shape.shape);
  if (!('configWarnings' in evaluator) || typeof evaluator.configWarnings !== 'function') return aboutHelpers;
  const { data } = z.array(z.string()).safeParse(evaluator.configWarnings(config));
  if (!data) throw new PluginMistake('has a "configWarnings" that must return a list of texts.');
  return [...aboutHelpers, ...data];
}
