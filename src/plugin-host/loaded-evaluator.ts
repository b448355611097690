import { dirname } from 'node:path';
import { contentHash } from '../base/content-hash.ts';
import { messageOf } from '../base/errors.ts';
import { type FileDeclaration, hashFiles, listFiles } from './declared-files.ts';
import type { Description } from './protocol.ts';
import type { LoadedFile, PluginRunner } from './runner.ts';
import { screened } from './screened-runner.ts';
import type { Secrets } from './secrets.ts';
import type { RootedSource } from './sources.ts';
import type { PluginInfo, PluginProblem } from './types.ts';

/** An evaluator that is ready to run, under one source hash. */
export interface Plugin {
  info: PluginInfo;
  runner: PluginRunner;
  /** Its code and its declared files. */
  paths: string[];
}

export interface Origin {
  file: string;
  /** Undefined for a built-in. */
  source?: RootedSource;
  loaded: LoadedFile;
}

export interface Environment {
  secrets: Secrets;
  /** False in a process that leaves all scoring to workers. */
  scores: boolean;
}

type State = Plugin | PluginProblem;

export const isPlugin = (state: State): state is Plugin => 'runner' in state;

/**
 * One evaluator, with its code as it was loaded. The plugin reads its declared files from disk as it runs, so they
 * cannot be held fixed as its code is. When they change, it becomes a new `Plugin` with the hash of what is there now.
 */
export class LoadedEvaluator {
  readonly kind: string;
  readonly origin: Origin;
  readonly #description: Description;
  readonly #environment: Environment;
  readonly #files: FileDeclaration | undefined;
  #state: Promise<State>;
  #stamp: string | undefined;
  #lookedAt = -Infinity;
  #lookQueued = false;

  constructor(description: Description, origin: Origin, environment: Environment) {
    const { kind, secrets = [], files: patterns = [] } = description;
    const { file, source } = origin;
    this.kind = kind;
    this.origin = origin;
    this.#description = description;
    this.#environment = environment;
    const refusal = source && environment.secrets.problemFor(kind, secrets, source, environment.scores);
    const confinedTo = source?.isolated ? source.root : undefined;
    this.#files = patterns.length > 0 && !refusal ? { base: dirname(file), patterns, confinedTo } : undefined;
    if (this.#files) this.#state = this.#look(this.#files);
    else this.#state = Promise.resolve(refusal ? this.#problem(refusal) : this.#plugin(origin.loaded.hash, []));
  }

  /** The same object for as long as no declared file is touched. The look begins after this call, unless `maxAgeMs` allows an older one. */
  current(maxAgeMs = 0): Promise<State> {
    const files = this.#files;
    if (!files || this.#lookQueued || performance.now() - this.#lookedAt < maxAgeMs) return this.#state;
    this.#lookQueued = true;
    this.#state = this.#state.then((known) => {
      this.#lookQueued = false;
      return this.#look(files, known);
    });
    return this.#state;
  }

  async #look(files: FileDeclaration, known?: State): Promise<State> {
    this.#lookedAt = performance.now();
    try {
      const { paths, stamp } = await listFiles(files);
      if (known && stamp === this.#stamp) return known;
      const hash = contentHash([this.origin.loaded.hash, await hashFiles(files.base, paths)]);
      this.#stamp = stamp;
      return this.#plugin(hash, paths, stamp);
    } catch (error) {
      this.#stamp = undefined;
      return this.#problem(`The files that ${this.kind} declares cannot be used. ${messageOf(error)}`);
    }
  }

  #plugin(sourceHash: string, declared: string[], filesStamp?: string): Plugin {
    const { file, source, loaded } = this.origin;
    const { secrets } = this.#environment;
    const { secrets: names = [], files = [], ...described } = this.#description;
    const runner = loaded.runnerOf(this.#description, { secrets: secrets.valuesOf(names), filesStamp });
    const isolated = source?.isolated === true;
    const info: PluginInfo = {
      ...secrets.hideInJson({ ...described, secrets: names, files }),
      sourceHash,
      file,
      builtIn: !source,
      source: source?.source ?? null,
      isolated,
      network: !isolated || source.network === true,
    };
    const paths = [...loaded.codeFiles, ...declared];
    return { info, runner: source ? screened(runner, info, secrets) : runner, paths };
  }

  #problem(message: string): PluginProblem {
    return { file: this.origin.file, kind: this.kind, message };
  }
}
