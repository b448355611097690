import { availableParallelism } from 'node:os';
import { badInput } from '../base/errors.ts';
import type { Logger } from '../base/log.ts';
import { packagePath } from '../base/package.ts';
import { didYouMean } from '../base/suggest.ts';
import type { Sample } from '../plugin/sample.ts';
import { findPluginFiles } from './discover.ts';
import { LOAD_TIMEOUT_MS, MAX_DEFAULT_THREADS } from './limits.ts';
import type { Answer, Configured } from './protocol.ts';
import { loadRegistry, type Registry } from './registry.ts';
import { Scheduler } from './scheduler.ts';
import type { Evaluation, Outcome, PluginHost } from './types.ts';

export type { Catalog, Evaluation, Outcome, PluginHost, PluginInfo, PluginProblem } from './types.ts';

export interface PluginHostOptions {
  /** Loaded after the built-in evaluators, in this order. */
  folders: string[];
  threads?: number;
  log: Logger;
}

/** Returns at once and loads in the background. Throws `badInput`, with nothing started, when a folder is missing. */
export function createPluginHost(options: PluginHostOptions): PluginHost {
  const { folders, log, threads = Math.min(availableParallelism(), MAX_DEFAULT_THREADS) } = options;
  if (!Number.isInteger(threads) || threads < 1) {
    throw badInput(`The number of plugin threads must be a whole number from 1, not ${threads}.`);
  }
  const builtIn = findPluginFiles(packagePath('plugins'));
  const others = folders.flatMap(findPluginFiles);
  const scheduler = new Scheduler(threads, log);

  const loading = loadRegistry(scheduler, builtIn, others);
  loading.then(
    ({ problems }) => {
      for (const { file, message } of problems) log.warn({ file }, `A plugin did not load. ${message}`);
    },
    () => {}, // Every method reports a failure to start.
  );

  return {
    threads,

    async catalog() {
      const { byKind, problems } = await loading;
      return { plugins: [...byKind.values()].map(({ info }) => info), problems };
    },

    async resolveConfig(kind, config) {
      const registry = await loading;
      const plugin = registry.byKind.get(kind);
      if (!plugin) throw badInput(unknownKind(kind, registry));
      const [answer] = await scheduler.run<Configured>({
        task: { type: 'configure', source: plugin.source, kind },
        items: [JSON.stringify(config)],
        timeoutMs: LOAD_TIMEOUT_MS,
      });
      if (!answer || 'fault' in answer) throw badInput(`The config schema of ${kind} ${answer?.fault}`);
      if ('problem' in answer.value) throw badInput(answer.value.problem);
      return answer.value.config;
    },

    async evaluate(evaluations, samples, { signal } = {}) {
      const registry = await loading;
      const rows = samples.map((sample) => ({ sample, json: JSON.stringify(sample) }));
      // Each evaluation listens to the signal, and Node warns of a leak beyond ten listeners on one.
      const own = (): AbortSignal | undefined => signal && AbortSignal.any([signal]);
      return Promise.all(evaluations.map((evaluation) => evaluateRows(scheduler, registry, evaluation, rows, own())));
    },

    close: () => scheduler.close(),
  };
}

function unknownKind(kind: string, { byKind, problems }: Registry): string {
  const advice = didYouMean(kind, byKind.keys()) || ` The kinds are: ${[...byKind.keys()].sort().join(', ')}.`;
  const broken = problems.length > 0 ? ` These plugins did not load: ${problems.map((p) => p.file).join(', ')}.` : '';
  return `There is no evaluator kind "${kind}".${advice}${broken}`;
}

async function evaluateRows(
  scheduler: Scheduler,
  registry: Registry,
  { kind, config }: Evaluation,
  rows: { sample: Sample; json: string }[],
  signal: AbortSignal | undefined,
): Promise<Outcome[]> {
  const plugin = registry.byKind.get(kind);
  if (!plugin) {
    const explanation = unknownKind(kind, registry);
    return rows.map(() => ({ status: 'ERROR', explanation, durationMs: 0 }));
  }
  const { needs, timeoutMs } = plugin.info;
  const lacks = rows.map(({ sample }) => needs.find((need) => sample[need as keyof Sample] === undefined));
  const items = rows.filter((_, at) => !lacks[at]).map(({ json }) => json);
  const task = { type: 'evaluate', source: plugin.source, kind, config } as const;
  const answers = (await scheduler.run<Outcome>({ task, items, timeoutMs }, signal)).values();
  return lacks.map((need) =>
    need
      ? { status: 'SKIPPED', explanation: `The sample has no ${need}, which ${kind} needs.`, durationMs: 0 }
      : outcomeOf(answers.next().value as Answer<Outcome>),
  );
}

function outcomeOf(answer: Answer<Outcome>): Outcome {
  const { durationMs } = answer;
  if ('fault' in answer) return { status: 'ERROR', explanation: `The evaluator ${answer.fault}`, durationMs };
  answer.value.durationMs = durationMs;
  return answer.value;
}
