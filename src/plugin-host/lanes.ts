import { RecentUse } from '../base/recent-use.ts';
import type { Job } from './job.ts';
import { HELD_UP_MS, SPARE_THREADS } from './limits.ts';

/**
 * A place for one thread, which is replaced when it dies. Only regular lanes have a thread from the start.
 * A running sample cannot be paused, so spare lanes serve those who would otherwise wait for its end.
 * The reserved lane is a spare that never scores. The quarantine lane has a process to itself, where items
 * that may have caused a crash are tried one at a time.
 */
export interface Lane {
  id: number;
  kind: 'regular' | 'reserved' | 'spare' | 'quarantine';
  batch?: { owner: string; startedAt: number };
}

/** Decides which job each lane takes next. */
export class Lanes {
  readonly all: Lane[];
  readonly #use = new RecentUse();

  constructor(threads: number) {
    const kinds: Lane['kind'][] = [
      ...Array(threads).fill('regular'),
      'reserved',
      ...Array(SPARE_THREADS).fill('spare'),
      'quarantine',
    ];
    this.all = kinds.map((kind, id) => ({ id, kind }));
  }

  /** Of the jobs that may run in the lane, the first whose owner has recently used the least thread time. */
  choose(lane: Lane, jobs: Iterable<Job>): Job | undefined {
    const heldUp = this.all.every((other) => other.kind !== 'regular' || heldForMs(other) > HELD_UP_MS);
    let chosen: Job | undefined;
    let least = Infinity;
    for (const job of jobs) {
      if (job.owner === chosen?.owner || !this.#mayRun(job, lane, heldUp)) continue;
      const { running, average } = this.#use.of(job.owner);
      if (running + average >= least) continue;
      chosen = job;
      least = running + average;
    }
    return chosen;
  }

  /** Marks the lane as busy until the returned function is called. */
  occupy(lane: Lane, { owner }: Job): () => void {
    const release = this.#use.hold(owner);
    lane.batch = { owner, startedAt: performance.now() };
    return () => {
      release();
      lane.batch = undefined;
    };
  }

  #mayRun(job: Job, { id, kind }: Lane, heldUp: boolean): boolean {
    if (kind === 'quarantine' && job.hasSuspects) return true;
    if (!job.hasWaiting) return false;
    if (job.parked) return job.parked.lane === id;
    if (kind === 'regular') return true;
    if (kind === 'quarantine' || (kind === 'reserved' && job.scores)) return false;
    return heldUp && this.#use.of(job.owner).running === 0;
  }
}

export const heldForMs = ({ batch }: Lane): number => (batch ? performance.now() - batch.startedAt : 0);
