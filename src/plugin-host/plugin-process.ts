import { type ChildProcess, spawn } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../base/package.ts';
import { killTree, OWN_TREE } from '../base/process-tree.ts';
import { CHANNEL_FD, readMessages, sendWithItems } from './channel.ts';
import { launch, type Sandbox } from './launch.ts';
import {
  GRACE_MS,
  ISOLATED_GRACE_MS,
  ISOLATED_MESSAGE_MB,
  LOAD_TIMEOUT_MS,
  PROCESS_MB_PER_THREAD,
  timedOut,
} from './limits.ts';
import type { PluginOutput } from './output.ts';
import type { Batch, BatchEnd, ToChild, ToParent } from './protocol.ts';
import { checkEnd } from './sandbox/batch-ends.ts';
import { nodeRuntime } from './sandbox/node-runtime.ts';
import { signalOf } from './sandbox/signals.ts';
import type { BatchProcess } from './scheduler.ts';

interface Running {
  batch: Batch;
  lane: number;
  finish(end: BatchEnd): void;
}

/** The parent's side of one child process. When the child dies, every batch in it ends with a `Death`. */
export class PluginProcess implements BatchProcess {
  readonly #child: ChildProcess;
  readonly #channel: Duplex;
  readonly #sandboxed: boolean;
  readonly #running = new Map<number, Running>();
  readonly #gone: Promise<unknown>;
  #nextId = 0;
  #ready = false;
  #alive = true;
  #knownFault: string | undefined;

  /** The regular threads set the limit on memory. Threads beyond `atStart` start when they are first needed. */
  constructor(threads: { regular: number; atStart: number }, output: PluginOutput, sandbox?: Sandbox) {
    const program = {
      command: process.execPath,
      args: [packagePath('dist/plugin-host/child.js'), String(threads.regular), String(threads.atStart)],
      runtime: sandbox && nodeRuntime(),
    };
    const { command, args, env, cwd } = launch(program, sandbox);
    const child = spawn(command, args, {
      env,
      cwd,
      ...OWN_TREE,
      stdio: ['ignore', 'pipe', 'pipe', 'overlapped'],
    });
    this.#child = child;
    this.#sandboxed = sandbox !== undefined;
    this.#channel = child.stdio[CHANNEL_FD] as Duplex;
    output.follow(child.stdout, 'info', sandbox);
    output.follow(child.stderr, 'warn', sandbox);
    const maxBytes = sandbox ? ISOLATED_MESSAGE_MB * 2 ** 20 : Infinity;
    readMessages<ToParent>(this.#channel, (message) => this.#receive(message), maxBytes);
    this.#channel.on('error', (error) => {
      // An error of the pipe itself means that the child is dying, which its exit event reports.
      if ('syscall' in error || !this.#alive) return;
      const tooLarge = `sent a message of more than ${ISOLATED_MESSAGE_MB} MB.`;
      this.#end(error instanceof RangeError ? tooLarge : 'sent a message that breaks the protocol.');
    });
    child.on('error', (error) => this.#died(error.message));
    child.on('exit', (code, signal) => this.#died(signal ?? (sandbox && signalOf(code)) ?? `exit code ${code}`));
    this.#gone = new Promise((resolve) => {
      child.on('close', resolve).on('error', resolve);
      // A program that a plugin detached can hold the pipes open for ever.
      child.on('exit', () => sleep(GRACE_MS, undefined, { ref: false }).then(resolve));
    });
  }

  get alive(): boolean {
    return this.#alive;
  }

  run(batch: Batch, lane: number): { end: Promise<BatchEnd>; cancel(): void } {
    const id = this.#nextId++;
    const end = new Promise<BatchEnd>((finish) => this.#running.set(id, { batch, lane, finish }));
    // The watchdog is in the child, where an isolated plugin could stop it.
    const endAfter = (ms: number): void => {
      if (!this.#sandboxed || !this.#running.has(id)) return;
      const timer = setTimeout(() => this.#end(timedOut(batch.timeoutMs)), ms + ISOLATED_GRACE_MS);
      void end.then(() => clearTimeout(timer));
    };
    endAfter(2 * LOAD_TIMEOUT_MS + batch.timeoutMs);
    const { items, ...rest } = batch;
    this.#send({ type: 'run', id, lane, batch: rest }, items);
    const cancel = (): void => {
      this.#send({ type: 'cancel', id });
      endAfter(0);
    };
    return { end, cancel };
  }

  async close(): Promise<void> {
    if (this.#alive) killTree(this.#child);
    await this.#gone;
    for (const stream of this.#child.stdio) stream?.destroy();
  }

  #send(message: ToChild, items?: string[]): void {
    if (this.#channel.writable) sendWithItems(this.#channel, message, items);
  }

  #receive(message: ToParent): void {
    if (message.type === 'ready' && !this.#ready) this.#ready = true;
    else if (message.type === 'outOfMemory') {
      this.#end(`ran out of memory: plugins are limited to ${PROCESS_MB_PER_THREAD} MB for each thread.`);
    } else {
      const running = message.type === 'end' && this.#running.get(message.id);
      if (!running) throw new Error('The message answers nothing.');
      running.finish(this.#sandboxed ? checkEnd(message.end, running.batch, running.lane) : message.end);
      this.#running.delete(message.id);
    }
  }

  #end(fault: string): void {
    this.#knownFault ??= fault;
    this.#died('SIGKILL');
  }

  #died(how: string): void {
    if (!this.#alive) return;
    this.#alive = false;
    killTree(this.#child);
    const hint = how === 'SIGABRT' || how === 'SIGTRAP' ? ', which usually means that it ran out of memory' : '';
    const fault = this.#knownFault ?? `crashed its process (${how})${hint}.`;
    // A sandbox that cannot start is its own source's problem, and must not fail the host.
    const started = this.#ready || this.#sandboxed;
    for (const { finish } of this.#running.values()) finish({ type: 'death', fault, durationMs: 0, started });
    this.#running.clear();
  }
}
