import { availableParallelism } from 'node:os';
import { badInput } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Logger } from '../base/log.ts';
import { packagePath } from '../base/package.ts';
import { didYouMean } from '../base/suggest.ts';
import { findPluginFiles, isFolder } from './discover.ts';
import { evaluateRows, failed, type SampleRow } from './evaluation.ts';
import { LOAD_TIMEOUT_MS, MAX_DEFAULT_THREADS, RUN_CHARACTERS, VERSIONS_KEPT } from './limits.ts';
import type { Answer, Configured } from './protocol.ts';
import { loadRegistry, type Plugin, type Registry } from './registry.ts';
import { Scheduler } from './scheduler.ts';
import { StallGuards } from './stall-guard.ts';
import type { Evaluation, PluginHost, RunResult } from './types.ts';

export type {
  Catalog,
  Evaluation,
  Halted,
  PluginHost,
  PluginInfo,
  PluginProblem,
  Result,
  RunResult,
} from './types.ts';

export interface PluginHostOptions {
  /** Folders and installed packages, loaded after the built-in evaluators in this order. */
  folders: string[];
  /** Single plugin files, loaded last. */
  files?: string[];
  threads?: number;
  log: Logger;
}

/** The evaluators of one scoring are given the same list of samples, which is then serialised only once. */
const serialised = new WeakMap<object, SampleRow[]>();

/** Returns at once and loads in the background. Throws `badInput`, with nothing started, when a folder is missing. */
export function createPluginHost(options: PluginHostOptions): PluginHost {
  const { folders, files = [], log, threads = Math.min(availableParallelism(), MAX_DEFAULT_THREADS) } = options;
  if (!Number.isInteger(threads) || threads < 1) {
    throw badInput(`The number of plugin threads must be a whole number from 1, not ${threads}.`);
  }
  const builtIn = findPluginFiles(packagePath('plugins'));
  const findOthers = (): string[] => [...folders.flatMap(findPluginFiles), ...files];
  const firstFiles = findOthers();
  const scheduler = new Scheduler(threads, log);
  const guards = new StallGuards();
  /** By kind and source hash, oldest first. */
  const versions = new Map<string, Plugin>();

  async function load(others: string[]): Promise<Registry> {
    const registry = await loadRegistry(scheduler, builtIn, others);
    for (const { file, message } of registry.problems) log.warn({ file }, `A plugin did not load. ${message}`);
    for (const plugin of registry.byKind.values()) {
      const key = `${plugin.info.kind} ${plugin.info.sourceHash}`;
      versions.delete(key);
      versions.set(key, plugin);
    }
    for (const key of [...versions.keys()].slice(0, -registry.byKind.size - VERSIONS_KEPT)) versions.delete(key);
    return registry;
  }
  let loading = load(firstFiles);
  loading.catch(() => {}); // Every method reports a failure to start.

  /** The plugin, or why there is none. */
  async function find({ kind, sourceHash }: Pick<Evaluation, 'kind' | 'sourceHash'>): Promise<Plugin | string> {
    const registry = await loading;
    return (
      (sourceHash ? versions.get(`${kind} ${sourceHash}`) : registry.byKind.get(kind)) ?? unknownKind(kind, registry)
    );
  }

  async function configure(owner: string, kind: string, config: JsonObject): ReturnType<PluginHost['configure']> {
    const plugin = await find({ kind });
    if (typeof plugin === 'string') throw badInput(plugin);
    const task = { type: 'configure', source: plugin.source, kind } as const;
    // Checks take turns apart from their project's samples, and by kind, so that neither can hold up a check.
    const [answer] = await scheduler.answers<Configured>(
      { task, items: [JSON.stringify(config)], timeoutMs: LOAD_TIMEOUT_MS },
      { owner: `${owner}, config of ${kind}` },
    );
    if (!answer || 'fault' in answer) throw badInput(`The config schema of ${kind} ${answer?.fault}`);
    if ('problem' in answer.value) throw badInput(answer.value.problem);
    return answer.value;
  }

  const hostFor = (owner: string): PluginHost => ({
    threads,
    forProject: (projectId) => hostFor(`project ${projectId}`),
    configure: (kind, config) => configure(owner, kind, config),
    resolveConfig: async (kind, config) => (await configure(owner, kind, config)).config,
    versions: () => loading.then(() => [...versions.values()].map(({ info }) => info)),

    async catalog() {
      const { byKind, problems } = await loading;
      return { plugins: [...byKind.values()].map(({ info }) => info), problems };
    },

    async sources() {
      const own = [...(await loading).byKind.values()].filter(({ info }) => !info.builtIn);
      return [...folders.filter(isFolder), ...own.flatMap(({ source }) => source.modules.map(({ file }) => file))];
    },

    async reload() {
      const others = findOthers();
      loading = loading.then(() => load(others));
      await loading;
    },

    async evaluate(evaluations, samples, { signal } = {}) {
      const rows = serialised.get(samples) ?? samples.map((sample) => ({ sample, json: JSON.stringify(sample) }));
      serialised.set(samples, rows);
      return Promise.all(
        evaluations.map(async (evaluation) => {
          const plugin = await find(evaluation);
          if (typeof plugin === 'string') return rows.map(() => failed(plugin));
          if (plugin.info.scope === 'RUN')
            return rows.map(() => failed(`${evaluation.kind} scores whole experiments, not samples.`));
          const guard = guards.of(evaluation.runKey, plugin.info);
          return evaluateRows(plugin, evaluation, rows, { scheduler, guard, owner, signal });
        }),
      );
    },

    async evaluateRun({ kind, config, sourceHash }, items, signal) {
      const plugin = await find({ kind, sourceHash });
      if (typeof plugin === 'string') return { status: 'ERROR', explanation: plugin };
      const texts = items.map((item) => JSON.stringify(item));
      if (texts.reduce((sum, text) => sum + text.length, 0) > RUN_CHARACTERS) {
        return {
          status: 'ERROR',
          explanation: `The experiment is over the ${RUN_CHARACTERS} characters that a run evaluator can be shown.`,
        };
      }
      const task = { type: 'evaluate', source: plugin.source, kind, config } as const;
      const [step] = await scheduler.run(
        { task, items: [`[${texts}]`], timeoutMs: plugin.info.timeoutMs },
        { owner, signal },
      );
      const answer = step as Answer<RunResult>;
      return 'fault' in answer ? { status: 'ERROR', explanation: `The evaluator ${answer.fault}` } : answer.value;
    },

    close: () => scheduler.close(),
  });
  return hostFor('no project');
}

function unknownKind(kind: string, { byKind, problems }: Registry): string {
  const advice = didYouMean(kind, byKind.keys()) || ` The kinds are: ${[...byKind.keys()].sort().join(', ')}.`;
  const broken = problems.length > 0 ? ` These plugins did not load: ${problems.map((p) => p.file).join(', ')}.` : '';
  return `There is no evaluator kind "${kind}".${advice}${broken}`;
}
