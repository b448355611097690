import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { inspect } from 'node:util';
import type { Json } from '../../base/json.ts';
import type { Question } from '../../models/judging/sample-questions.ts';
import { shortened, timedOut } from '../limits.ts';
import type { Resumption } from '../protocol.ts';
import { PluginMistake } from './mistake.ts';
import type { Asker } from './questions.ts';

/** Follows an item into its timers and promises, so that an error thrown there is charged to it. */
const current = new AsyncLocalStorage<Attempt>();

/** Processes one item. The item and the answer are both JSON text. */
export type Work = (item: string, attempt: Attempt) => string | Promise<string>;

export function faultOf(error: unknown): string {
  try {
    if (error instanceof PluginMistake) return error.message;
    return `threw ${error instanceof Error ? `${error.name}: ${error.message}` : inspect(error, { depth: 1 })}`;
  } catch {
    return 'threw a value that cannot be shown.';
  }
}

/** Items that wait for a model, by ticket. */
const waiting = new Map<string, Attempt>();

/** One item's time in a thread. Its clock runs only during its turns: a turn ends when it answers or asks a model. */
export class Attempt implements Asker {
  readonly #timeoutMs: number;
  #turnStartedAt = 0;
  #durationMs = 0;
  #json: string | undefined;
  #fault: string | undefined;
  #reported = false;
  #controller: AbortController | undefined;
  #wake: (() => void) | undefined;
  #ids = 0;
  #unsent: Question[] = [];
  #onReply: Map<number, (reply: Json) => void> | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** Finds an item that waits for a model, and removes it from the waiting items. */
  static takeWaiting(ticket: string): Attempt | undefined {
    const attempt = waiting.get(ticket);
    waiting.delete(ticket);
    return attempt;
  }

  /** The signal is created on demand, because that takes longer than most evaluators do. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get characters(): number {
    return this.#json?.length ?? 0;
  }

  get #ended(): boolean {
    return this.#json !== undefined || this.#fault !== undefined;
  }

  get #asking(): boolean {
    return this.#unsent.some(({ type }) => type !== 'accept');
  }

  /** Returns a promise only if the work is asynchronous. The watchdog ends work that ignores its signal. */
  run(work: Work, item: string): Promise<void> | undefined {
    this.#turnStartedAt = performance.now();
    try {
      const json = current.run(this, work, item, this);
      if (typeof json !== 'string') {
        const succeed = (text: string): void => {
          this.#json = text;
          this.#wake?.();
        };
        json.then(succeed, (error) => this.fail(faultOf(error)));
        return this.#finishTurn();
      }
      this.#json = json;
    } catch (error) {
      this.fail(faultOf(error));
    }
    this.#stopClock();
    return undefined;
  }

  async resume({ replies, giveUp }: Omit<Resumption, 'ticket'>): Promise<void> {
    this.#turnStartedAt = performance.now();
    for (const [id, reply] of replies) this.#onReply?.get(id)?.(reply);
    if (giveUp) {
      await nextTurn();
      this.fail('was given up.');
      current.run(this, () => this.#controller?.abort());
    }
    return this.#finishTurn();
  }

  /** Fires the signal and lets the evaluator clean up. Whatever it returns after that is ignored. */
  cancel(): void {
    this.#fault ??= 'was cancelled.';
    this.#controller ??= new AbortController();
    current.run(this, () => this.#controller?.abort());
  }

  nextId(): number {
    return this.#ids++;
  }

  tell(question: Question): void {
    this.#unsent.push(question);
  }

  ask(question: Question): Promise<Json> {
    this.tell(question);
    this.#wake?.();
    return new Promise((resolve) => {
      this.#onReply ??= new Map();
      this.#onReply.set(question.id, resolve);
    });
  }

  /** Records the first fault, which overrides any verdict. Returns false if the answer was already sent. */
  fail(fault: string): boolean {
    this.#fault ??= shortened(fault);
    this.#wake?.();
    return !this.#reported;
  }

  /** The JSON of a `Step`. */
  report(lane: number): string {
    if (!this.#ended) {
      const ticket = randomUUID();
      waiting.set(ticket, this);
      return JSON.stringify({ ticket, lane, questions: this.#unsent.splice(0) });
    }
    this.#reported = true;
    const durationMs = Math.round(this.#durationMs * 1000) / 1000;
    const questions = this.#ids > 0 ? this.#unsent.filter(({ type }) => type === 'accept') : undefined;
    if (this.#fault !== undefined) return JSON.stringify({ fault: this.#fault, durationMs, questions });
    return `{"value":${this.#json},"durationMs":${durationMs}${questions ? `,"questions":${JSON.stringify(questions)}` : ''}}`;
  }

  async #finishTurn(): Promise<void> {
    const expire = (): void => {
      this.#fault ??= timedOut(this.#timeoutMs);
      this.#controller ??= new AbortController();
      this.#controller.abort(new DOMException(`The evaluator ${timedOut(this.#timeoutMs)}`, 'TimeoutError'));
    };
    if (!this.#ended && !this.#asking) {
      const leftMs = this.#timeoutMs - this.#durationMs - (performance.now() - this.#turnStartedAt);
      const timer = setTimeout(() => current.run(this, expire), Math.max(1, Math.ceil(leftMs)));
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      clearTimeout(timer);
    }
    // Waiting one tick lets questions that are asked together be sent together.
    if (!this.#ended) await nextTurn();
    this.#stopClock();
  }

  #stopClock(): void {
    this.#durationMs += performance.now() - this.#turnStartedAt;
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
