import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { PassThrough, type Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, type JsonObject } from '../../base/json.ts';
import { guardTree, killTree, OWN_TREE } from '../../base/process-tree.ts';
import type { Launch } from '../launch.ts';
import { CANCEL_GRACE_MS, GRACE_MS } from '../limits.ts';
import { signalOf } from '../sandbox/signals.ts';
import { LINE_CHARACTERS, REPLIES_CHARACTERS } from './limits.ts';

const OUTPUT_KEPT = 1_000;

export interface Reply {
  fields: JsonObject;
  /** The time since the request, or since the reply before this one. */
  waitedMs: number;
}

export interface Exchange {
  /** For the first of the ids, in their order. There is one for each unless the process has ended. */
  replies: Reply[];
  /** Why it ended, in words that continue "The evaluator …". */
  fault?: string;
  /** The time since the last reply. */
  waitedMs: number;
}

export interface LineProgram {
  launch: Launch;
  sandboxed?: boolean;
  /** The fault of a command that cannot be started, with what to do about it. */
  whenMissing: string;
  /** Is given each stream of what the process prints that is no reply. */
  follow(stream: Readable): void;
}

/** A program that reads requests and writes replies, each a line of JSON. It is given one request at a time. */
export class LineProcess {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #otherLines = new PassThrough();
  readonly #gone: Promise<void>;
  #listener: { take(fields: JsonObject, characters: number): boolean; end(): void } | undefined;
  #fault: string | undefined;
  #lastId = 0;
  #lastOutput = '';

  constructor(program: LineProgram) {
    const { command, args, env, cwd } = program.launch;
    const child = spawn(command, args, { env, cwd, ...OWN_TREE });
    this.#child = child;
    guardTree(child);
    // Writing fails only when the process is dying, which its exit event reports.
    child.stdin.on('error', () => {});
    for (const stream of [child.stderr, this.#otherLines]) {
      program.follow(stream);
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.#lastOutput = (this.#lastOutput + text).slice(-OUTPUT_KEPT);
      });
    }
    this.#readLines();
    this.#gone = new Promise<unknown>((resolve) => {
      child.on('error', () => {
        this.#fault ??= program.whenMissing;
        resolve(undefined);
      });
      child.on('exit', (code, signal) => {
        this.kill(exitFault(code, signal ?? (program.sandboxed ? signalOf(code) : undefined)));
        // A program that the plugin detached can hold the pipes open for ever.
        void sleep(GRACE_MS, undefined, { ref: false }).then(() => setImmediate(resolve));
      });
      // Replies that were written before a crash still count, so the end is reported only once they are read.
      child.on('close', resolve);
    }).then(() => {
      for (const stream of [child.stdin, child.stdout, child.stderr, this.#otherLines]) stream.destroy();
      this.#listener?.end();
    });
  }

  get alive(): boolean {
    return this.#fault === undefined;
  }

  /** The end of what it has printed. It may be about any sample, so it is shown only when the start fails. */
  get lastOutput(): string {
    return this.#lastOutput.trim();
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** Sends a request that has no reply. */
  tell(line: string): void {
    if (this.alive) this.#child.stdin.write(`${line}\n`);
  }

  /** Sends a request and waits for a reply with each id. The process is ended when the next takes too long. */
  exchange(line: string, ids: number[], deadline?: { ms: number; fault: string }): Promise<Exchange> {
    const due = new Set(ids);
    const arrived = new Map<number, Reply>();
    let since = performance.now();
    let held = 0;
    return new Promise((resolve) => {
      const overdue = (): void => {
        const before = due.size;
        // This process may be the one that was held up, so replies that wait in the pipe are read first.
        setImmediate(() => deadline && due.size === before && this.kill(deadline.fault));
      };
      const timer = deadline && setTimeout(overdue, deadline.ms + GRACE_MS);
      const end = (): void => {
        clearTimeout(timer);
        this.#listener = undefined;
        const missing = ids.findIndex((id) => due.has(id));
        const replies = (missing < 0 ? ids : ids.slice(0, missing)).flatMap((id) => arrived.get(id) ?? []);
        resolve({ replies, fault: missing < 0 ? undefined : this.#fault, waitedMs: performance.now() - since });
      };
      const take = (fields: JsonObject, characters: number): boolean => {
        if (typeof fields.id !== 'number' || !due.has(fields.id)) return false;
        held += characters;
        if (held > REPLIES_CHARACTERS) {
          this.kill(`wrote more than ${REPLIES_CHARACTERS} characters in reply to one request.`);
          return true;
        }
        due.delete(fields.id);
        const now = performance.now();
        arrived.set(fields.id, { fields, waitedMs: now - since });
        since = now;
        if (due.size === 0) end();
        else timer?.refresh();
        return true;
      };
      this.#listener = { take, end };
      if (this.alive) this.tell(line);
      else end();
    });
  }

  /** Ends the process with all that it started. The first fault is the one that is reported. */
  kill(fault: string): void {
    if (!this.alive) return;
    this.#fault = fault;
    const running = this.#child.exitCode === null && this.#child.signalCode === null;
    killTree(this.#child);
    // A reply that arrives from now on is late, and counting it would pass the blame to the next sample.
    if (running) this.#listener?.end();
  }

  close(): Promise<void> {
    this.kill('was stopped.');
    return this.#gone;
  }

  /** Closes its input and lets it end by itself for a moment, so that it can write out the files that it has open. */
  async finish(): Promise<void> {
    this.#child.stdin.end();
    await Promise.race([this.#gone, sleep(CANCEL_GRACE_MS, undefined, { ref: false })]);
    await this.close();
  }

  #readLines(): void {
    let unfinished = '';
    this.#child.stdout.setEncoding('utf8').on('data', (text: string) => {
      const [first = '', ...rest] = text.split('\n');
      unfinished += first;
      for (const part of rest) {
        this.#readLine(unfinished);
        unfinished = part;
      }
      if (unfinished.length <= LINE_CHARACTERS) return;
      unfinished = '';
      this.kill(`wrote a line of more than ${LINE_CHARACTERS} characters.`);
    });
  }

  #readLine(line: string): void {
    const fields = objectIn(line);
    if (fields && this.#listener?.take(fields, line.length)) return;
    if (this.alive && line.trim()) this.#otherLines.write(`${line}\n`);
  }
}

function objectIn(line: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isObject(value) ? (value as JsonObject) : undefined;
  } catch {
    return undefined;
  }
}

function exitFault(code: number | null, signal: string | undefined): string {
  const hint = signal === 'SIGKILL' ? ', which usually means that the machine ran out of memory' : '';
  return signal ? `crashed its process (${signal})${hint}.` : `ended its process (exit code ${code}).`;
}
