import { AsyncLocalStorage } from 'node:async_hooks';
import { inspect } from 'node:util';
import { FAULT_CHARACTERS, timedOut } from '../limits.ts';
import { PluginMistake } from './mistake.ts';

/** Follows an item into its timers and promises, so that an error thrown there is charged to it. */
const current = new AsyncLocalStorage<Attempt>();

/** Gives JSON text. */
export type Work = (item: string, attempt: Attempt) => string | Promise<string>;

export function faultOf(error: unknown): string {
  try {
    if (error instanceof PluginMistake) return error.message;
    return `threw ${error instanceof Error ? `${error.name}: ${error.message}` : inspect(error, { depth: 1 })}`;
  } catch {
    return 'threw a value that cannot be shown.';
  }
}

/** One item's turn in a thread. */
export class Attempt {
  readonly #timeoutMs: number;
  readonly #startedAt = performance.now();
  #durationMs = 0;
  #json = 'null';
  #fault: string | undefined;
  #reported = false;
  #controller: AbortController | undefined;
  #wake: (() => void) | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** Made on demand: it costs more than most evaluators do. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get characters(): number {
    return this.#json.length;
  }

  /** Gives a promise only when the work does. One that outlasts its signal is ended by the watchdog. */
  run(work: Work, item: string): Promise<void> | undefined {
    try {
      const json = current.run(this, work, item, this);
      if (typeof json !== 'string') return this.#wait(json);
      this.#json = json;
    } catch (error) {
      this.fail(faultOf(error));
    }
    this.#stopClock();
    return undefined;
  }

  /** The first fault stands, even over a verdict. False when the answer has left and it is too late. */
  fail(fault: string): boolean {
    this.#fault ??= fault.length > FAULT_CHARACTERS ? `${fault.slice(0, FAULT_CHARACTERS)}…` : fault;
    this.#wake?.();
    return !this.#reported;
  }

  /** The JSON of an `Answer`. */
  report(): string {
    this.#reported = true;
    const durationMs = Math.round(this.#durationMs * 1000) / 1000;
    if (this.#fault !== undefined) return JSON.stringify({ fault: this.#fault, durationMs });
    return `{"value":${this.#json},"durationMs":${durationMs}}`;
  }

  async #wait(pending: Promise<string>): Promise<void> {
    const expire = (): void => {
      this.#fault ??= timedOut(this.#timeoutMs);
      this.#controller ??= new AbortController();
      this.#controller.abort(new DOMException(`The evaluator ${timedOut(this.#timeoutMs)}`, 'TimeoutError'));
    };
    const leftMs = Math.max(1, Math.ceil(this.#timeoutMs - (performance.now() - this.#startedAt)));
    const timer = setTimeout(() => current.run(this, expire), leftMs);
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      const succeed = (json: string): void => {
        this.#json = json;
        resolve();
      };
      pending.then(succeed, (error) => this.fail(faultOf(error)));
    });
    clearTimeout(timer);
    this.#stopClock();
  }

  #stopClock(): void {
    this.#durationMs = performance.now() - this.#startedAt;
    if (this.#durationMs > this.#timeoutMs) this.fail(timedOut(this.#timeoutMs));
  }
}

/** Keeps the thread alive through stray errors and `process.exit`, and charges each to the item that caused it. */
export function catchStrayFaults(): void {
  const charge = (error: unknown): void => {
    if (!current.getStore()?.fail(faultOf(error))) console.error('A plugin failed after it had answered:', error);
  };
  process.on('uncaughtException', charge);
  process.on('unhandledRejection', charge);
  process.exit = (code) => {
    const mistake = new PluginMistake(`called process.exit(${code ?? ''}).`);
    current.getStore()?.fail(mistake.message);
    throw mistake;
  };
}
