import { GUARDS_KEPT, STALL_PAUSE_MS, STALL_WINDOW, STALLS_AT_MOST, STALLS_IF_MOST, timedOut } from './limits.ts';
import type { Step } from './protocol.ts';
import type { PluginInfo } from './types.ts';

/** Stops a run whose samples keep stalling, that is, timing out or crashing their thread. */
export class StallGuard {
  readonly #plugin: Pick<PluginInfo, 'kind' | 'timeoutMs'>;
  readonly #controller = new AbortController();
  /** The latest samples, oldest first: the item's key for one that stalled, and null for any other. */
  readonly #window: (string | null)[] = [];
  #stoppedAt: number | undefined;

  constructor(plugin: Pick<PluginInfo, 'kind' | 'timeoutMs'>) {
    this.#plugin = plugin;
  }

  /** Fires when the run must stop. Its reason is the text for the user. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get expired(): boolean {
    return this.#stoppedAt !== undefined && performance.now() - this.#stoppedAt > STALL_PAUSE_MS;
  }

  /** The step's fault, if it timed out or crashed. A thrown error does not count, because it delays no other work. */
  stallOf(step: Step): string | undefined {
    if (!('fault' in step)) return undefined;
    return step.threadEnded || step.fault === timedOut(this.#plugin.timeoutMs) ? step.fault : undefined;
  }

  record(itemKey: string, step: Step): void {
    const fault = this.stallOf(step);
    if (this.#window.push(fault ? itemKey : null) > STALL_WINDOW) this.#window.shift();
    if (!fault || this.signal.aborted) return;
    const stalls = this.#window.filter((key) => key !== null);
    // Count items and not trials, so that one slow item with many trials cannot stop the run.
    const items = new Set(stalls).size;
    if (items < (stalls.length > this.#window.length / 2 ? STALLS_IF_MOST : STALLS_AT_MOST)) return;
    const remedy = fault.startsWith('did not finish')
      ? "Look in its config or code for what hangs, such as a pattern that backtracks, or raise the plugin's timeoutMs"
      : 'Fix the plugin, or give it smaller samples';
    this.#stoppedAt = performance.now();
    this.#controller.abort(
      `Stopped early: ${this.#plugin.kind} timed out or crashed on ${stalls.length} of its last ${this.#window.length} samples. The latest time, it ${fault} ${remedy}, then score again.`,
    );
  }
}

/** Keeps each run's guard from one call to the next. */
export class StallGuards {
  /** Least recently used first. */
  readonly #byRun = new Map<string, StallGuard>();

  /** Without a key, the guard covers one call. */
  of(runKey: string | undefined, plugin: PluginInfo): StallGuard {
    if (runKey === undefined) return new StallGuard(plugin);
    const key = `${runKey} ${plugin.kind} ${plugin.sourceHash}`;
    const known = this.#byRun.get(key);
    const guard = known && !known.expired ? known : new StallGuard(plugin);
    this.#byRun.delete(key);
    this.#byRun.set(key, guard);
    const [oldest] = this.#byRun.keys();
    if (oldest !== undefined && this.#byRun.size > GUARDS_KEPT) this.#byRun.delete(oldest);
    return guard;
  }
}
