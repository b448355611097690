import { ExpectedError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Configured, Described, Description, Source, Task } from '../protocol.ts';
import type { Attempt, Work } from './attempt.ts';
import { type CompiledFiles, compilePlugin } from './compile.ts';
import { parseConfig, resolveConfig } from './config.ts';
import { type AnyEvaluator, describe, evaluatorsOf, readsOf, usesOf, warningsOf } from './evaluators.ts';
import { PluginMistake } from './mistake.ts';
import { embedThrough, judgeThrough } from './questions.ts';
import { resultJson, runResultJson } from './verdict.ts';
import { watchResults } from './watch-results.ts';

const CONFIGS_KEPT = 100;

/** Loads what a task needs, outside any item's deadline, and gives what to do with each item. */
export async function prepare(task: Exclude<Task, { type: 'resume' }>): Promise<Work> {
  if (task.type === 'describe') return async (files) => JSON.stringify(await describeFiles(JSON.parse(files)));
  if (task.type === 'compile')
    return async (file) => JSON.stringify(await orProblem(async () => compilePlugin(JSON.parse(file), new Map())));
  if (task.type === 'inspect') return async () => JSON.stringify(await orProblem(() => inspect(task.source)));
  const evaluator = await findEvaluator(task.source, task.kind);
  if (task.type === 'configure')
    return async (config) => JSON.stringify(await configure(evaluator, JSON.parse(config)));

  return workOf(evaluator, await parsedConfig(evaluator, task.source, task.config), task.secrets);
}

export function workOf(evaluator: AnyEvaluator, config: unknown, given: Record<string, string>): Work {
  const secrets = Object.freeze(given);
  if ('evaluateRun' in evaluator) {
    return async (json, { signal }) => {
      const items = JSON.parse(json);
      const sourcesRead = watchResults(items);
      const verdict = await evaluator.evaluateRun(items, { config, signal, secrets });
      return runResultJson(verdict, sourcesRead());
    };
  }
  return (sample, attempt) => {
    const verdict: unknown = evaluator.evaluate(JSON.parse(sample), contextOf(config, secrets, attempt));
    return isThenable(verdict) ? Promise.resolve(verdict).then(resultJson) : resultJson(verdict);
  };
}

const isThenable = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && 'then' in value && typeof value.then === 'function';

const contextOf = (config: unknown, secrets: Readonly<Record<string, string>>, attempt: Attempt) => ({
  config,
  secrets,
  get signal() {
    return attempt.signal;
  },
  judge: judgeThrough(attempt),
  embed: embedThrough(attempt),
});

export function describeFiles(files: string[]): Promise<Described[]> {
  const compiled: CompiledFiles = new Map();
  return Promise.all(files.map((file) => describeFile(file, compiled)));
}

const describeFile = (file: string, compiled: CompiledFiles): Promise<Described> =>
  orProblem(async () => {
    const source = compilePlugin(file, compiled);
    return { source, ...(await inspect(source)) };
  });

async function inspect(source: Source): Promise<{ evaluators: Description[] }> {
  const namesTranscript = source.modules.some(({ code }) => code.includes('transcript'));
  const evaluators = await Promise.all((await evaluatorsOf(source)).map(describe));
  return { evaluators: evaluators.map((evaluator) => ({ ...evaluator, namesTranscript })) };
}

async function orProblem<Value>(load: () => Promise<Value>): Promise<Value | { problem: string }> {
  try {
    return await load();
  } catch (error) {
    if (error instanceof PluginMistake) return { problem: error.message };
    throw error;
  }
}

async function findEvaluator(source: Source, kind: string): Promise<AnyEvaluator> {
  const evaluator = (await evaluatorsOf(source)).find((candidate) => candidate.kind === kind);
  if (!evaluator) throw new PluginMistake(`no longer exports the kind "${kind}". Export the same kinds on every load.`);
  return evaluator;
}

async function configure(evaluator: AnyEvaluator, config: JsonObject): Promise<Configured> {
  try {
    const parsed = await parseConfig(evaluator, config);
    return {
      config: await resolveConfig(evaluator, config),
      uses: usesOf(evaluator, parsed),
      reads: readsOf(evaluator, parsed),
      warnings: warningsOf(evaluator, parsed),
    };
  } catch (error) {
    if (error instanceof ExpectedError) return { problem: error.message };
    throw error;
  }
}

// One object for each config lets a plugin cache what it compiles from it, in a WeakMap.
const parsedConfigs = new Map<string, unknown>();

async function parsedConfig(evaluator: AnyEvaluator, source: Source, config: JsonObject): Promise<unknown> {
  const key = JSON.stringify([source.hash, evaluator.kind, config]);
  if (!parsedConfigs.has(key)) {
    if (parsedConfigs.size >= CONFIGS_KEPT) parsedConfigs.clear();
    try {
      parsedConfigs.set(key, await parseConfig(evaluator, config));
    } catch (error) {
      throw error instanceof ExpectedError ? new PluginMistake(`does not accept its config: ${error.message}`) : error;
    }
  }
  return parsedConfigs.get(key);
}
