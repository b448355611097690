// The functions of a Python file that an arena names as targets or hooks.
import type { Json, JsonObject } from '../../base/json.ts';
import type { LineProcess, LineProgram } from './line-process.ts';
import { pythonMissing, pythonProgram } from './python.ts';
import { start } from './start.ts';

export type Role = 'target' | 'pre_request' | 'post_process' | 'on_result';

/** Each call has a process to itself, so a crash or a hang costs only that call. Processes are kept for later calls. */
export class PythonFunctions {
  readonly #program: LineProgram;
  readonly #request: JsonObject;
  readonly #all = new Set<LineProcess>();
  readonly #idle: LineProcess[] = [];
  #closed = false;

  /** These are the caller's own application, as those in TypeScript are, so they get its whole environment. */
  constructor(file: string, cwd: string) {
    const { command, args } = pythonProgram();
    this.#program = {
      launch: { command, args, cwd, env: process.env as Record<string, string> },
      whenMissing: pythonMissing(),
      follow: (stream) => stream.on('data', (text: string) => process.stderr.write(text)),
    };
    this.#request = { file, functions: true };
  }

  /** Gives the names of the file's functions. Rejects with why it did not load. */
  async load(): Promise<Json[]> {
    const { child, reply } = await this.#start();
    this.#idle.push(child);
    this.#request.modules = reply.modules as Json;
    return reply.functions as Json[];
  }

  /** The duration leaves out the start of a process. Rejects with the function's fault. */
  async call(
    role: Role,
    name: string,
    args: unknown[],
    signal?: AbortSignal,
  ): Promise<{ value: Json; durationMs: number }> {
    let child = this.#idle.pop();
    while (child && !child.alive) child = this.#idle.pop();
    const running = child ?? (await this.#start()).child;
    const stop = (): void => running.kill('was stopped.');
    signal?.addEventListener('abort', stop);
    try {
      signal?.throwIfAborted();
      const id = running.nextId();
      const { replies, fault } = await running.exchange(JSON.stringify({ type: 'call', id, role, name, args }), [id]);
      const { error = fault, value = null, durationMs } = replies[0]?.fields ?? {};
      if (error !== undefined) throw new Error(`${name}() ${error}`);
      return { value, durationMs: Number(durationMs) };
    } finally {
      signal?.removeEventListener('abort', stop);
      if (running.alive) this.#idle.push(running);
      else this.#all.delete(running);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#all].map((child) => child.finish()));
  }

  async #start(): Promise<{ child: LineProcess; reply: JsonObject }> {
    if (this.#closed) throw new Error('The arena has ended.');
    const { child, loaded } = start(this.#program, this.#request);
    this.#all.add(child);
    const outcome = await loaded;
    if ('fault' in outcome) throw new Error(`It ${outcome.fault}`);
    return { child, reply: outcome.reply };
  }
}
