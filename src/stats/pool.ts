import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { packagePath } from '../base/package.ts';
import { concludeComparison, type PairedComparison, type Pairs, type Plan, SLICES, type Slice } from './paired.ts';

export type { Interval } from './interval.ts';
export type { PairedComparison, Pairs };

export interface StatsPool {
  comparePairs(pairs: Pairs): Promise<PairedComparison>;
  /** Stops the threads. Comparisons under way are rejected. */
  close(): Promise<void>;
}

/** Threads start at the first comparison, stop when idle, and never keep the process alive. */
export function createStatsPool({ threads = availableParallelism() }: { threads?: number } = {}): StatsPool {
  const filename = packagePath('dist/stats/paired.js');
  let started: Promise<Piscina> | undefined;
  let closed = false;

  async function run<Result>(name: 'planComparison' | 'resampleSlice', task: unknown): Promise<Result> {
    started ??= import('piscina').then(
      ({ Piscina }) => new Piscina({ minThreads: 0, maxThreads: Math.min(threads, SLICES), idleTimeout: 60_000 }),
    );
    const pool = await started;
    if (closed) throw new Error('The statistics pool is closed.');
    return pool.run(task, { filename, name });
  }

  return {
    async comparePairs(pairs) {
      const plan = await run<Plan>('planComparison', pairs);
      const slices = Array.from({ length: SLICES }, (_, slice) => run<Slice>('resampleSlice', { plan, slice }));
      return concludeComparison(plan, await Promise.all(slices));
    },
    async close() {
      closed = true;
      await (await started)?.destroy();
    },
  };
}
