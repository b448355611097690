import { ExpectedError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Configured, Described, Source, Task } from '../protocol.ts';
import type { Attempt, Work } from './attempt.ts';
import { type CompiledFiles, compilePlugin } from './compile.ts';
import { parseConfig, resolveConfig } from './config.ts';
import { type AnyEvaluator, describe, evaluatorsOf, usesOf, warningsOf } from './evaluators.ts';
import { PluginMistake } from './mistake.ts';
import { embedThrough, judgeThrough } from './questions.ts';
import { resultJson, runResultJson } from './verdict.ts';
import { watchResults } from './watch-results.ts';

const CONFIGS_KEPT = 100;

/** Loads what a task needs, outside any item's deadline, and gives what to do with each item. */
export async function prepare(task: Exclude<Task, { type: 'resume' }>): Promise<Work> {
  if (task.type === 'describe') return async (files) => JSON.stringify(await describeFiles(JSON.parse(files)));
  const evaluator = await findEvaluator(task.source, task.kind);
  if (task.type === 'configure')
    return async (config) => JSON.stringify(await configure(evaluator, JSON.parse(config)));

  return workOf(evaluator, await parsedConfig(evaluator, task.source, task.config));
}

export function workOf(evaluator: AnyEvaluator, config: unknown): Work {
  if ('evaluateRun' in evaluator) {
    return async (json, { signal }) => {
      const items = JSON.parse(json);
      const sourcesRead = watchResults(items);
      const verdict = await evaluator.evaluateRun(items, { config, signal });
      return runResultJson(verdict, sourcesRead());
    };
  }
  return (sample, attempt) => {
    const verdict: unknown = evaluator.evaluate(JSON.parse(sample), contextOf(config, attempt));
    return isThenable(verdict) ? Promise.resolve(verdict).then(resultJson) : resultJson(verdict);
  };
}

const isThenable = (value: unknown): boolean =>
  typeof value === 'object' && value !== null && 'then' in value && typeof value.then === 'function';

const contextOf = (config: unknown, attempt: Attempt) => ({
  config,
  get signal() {
    return attempt.signal;
  },
  judge: judgeThrough(attempt),
  embed: embedThrough(attempt),
});

function describeFiles(files: string[]): Promise<Described[]> {
  const compiled: CompiledFiles = new Map();
  return Promise.all(files.map((file) => describeFile(file, compiled)));
}

async function describeFile(file: string, compiled: CompiledFiles): Promise<Described> {
  try {
    const source = compilePlugin(file, compiled);
    return { source, evaluators: await Promise.all((await evaluatorsOf(source)).map(describe)) };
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
