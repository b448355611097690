// Loads and runs TypeScript and JavaScript plugins, on the threads of a child process.
import { readBuiltIns } from './built-ins.ts';
import { isScript } from './discover.ts';
import type { Sandbox } from './launch.ts';
import { BUILT_IN_LOAD_TIMEOUT_MS, LOAD_TIMEOUT_MS } from './limits.ts';
import type { PluginOutput } from './output.ts';
import { PluginProcess } from './plugin-process.ts';
import type { Answer, Described, Description, Source, Task } from './protocol.ts';
import { HostClosed, type Loaded, type PluginFile, type PluginLoader } from './runner.ts';
import { runnerOn } from './scheduled-runner.ts';
import { Scheduler } from './scheduler.ts';

type Problem = { problem: string };

export class ThreadLoader implements PluginLoader {
  readonly #threads: number;
  readonly #output: PluginOutput;
  readonly #shared: Scheduler;
  readonly #isolated = new Map<Sandbox, Scheduler>();
  readonly #open = new Set<Scheduler>();
  /** Raised whenever declared files change. A thread from an earlier generation may hold what they said before. */
  #generation = 0;
  #closed = false;

  constructor(threads: number, output: PluginOutput) {
    this.#threads = threads;
    this.#output = output;
    this.#shared = this.#start(threads);
  }

  handles(path: string): boolean {
    return isScript(path);
  }

  /**
   * The build has loaded the built-ins. If they were edited since, one thread loads them together, because they share
   * most of their files. Any other plugin may hang or crash.
   */
  async loadBuiltIn(paths: string[]): Promise<Loaded[]> {
    const all =
      readBuiltIns(paths) ??
      (await this.#ask<Described[]>(this.#shared, { type: 'describe' }, paths, BUILT_IN_LOAD_TIMEOUT_MS));
    return 'problem' in all ? paths.map(() => all) : all.map((described) => this.#loadedOf(this.#shared, described));
  }

  async load(files: PluginFile[]): Promise<Loaded[]> {
    const compilers = new Map<Sandbox, Scheduler>();
    const loadOne = async ({ path, sandbox }: PluginFile): Promise<Loaded> => {
      if (!sandbox) {
        const all = await this.#ask<[Described]>(this.#shared, { type: 'describe' }, [path], LOAD_TIMEOUT_MS);
        return 'problem' in all ? all : this.#loadedOf(this.#shared, all[0]);
      }
      const compiler = compilers.get(sandbox) ?? this.#start(1, sandbox);
      compilers.set(sandbox, compiler);
      return this.#loadIsolated(path, sandbox, compiler);
    };
    try {
      return await Promise.all(files.map(loadOne));
    } finally {
      await Promise.all([...compilers.values()].map((compiler) => this.#stop(compiler)));
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#open].map((scheduler) => this.#stop(scheduler)));
  }

  /**
   * The compiler is in the sandbox, so an import can reach no file outside it. It is also a process of its own, which
   * runs none of the plugin's code, so the hash and the paths that it gives can be trusted.
   */
  async #loadIsolated(path: string, sandbox: Sandbox, compiler: Scheduler): Promise<Loaded> {
    const scheduler = this.#isolated.get(sandbox) ?? this.#start(this.#threads, sandbox);
    this.#isolated.set(sandbox, scheduler);
    const source = await this.#ask<Source | Problem>(compiler, { type: 'compile' }, path, LOAD_TIMEOUT_MS);
    if ('problem' in source) return source;
    // Whatever this is, the host checks it before it reads further than its two keys.
    const said: { evaluators: Description[] } | Problem = Object(
      await this.#ask(scheduler, { type: 'inspect', source }, null, LOAD_TIMEOUT_MS),
    );
    return 'problem' in said ? said : this.#loadedOf(scheduler, { source, evaluators: said.evaluators });
  }

  #start(regular: number, sandbox?: Sandbox): Scheduler {
    if (this.#closed) throw new HostClosed();
    const scheduler = new Scheduler(
      regular,
      (atStart) =>
        new PluginProcess({ regular, atStart: sandbox ? Math.min(atStart, 1) : atStart }, this.#output, sandbox),
    );
    this.#open.add(scheduler);
    return scheduler;
  }

  async #stop(scheduler: Scheduler): Promise<void> {
    await scheduler.close();
    this.#open.delete(scheduler);
  }

  #loadedOf(scheduler: Scheduler, described: Described): Loaded {
    if ('problem' in described) return described;
    const { source, evaluators } = described;
    return {
      hash: source.hash,
      codeFiles: source.modules.map(({ file }) => file),
      evaluators,
      runnerOf: (evaluator, { secrets, filesStamp }) => {
        if (filesStamp) this.#generation++;
        const generation = (): number | undefined => (filesStamp ? this.#generation : undefined);
        return runnerOn(scheduler, source, evaluator, { secrets, generation });
      },
    };
  }

  /** Does one step of loading. */
  async #ask<Value>(scheduler: Scheduler, task: Task, item: unknown, timeoutMs: number): Promise<Value | Problem> {
    const work = { task, items: [JSON.stringify(item)], timeoutMs, generation: this.#generation };
    const answer = (await scheduler.answers<Value>(work, { owner: 'loading' }))[0] as Answer<Value>;
    if (!('fault' in answer)) return answer.value;
    return { problem: `While loading, the plugin ${typeof answer.fault === 'string' ? answer.fault : 'failed.'}` };
  }
}
