import { badInput } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Logger } from '../base/log.ts';
import { packagePath } from '../base/package.ts';
import { findPluginFiles, isFolder } from './discover.ts';
import { evaluateRows, failed, type SampleRow } from './evaluation.ts';
import { defaultThreads, RUN_CHARACTERS, RUN_TOO_LARGE } from './limits.ts';
import type { Plugin } from './loaded-evaluator.ts';
import { Loaders } from './loaders.ts';
import { PluginOutput } from './output.ts';
import type { Answer } from './protocol.ts';
import { changedMeanwhile, Registry } from './registry.ts';
import type { Loaded } from './runner.ts';
import type { PrivatePath } from './sandbox/bubblewrap.ts';
import { Secrets } from './secrets.ts';
import { filesOf, type PluginSource, rootSources, type SourceFile } from './sources.ts';
import { StallGuards } from './stall-guard.ts';
import type { Evaluation, Halted, PluginHost, Result, RunResult } from './types.ts';

export type { PluginSource } from './sources.ts';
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
  folders: (string | PluginSource)[];
  /** Entries of the config that are not loaded for their own sake. They apply to whatever is loaded from them. */
  configured?: PluginSource[];
  /** Single plugin files, loaded last. */
  files?: string[];
  /** What isolated sources must not see, besides each other and the working, home and temporary folders. */
  privatePaths?: PrivatePath[];
  /** False in a process that leaves all scoring to workers, and so needs no secret's value. */
  scores?: boolean;
  threads?: number;
  log: Logger;
}

/** How often samples are scored again because declared files were written to, though they end up the same. */
const REDOS = 3;

/** The evaluators of one scoring are given the same list of samples, which is then serialised only once. */
const serialised = new WeakMap<object, SampleRow[]>();

/** Returns at once and loads in the background. Throws `badInput`, with nothing started, when a folder is missing. */
export function createPluginHost(options: PluginHostOptions): PluginHost {
  const { folders, files = [], log, threads = defaultThreads() } = options;
  if (!Number.isInteger(threads) || threads < 1) {
    throw badInput(`The number of plugin threads must be a whole number from 1, not ${threads}.`);
  }
  const builtIn = findPluginFiles(packagePath('plugins'));
  const { sources, all } = rootSources(folders, options.configured ?? []);
  const findOthers = (): SourceFile[] => filesOf(sources, files, all).filter(({ path }) => !builtIn.includes(path));
  const firstFiles = findOthers();
  const environment = { secrets: new Secrets(all, process.env), scores: options.scores ?? true };
  const loaders = new Loaders(threads, new PluginOutput(log, environment.secrets), all, options.privatePaths ?? []);
  const guards = new StallGuards();

  async function load(others: SourceFile[], before?: Registry): Promise<Registry> {
    // Declared files are looked at first, so that no thread which read them before a change describes their plugin.
    await before?.current();
    const loaded = (await Promise.all([loaders.loadBuiltIn(builtIn), loaders.load(others)])).flat();
    const origins = [
      ...builtIn.map((file) => ({ file })),
      ...others.map(({ path, source }) => ({ file: path, source })),
    ];
    const entries = origins.map((origin, at) => ({ ...origin, loaded: loaded[at] as Loaded }));
    const registry = new Registry(entries, environment, before);
    const { problems } = await registry.current();
    for (const { file, message } of problems) log.warn({ file }, `A plugin did not load. ${message}`);
    return registry;
  }
  let loading = load(firstFiles);
  loading.catch(() => {}); // Every method reports a failure to start.

  /** Gives what `run` made with the plugin, but only if none of its declared files was touched meanwhile. */
  async function withPlugin<Value>(
    { kind, sourceHash }: Pick<Evaluation, 'kind' | 'sourceHash'>,
    run: (plugin: Plugin) => Promise<Value>,
    refuse: (explanation: string, changed: boolean) => Value,
  ): Promise<Value> {
    for (let redos = 0; redos <= REDOS; redos++) {
      const found = await (await loading).find(kind, sourceHash);
      if ('missing' in found) return refuse(found.missing, found.changed);
      const value = await run(found.plugin);
      if ((await found.evaluator.current()) === found.plugin) return value;
    }
    return refuse(changedMeanwhile(kind), true);
  }

  async function configure(
    owner: string,
    kind: string,
    config: JsonObject,
    sourceHash?: string,
  ): ReturnType<PluginHost['configure']> {
    const found = await (await loading).find(kind, sourceHash);
    if ('missing' in found) throw badInput(found.missing);
    const { plugin } = found;
    // Checks take turns apart from their project's samples, and by kind, so that neither can hold up a check.
    const answer = await plugin.runner.configure(config, { owner: `${owner}, config of ${kind}` });
    if ('fault' in answer) throw badInput(`The config schema of ${kind} ${answer.fault}`);
    if ('problem' in answer.value) throw badInput(answer.value.problem);
    return answer.value;
  }

  const hostFor = (owner: string): PluginHost => ({
    threads,
    forProject: (projectId) => hostFor(`project ${projectId}`),
    configure: (kind, config, sourceHash) => configure(owner, kind, config, sourceHash),
    resolveConfig: async (kind, config) => (await configure(owner, kind, config)).config,
    versions: async () => (await (await loading).versions()).map(({ info }) => info),

    async catalog() {
      const { plugins, problems } = await (await loading).current();
      return { plugins: plugins.map(({ info }) => info), problems };
    },

    async sources() {
      const own = (await (await loading).current()).plugins.filter(({ info }) => !info.builtIn);
      return [...sources.map(({ source }) => source).filter(isFolder), ...own.flatMap(({ paths }) => paths)];
    },

    async reload() {
      const others = findOthers();
      loading = loading.then((before) => load(others, before));
      await loading;
    },

    async evaluate(evaluations, samples, { signal } = {}) {
      const rows = serialised.get(samples) ?? samples.map((sample) => ({ sample, json: JSON.stringify(sample) }));
      serialised.set(samples, rows);
      return Promise.all(
        evaluations.map((evaluation) =>
          withPlugin<(Result | Halted)[]>(
            evaluation,
            async (plugin) => {
              if (plugin.info.scope === 'RUN')
                return rows.map(() => failed(`${evaluation.kind} scores whole experiments, not samples.`));
              const guard = guards.of(evaluation.runKey, plugin.info);
              return evaluateRows(plugin, evaluation, rows, { guard, owner, signal });
            },
            (explanation, changed) =>
              rows.map(() => (changed ? { status: 'HALTED', explanation, retryable: true } : failed(explanation))),
          ),
        ),
      );
    },

    async evaluateRun(evaluation, items, signal) {
      const texts = items.map((item) => JSON.stringify(item));
      if (texts.reduce((sum, text) => sum + text.length, 0) > RUN_CHARACTERS)
        return { status: 'ERROR', explanation: RUN_TOO_LARGE };
      return withPlugin<RunResult>(
        evaluation,
        async ({ runner }) => {
          const answer = (
            await runner.evaluate(evaluation.config, [`[${texts}]`], { owner, signal })
          )[0] as Answer<RunResult>;
          return 'fault' in answer ? { status: 'ERROR', explanation: `The evaluator ${answer.fault}` } : answer.value;
        },
        (explanation) => ({ status: 'ERROR', explanation }),
      );
    },

    close: () => loaders.close(),
  });
  return hostFor('no project');
}
