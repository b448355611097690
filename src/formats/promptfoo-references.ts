// A promptfoo config may keep its tests and values in other files. The server cannot see those, so clients put them in.
import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, extname, isAbsolute, join, relative, resolve } from 'node:path';
import { badInput, ExpectedError, orRefusal, Problems } from '../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { quoted } from '../base/words.ts';
import { formatOf, isTabular } from './format.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { openFile, readText, readYamlFile, throwFileError } from './local-file.ts';

const PREFIX = 'file://';
const DATA = /\.(json|ya?ml)$/i;
/** Scripts would have to be run, and media is not text. References to them stay, and the import warns of them. */
const NOT_TEXT = /\.([cm]?[jt]s|py|rb)(:[\w.]+)?$|\.(pdf|png|jpe?g|gif|webp|bmp|svg|mp[34]|wav|ogg|webm|mov)$|\*/i;
const MAX_FILES = 10_000;

const isWithin = (folder: string, path: string): boolean => {
  const route = relative(folder, path);
  return !route.startsWith('..') && !isAbsolute(route);
};

class References {
  readonly #config: string;
  #filesRead = 0;

  constructor(config: string) {
    this.#config = config;
  }

  get any(): boolean {
    return this.#filesRead > 0;
  }

  /** What a config names is sent to the server, so it may name nothing outside the project. */
  async #locate(reference: string): Promise<string> {
    if (++this.#filesRead > MAX_FILES) throw badInput(`${this.#config}: it refers to over ${MAX_FILES} files.`);
    const folder = dirname(this.#config);
    const named = join(isAbsolute(reference) ? '' : folder, reference);
    const path = await realpath(named).catch(throwFileError(`${this.#config}: ${named}`));
    if (isWithin(await realpath(folder), path) || isWithin(await realpath('.'), path)) return path;
    throw badInput(
      `${this.#config}: ${quoted(reference)} is outside its folder and the working folder. Move it into one.`,
    );
  }

  /** A `*` may stand in the file's name. */
  async #matching(reference: string): Promise<string[]> {
    const parts = basename(reference).split('*');
    if (parts.length === 1) return [reference];
    const pattern = new RegExp(`^${parts.map((part) => part.replace(/\W/g, '\\$&')).join('.*')}$`);
    const names = (await readdir(await this.#locate(dirname(reference)))).filter((name) => pattern.test(name));
    if (names.length === 0) throw badInput(`${this.#config}: no file matches ${quoted(reference)}.`);
    return names.sort().map((name) => join(dirname(reference), name));
  }

  async #data(reference: string): Promise<Json> {
    return (await readYamlFile(await this.#locate(reference.replace(PREFIX, '')), reference)).value;
  }

  async #value(value: Json, asData: boolean): Promise<Json> {
    if (Array.isArray(value)) return Promise.all(value.map((entry) => this.#value(entry, asData)));
    if (typeof value !== 'string' || !value.startsWith(PREFIX) || NOT_TEXT.test(value)) return value;
    if (asData && DATA.test(value)) return this.#data(value);
    return (await readText(await this.#locate(value.slice(PREFIX.length)))).trim();
  }

  async #assertion(entry: Json): Promise<Json> {
    if (!isObject(entry)) return entry;
    const { value, assert } = entry;
    return {
      ...entry,
      ...(value !== undefined && { value: await this.#value(value, true) }),
      ...(Array.isArray(assert) && { assert: await Promise.all(assert.map((inner) => this.#assertion(inner))) }),
    };
  }

  async #testsIn(reference: string): Promise<Json[]> {
    const file = await openFile(await this.#locate(reference));
    const format = formatOf(file.name);
    if (format === 'YAML' || format === 'JSON') return [await this.#data(reference)].flat();
    const { readRecords } = await import('./read/records.ts');
    const problems = new Problems();
    const context = { fileName: reference, isKnown: (name: string) => name.startsWith('__'), problems, warn: () => {} };
    const tests: Json[] = [];
    for await (const records of readRecords(file, {}, context)) {
      for (const { columns, values } of records) {
        const fields = Object.fromEntries(columns.map(({ name }, at) => [name, values[at] ?? '']));
        tests.push(format && isTabular(format) ? { vars: fields } : fields);
      }
    }
    problems.throwIfAny();
    return tests;
  }

  async test(given: Json): Promise<Json> {
    const test = typeof given === 'string' && DATA.test(given) ? await this.#data(given) : given;
    if (!isObject(test)) return test;
    const result = (await this.#assertion(test)) as JsonObject;
    const vars = typeof test.vars === 'string' && DATA.test(test.vars) ? await this.#data(test.vars) : test.vars;
    if (!isObject(vars)) return result;
    const entries = Object.entries(vars).map(async ([name, value]) => [name, await this.#value(value, false)]);
    return { ...result, vars: Object.fromEntries(await Promise.all(entries)) };
  }

  /** A list of tests or scenarios. An entry that is no local file of data stays, for the import to refuse. */
  async list(given: Json): Promise<Json[]> {
    const all: Json[] = [];
    for (const entry of [given].flat()) {
      const reference = typeof entry === 'string' ? entry.replace(PREFIX, '') : '';
      if (!formatOf(reference) || reference.includes('://')) all.push(await this.test(entry));
      else {
        for (const path of await this.#matching(reference))
          for (const test of await this.#testsIn(path)) all.push(await this.test(test));
      }
    }
    return all;
  }

  async config(config: JsonObject): Promise<JsonObject> {
    // The providers may hold keys, and the server needs only to know that this is a config.
    const { providers: _, targets: __, env: ___, ...result } = config;
    result.defaultTest = await this.test(config.defaultTest ?? {});
    for (const key of ['tests', 'scenarios']) if (config[key] != null) result[key] = await this.list(config[key]);
    for (const scenario of [result.scenarios].flat().filter(isObject))
      for (const key of ['tests', 'config']) if (scenario[key] != null) scenario[key] = await this.list(scenario[key]);
    return result;
  }
}

/** Opens a file of test cases. A promptfoo file that refers to others becomes one file that holds them all. */
export async function openItemsFile(path: string): Promise<File> {
  const file = await openFile(path);
  if (!DATA.test(extname(path)) || file.size > MAX_FILE_BYTES.YAML) return file;
  const text = await file.text();
  const mayRefer =
    /\b(vars|assert|defaultTest|providers)"?:/.test(text) && /file:\/\/|\.(csv|json|ya?ml|xlsx)/.test(text);
  // The server says what is wrong with a file that does not parse.
  const document = mayRefer && (await orRefusal(() => readYamlFile(resolve(path))));
  if (!document || document instanceof ExpectedError) return file;

  const { value } = document;
  const references = new References(path);
  let whole: Json = null;
  if (Array.isArray(value) && value.some((test) => isObject(test) && 'vars' in test && !('input' in test)))
    whole = await references.list(value);
  else if (isObject(value) && ['providers', 'prompts', 'defaultTest'].some((key) => key in value))
    whole = await references.config(value);
  return references.any ? new File([JSON.stringify(whole)], `${file.name} with its files.json`) : file;
}
