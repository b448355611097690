// Loads one plugin that is a program, whatever its language.
import type { Readable } from 'node:stream';
import { ExpectedError, messageOf } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Launch } from '../launch.ts';
import { shortened } from '../limits.ts';
import type { PluginOutput } from '../output.ts';
import type { Loaded, PluginFile } from '../runner.ts';
import { runnerOn } from '../scheduled-runner.ts';
import { Scheduler } from '../scheduler.ts';
import { PluginMistake } from '../thread/mistake.ts';
import { declarationsIn } from './declarations.ts';
import type { LineProcess } from './line-process.ts';
import { manifest } from './manifest.ts';
import { Pool } from './pool.ts';
import { python } from './python.ts';
import { start } from './start.ts';

/** All that differs between a Python file and a program that a manifest names. */
export interface Language {
  launch: Launch;
  whenMissing: string;
  /** The fields of the first request to load. */
  request: JsonObject;
  /** Takes the reply to that request. */
  codeOf(reply: JsonObject): {
    hash: string;
    files: string[];
    /** The fields with which a later process loads the very same code. Throws a `PluginMistake` if it cannot. */
    requestAgain(): JsonObject;
  };
}

export class ExternalPlugin {
  readonly file: PluginFile;
  readonly #threads: number;
  readonly #output: PluginOutput;
  #first: LineProcess | undefined;
  #pool: Pool | undefined;
  #scheduler: Scheduler | undefined;
  #closed = false;

  constructor(file: PluginFile, threads: number, output: PluginOutput) {
    this.file = file;
    this.#threads = threads;
    this.#output = output;
  }

  async load(): Promise<Loaded> {
    try {
      return await this.#load();
    } catch (error) {
      await this.close();
      if (error instanceof PluginMistake || error instanceof ExpectedError) return { problem: error.message };
      // Whatever is wrong with this plugin's command, its files or its reply, the others must load.
      return { problem: `While loading, the plugin failed (${shortened(messageOf(error))}).` };
    }
  }

  retire(): void {
    this.#pool?.retire();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#first?.close(), this.#scheduler?.close()]);
  }

  async #load(): Promise<Loaded> {
    const { path, sandbox } = this.file;
    const language = path.endsWith('.py') ? await python(this.file) : manifest(this.file);
    const program = {
      ...language,
      sandboxed: sandbox !== undefined,
      follow: (stream: Readable) => this.#output.follow(stream, 'warn', sandbox),
    };
    this.#checkOpen();
    const { child, loaded } = start(program, language.request);
    this.#first = child;
    const outcome = await loaded;
    if ('fault' in outcome) throw new PluginMistake(`While loading, the plugin ${shortened(outcome.fault)}`);
    const declarations = await declarationsIn(outcome.reply.evaluators);
    const code = language.codeOf(outcome.reply);
    this.#checkOpen();

    const pool = new Pool(declarations, child, () => start(program, code.requestAgain()));
    const scheduler = new Scheduler(Math.min(this.#threads, pool.mostProcesses), () => pool);
    this.#pool = pool;
    this.#scheduler = scheduler;
    // Raised whenever declared files change. A process from an earlier generation may hold what they said before.
    let generation = 0;
    return {
      hash: code.hash,
      codeFiles: code.files,
      evaluators: declarations.map(({ description }) => description),
      runnerOf(evaluator, { secrets, filesStamp }) {
        if (filesStamp) generation++;
        const given = { secrets, generation: () => (filesStamp ? generation : undefined) };
        return runnerOn(scheduler, { hash: code.hash, modules: [] }, evaluator, given);
      },
    };
  }

  #checkOpen(): void {
    if (this.#closed) throw new PluginMistake('The plugin host is closed.');
  }
}
