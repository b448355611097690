import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Piscina } from 'piscina';
import { packagePath } from '../base/package.ts';
import type { Ratings, Tournament } from './bradley-terry.ts';
import {
  concludeComparison,
  type PairedComparison,
  type Pairs,
  type Plan,
  planComparison,
  resampleSlice,
  SLICES,
  type Slice,
} from './paired.ts';

export type { Interval } from './interval.ts';
export type { PairedComparison, Pairs };

export interface StatsPool {
  comparePairs(pairs: Pairs): Promise<PairedComparison>;
  rateContenders(tournament: Tournament): Promise<Ratings>;
  /** Stops the threads. Comparisons under way are rejected. */
  close(): Promise<void>;
}

/** The file that exports each function that the threads run. */
const MODULES = { planComparison: 'paired', resampleSlice: 'paired', rateContenders: 'bradley-terry' };

/** So few take less time than starting a thread. */
const MAX_PAIRS_IN_PLACE = 500;

/** Gives what the threads would, and lets other work run between its slices. */
async function compareInPlace(pairs: Pairs): Promise<PairedComparison> {
  const plan = planComparison(pairs);
  const slices: Slice[] = [];
  for (let slice = 0; slice < SLICES; slice++) slices.push(await nextTurn(resampleSlice({ plan, slice })));
  return concludeComparison(plan, slices);
}

/** Threads start at the first large comparison, stop when idle, and never keep the process alive. */
export function createStatsPool({ threads = availableParallelism() }: { threads?: number } = {}): StatsPool {
  let started: Promise<Piscina> | undefined;
  let closed = false;

  async function run<Result>(name: keyof typeof MODULES, task: unknown): Promise<Result> {
    started ??= import('piscina').then(
      ({ Piscina }) => new Piscina({ minThreads: 0, maxThreads: Math.min(threads, SLICES), idleTimeout: 60_000 }),
    );
    const pool = await started;
    if (closed) throw new Error('The statistics pool is closed.');
    return pool.run(task, { filename: packagePath(`dist/stats/${MODULES[name]}.js`), name });
  }

  return {
    async comparePairs(pairs) {
      if (!started && !closed && pairs.baseline.length <= MAX_PAIRS_IN_PLACE) return compareInPlace(pairs);
      const plan = await run<Plan>('planComparison', pairs);
      const slices = Array.from({ length: SLICES }, (_, slice) => run<Slice>('resampleSlice', { plan, slice }));
      return concludeComparison(plan, await Promise.all(slices));
    },
    rateContenders: (tournament) => run('rateContenders', tournament),
    async close() {
      closed = true;
      await (await started)?.destroy();
    },
  };
}
