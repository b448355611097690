import { z } from 'zod';
import { isObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import type { Evaluator, Facility, Need, RunEvaluator } from '../../plugin/index.ts';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from '../limits.ts';
import type { Description, Source } from '../protocol.ts';
import { jsonSchemaOf, parseConfig } from './config.ts';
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
  'spans',
] as const satisfies Need[];

const FACILITIES = z.array(z.enum(['judge', 'embed', 'exec'] satisfies Facility[]));
const USES = "must be a list of 'judge', 'embed' or 'exec', or a function from the config to one";
const aFunction = z.custom((value) => typeof value === 'function', 'must be a function');

const KIND = 'must be up to 64 letters, digits, "_" or "-", starting with a letter, as in "word_limit"';
const TIMEOUT = `must be a whole number of milliseconds from 1 to ${MAX_TIMEOUT_MS}`;
const text = (advice: string) => z.string(advice).min(1, advice);

const shape = z.object(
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
    timeoutMs: z.int(TIMEOUT).min(1, TIMEOUT).max(MAX_TIMEOUT_MS, TIMEOUT).optional(),
    uses: z.union([FACILITIES, aFunction], USES).optional(),
    evaluate: aFunction,
  },
  'must be an object with kind, version, description and evaluate',
);

const runShape = shape.omit({ evaluate: true, uses: true }).extend({ evaluateRun: aFunction });
const shapeOf = (evaluator: unknown) => (isObject(evaluator) && 'evaluateRun' in evaluator ? runShape : shape);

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
  const evaluators: unknown[] = [exported].flat();
  const mistakes = evaluators.flatMap((evaluator, at) => {
    const place = Array.isArray(exported) ? `Evaluator ${at + 1} of the default export` : 'The default export';
    const issues = shapeOf(evaluator).safeParse(evaluator).error?.issues ?? [];
    return [
      ...issues.map(({ path, message }) => `${place}${path.length ? `: ${z.core.toDotPath(path)}` : ''} ${message}.`),
      ...misspeltFields(evaluator).map((mistake) => `${place}: ${mistake}`),
    ];
  });
  if (mistakes.length > 0) throw new PluginMistake(mistakes.join('\n'));
  return evaluators as AnyEvaluator[];
}

/** An evaluator may keep helpers on itself, but `timeout` for `timeoutMs` would silently do nothing. */
function misspeltFields(evaluator: unknown): string[] {
  if (!isObject(evaluator)) return [];
  const fields = shapeOf(evaluator).shape;
  const unset = Object.keys(fields).filter((field) => !(field in evaluator));
  return Object.keys(evaluator).flatMap((key) => {
    const suggestion = key in fields ? '' : didYouMean(key, unset);
    return suggestion ? `"${key}" is not a field.${suggestion}` : [];
  });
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

export function warningsOf(evaluator: AnyEvaluator, config: unknown): string[] {
  if (!('configWarnings' in evaluator) || typeof evaluator.configWarnings !== 'function') return [];
  const { data } = z.array(z.string()).safeParse(evaluator.configWarnings(config));
  if (!data) throw new PluginMistake('has a "configWarnings" that must return a list of texts.');
  return data;
}
