import { type ChildProcess, fork } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../base/log.ts';
import { packagePath } from '../base/package.ts';
import { killTree } from './kill-tree.ts';
import { GRACE_MS, PROCESS_MB_PER_THREAD } from './limits.ts';
import type { Batch, BatchEnd, ToChild, ToParent } from './protocol.ts';

const INHERITED = /^(PATH|HOME|USERPROFILE|SYSTEMROOT|TMPDIR|TEMP|TMP|TZ|LANG|LC_ALL|NODE_ENV|NODE_EXTRA_CA_CERTS)$/i;

/** The parent's side of one child process. When the child dies, every batch in it ends with a `Death`. */
export class PluginProcess {
  readonly #child: ChildProcess;
  readonly #running = new Map<number, (end: BatchEnd) => void>();
  readonly #gone: Promise<unknown>;
  #nextId = 0;
  #ready = false;
  #alive = true;
  #knownFault: string | undefined;

  /** The regular threads set the limit on memory. Threads beyond `atStart` start when they are first needed. */
  constructor(threads: { regular: number; atStart: number }, log: Logger) {
    const child = fork(packagePath('dist/plugin-host/child.js'), [String(threads.regular), String(threads.atStart)], {
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      execArgv: [],
      // Its own process group keeps it from the terminal's Ctrl-C.
      detached: process.platform !== 'win32',
      serialization: 'advanced',
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    this.#child = child;
    child.stdout?.setEncoding('utf8').on('data', (text) => log.info({ source: 'plugin' }, text.trimEnd()));
    child.stderr?.setEncoding('utf8').on('data', (text) => log.warn({ source: 'plugin' }, text.trimEnd()));
    child.on('message', (message: ToParent) => this.#receive(message));
    child.on('error', (error) => this.#died(error.message));
    child.on('exit', (code, signal) => this.#died(signal ?? `exit code ${code}`));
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
    const end = new Promise<BatchEnd>((resolve) => this.#running.set(id, resolve));
    this.#send({ type: 'run', id, lane, batch });
    return { end, cancel: () => this.#send({ type: 'cancel', id }) };
  }

  async close(): Promise<void> {
    if (this.#alive && this.#child.pid) killTree(this.#child.pid);
    await this.#gone;
    this.#child.stdout?.destroy();
    this.#child.stderr?.destroy();
  }

  #send(message: ToChild): void {
    // Sending fails only when the child is dying, which its exit event reports.
    if (this.#child.connected) this.#child.send(message, () => {});
  }

  #receive(message: ToParent): void {
    if (message.type === 'ready') this.#ready = true;
    else if (message.type === 'outOfMemory') {
      this.#knownFault = `ran out of memory: plugins are limited to ${PROCESS_MB_PER_THREAD} MB for each thread.`;
    } else {
      this.#running.get(message.id)?.(message.end);
      this.#running.delete(message.id);
    }
  }

  #died(how: string): void {
    if (!this.#alive) return;
    this.#alive = false;
    if (this.#child.pid) killTree(this.#child.pid);
    const hint = how === 'SIGABRT' || how === 'SIGTRAP' ? ', which usually means that it ran out of memory' : '';
    const fault = this.#knownFault ?? `crashed its process (${how})${hint}.`;
    for (const end of this.#running.values()) end({ type: 'death', fault, durationMs: 0, started: this.#ready });
    this.#running.clear();
  }
}
