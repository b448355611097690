// Finds and loads the code that an arena's config names, in TypeScript, JavaScript or Python.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { createJiti } from 'jiti';
import PQueue from 'p-queue';
import { badInput, messageOf } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Path } from '../../base/shape.ts';
import { isFile } from '../../plugin-host/discover.ts';
import { PythonFunctions, type Role } from '../../plugin-host/external/python-functions.ts';
import { isolatedSourceOf, type PluginSource, rootSources } from '../../plugin-host/sources.ts';
import { withDeadline } from '../../runner/attempt.ts';
import type { ArenaConfig } from './config.ts';

export type UserFunction = (...args: unknown[]) => unknown;

const jiti = createJiti(import.meta.url, { fsCache: false });

/** Loads the functions that a config names. Close it when the arena ends, since Python's run in other processes. */
export class UserCode {
  readonly config: ArenaConfig;
  readonly #sources: PluginSource[];
  readonly #python = new Map<string, { functions: PythonFunctions; names: Promise<Json[]> }>();
  /** Python's hooks run one at a time, so those of one file stay in one process and share its variables. */
  readonly #hookCalls = new PQueue({ concurrency: 1 });

  /** `sources` are the entries under "plugins:" in evalgraph.yaml. */
  constructor(config: ArenaConfig, sources: PluginSource[] = []) {
    this.config = config;
    this.#sources = sources;
  }

  /** `file:function`, or a file whose default export is the function. */
  async load(path: Path, reference: string, role: Role): Promise<UserFunction> {
    const { folder, placeOf } = this.config;
    const [, named = reference, name = 'default'] = /^(.+):(\w+)$/.exec(reference) ?? [];
    const asModule = `${named.replaceAll('.', '/')}.py`;
    const file = [named, asModule].find((candidate) => isFile(resolve(folder, candidate))) ?? named;
    const refuse = (cause: string): never => {
      throw badInput(`${placeOf(path)}: ${cause}`);
    };
    const notLoaded = (error: unknown): never => refuse(`${file} did not load: ${messageOf(error)}`);
    if (!existsSync(resolve(folder, file))) refuse(`there is no file ${file}.`);
    const isolated = isolatedSourceOf(resolve(folder, file), rootSources([], this.#sources).all);
    if (isolated)
      refuse(`${file} is in the isolated source ${isolated.root}, and targets and hooks run in no sandbox.`);
    if (!file.endsWith('.py')) {
      const module = await jiti.import<Record<string, unknown>>(resolve(folder, file)).catch(notLoaded);
      if (typeof module[name] !== 'function') refuse(`${file} exports no function ${name}.`);
      return module[name] as UserFunction;
    }
    if (named === reference) refuse(`name the function too, as in ${file}:answer.`);
    const { functions, names } = this.#pythonFile(resolve(folder, file), role);
    if (!(await names.catch(notLoaded)).includes(name)) refuse(`${file} has no function ${name}.`);
    return role === 'target' ? pythonTarget(functions, name) : this.#pythonHook(functions, role, name);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#python.values()].map(({ functions }) => functions.close()));
  }

  #pythonFile(file: string, role: Role): { functions: PythonFunctions; names: Promise<Json[]> } {
    const key = `${role === 'target' ? 'targets' : 'hooks'} ${file}`;
    const known = this.#python.get(key);
    if (known) return known;
    const functions = new PythonFunctions(file, resolve(this.config.folder));
    const opened = { functions, names: functions.load() };
    this.#python.set(key, opened);
    return opened;
  }

  #pythonHook(functions: PythonFunctions, role: Role, name: string): UserFunction {
    const timeoutMs = this.config.run.timeout_s * 1000;
    return (...args) =>
      this.#hookCalls.add(async () => {
        const { value } = await withDeadline((signal) => functions.call(role, name, args, signal()), timeoutMs);
        return value;
      });
  }
}

/** The latency is the function's own, since the first calls also wait for a process to start. */
const pythonTarget =
  (functions: PythonFunctions, name: string): UserFunction =>
  async (prompt, given) => {
    const { signal, ...details } = given as { signal: AbortSignal };
    const { value, durationMs } = await functions.call('target', name, [prompt, details], signal);
    const answer: JsonObject = isObject(value) && 'output' in value ? value : { output: value };
    return { ...answer, latency_ms: answer.latency_ms ?? durationMs };
  };
