import PQueue from 'p-queue';
import { CANCEL_GRACE_MS } from '../limits.ts';
import type { Batch, BatchEnd } from '../protocol.ts';
import type { BatchProcess } from '../scheduler.ts';
import { PluginMistake } from '../thread/mistake.ts';
import type { Declaration } from './declarations.ts';
import { IDLE_MS, RETIRED_IDLE_MS } from './limits.ts';
import type { LineProcess } from './line-process.ts';
import type { Starting } from './start.ts';
import { deathStep, LOST, Worker } from './worker.ts';

/** A place for one process. Lanes share a place only when the plugin limits its processes. */
interface Place {
  queue: PQueue;
  worker?: Worker;
  /** The latest `generation` of its batches. A later one needs a new process. */
  generation: number;
  idleTimer?: NodeJS.Timeout;
}

/**
 * The processes of one version of one plugin, which stand where a scheduler's threads would. Each starts when its lane
 * first has work. A process always knows which item it ended on, so the pool itself never dies.
 */
export class Pool implements BatchProcess {
  readonly alive = true;
  readonly mostProcesses: number;
  readonly #declarations: Declaration[];
  readonly #start: () => Starting;
  readonly #places = new Map<number, Place>();
  #idleMs = IDLE_MS;
  #closed = false;

  /** `first` is the process that described the plugin. */
  constructor(declarations: Declaration[], first: LineProcess, start: () => Starting) {
    this.#declarations = declarations;
    this.#start = start;
    this.mostProcesses = Math.min(...declarations.map(({ processes }) => processes ?? Infinity));
    const place = this.#placeOf(0);
    place.worker = new Worker(first);
    this.#endWhenIdle(place);
  }

  run(batch: Batch, lane: number): { end: Promise<BatchEnd>; cancel(): void } {
    const place = this.#placeOf(lane);
    const cancellation = new AbortController();
    const { signal } = cancellation;
    const end = place.queue.add(async (): Promise<BatchEnd> => {
      let grace: NodeJS.Timeout | undefined;
      const stop = (): void => {
        grace = setTimeout(() => place.worker?.child.kill('was cancelled.'), CANCEL_GRACE_MS);
      };
      signal.addEventListener('abort', stop);
      try {
        return { type: 'answers', answers: `[${await this.#steps(place, batch, lane, signal)}]` };
      } finally {
        signal.removeEventListener('abort', stop);
        clearTimeout(grace);
        this.#endWhenIdle(place);
      }
    });
    return { end, cancel: () => cancellation.abort() };
  }

  /** Call it when a later version has been loaded. */
  retire(): void {
    this.#idleMs = RETIRED_IDLE_MS;
    for (const place of this.#places.values()) this.#endWhenIdle(place);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const { idleTimer } of this.#places.values()) clearTimeout(idleTimer);
    await Promise.all([...this.#places.values()].map(({ worker }) => worker?.child.close()));
  }

  async #steps(place: Place, batch: Batch, lane: number, signal: AbortSignal): Promise<string[]> {
    const { task, items, timeoutMs, generation = 0 } = batch;
    const [item = ''] = items;
    if (task.type === 'resume') return [(await place.worker?.resume(JSON.parse(item), lane)) ?? LOST];
    const declaration = this.#declarations.find(({ description }) => 'kind' in task && description.kind === task.kind);
    if (!declaration) throw new Error(`A program was given a task that is not its own: ${task.type}.`);
    if (generation > place.generation) {
      place.generation = generation;
      await place.worker?.child.close();
    }
    let steps: string[] = [];
    while (steps.length === 0 && !signal.aborted && !this.#closed) {
      const worker = await this.#workerAt(place);
      if (typeof worker === 'string') return [deathStep(worker)];
      if (task.type !== 'evaluate') return [await worker.configure(declaration, JSON.parse(item), timeoutMs)];
      const scoring = { declaration, config: task.config, secrets: task.secrets ?? {} };
      steps = await worker.evaluate(scoring, batch, lane, signal);
    }
    return steps;
  }

  /** The place's worker, or why none can be started. */
  async #workerAt(place: Place): Promise<Worker | string> {
    if (place.worker?.child.alive) return place.worker;
    try {
      const { child, loaded } = this.#start();
      const worker = new Worker(child);
      place.worker = worker;
      const outcome = await loaded;
      return 'fault' in outcome ? `did not load again: it ${outcome.fault}` : worker;
    } catch (error) {
      if (error instanceof PluginMistake) return error.message;
      throw error;
    }
  }

  #placeOf(lane: number): Place {
    const index = lane % this.mostProcesses;
    const place = this.#places.get(index) ?? { queue: new PQueue({ concurrency: 1 }), generation: 0 };
    this.#places.set(index, place);
    return place;
  }

  #endWhenIdle(place: Place): void {
    clearTimeout(place.idleTimer);
    if (this.#closed) return;
    place.idleTimer = setTimeout(() => {
      if (place.queue.pending === 0 && !place.worker?.hasWaiting) void place.worker?.child.close();
    }, this.#idleMs).unref();
  }
}
