import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { extname, isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { createJiti, Jiti } from 'jiti';
import { contentHash } from '../../base/content-hash.ts';
import { messageOf } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import { type CompiledModule, linkKey, type Source } from '../protocol.ts';
import { importsIn, syntaxErrorIn } from './jiti-output.ts';
import { PluginMistake } from './mistake.ts';
import { CONTRACT } from './modules.ts';

const COMPILED = /\.([cm]?[jt]s|json)$/;

/** jiti ends code from its cache with this, and new code without. */
const CACHE_STAMP = / \/\* v\d+-\w+ \*\/\n$/;

let jiti: Jiti | undefined;

// Loaded on first use, since a thread that only scores never compiles; and by `require`, which takes half the time.
function compiler(): Jiti {
  if (!jiti) {
    const library: { createJiti: typeof createJiti } = createRequire(import.meta.url)('jiti');
    // The default cache can be in the shared temporary folder, where another user could plant code.
    jiti = library.createJiti(import.meta.url, { fsCache: packagePath('node_modules/.cache/jiti') });
  }
  return jiti;
}

interface CompiledFile {
  text: string;
  code: string;
  /** The local files that it imports, by `linkKey`. */
  imports: { key: string; file: string; async: boolean }[];
  packages: CompiledModule['packages'];
}

/** The files that have been read for some plugins, so that each is compiled once however many of them import it. */
export type CompiledFiles = Map<string, CompiledFile>;

/** Reads a plugin's file and the local files it imports, once, and hashes exactly the text that it compiled. */
export function compilePlugin(entry: string, files: CompiledFiles): Source {
  const modules: CompiledModule[] = [];
  const texts: string[] = [];

  function add(file: string, async: boolean): number {
    const known = modules.findIndex((module) => module.file === file && module.async === async);
    if (known >= 0) return known;
    const compiled = files.get(linkKey(file, async)) ?? readFile(file, async);
    files.set(linkKey(file, async), compiled);
    const module: CompiledModule = { file, async, code: compiled.code, local: {}, packages: compiled.packages };
    const index = modules.push(module) - 1;
    texts.push(compiled.text);
    for (const imported of compiled.imports) module.local[imported.key] = add(imported.file, imported.async);
    return index;
  }

  add(entry, true);
  return { hash: contentHash(texts), modules };
}

function readFile(file: string, async: boolean): CompiledFile {
  const text = readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
  const compiled: CompiledFile = { text, code: compileFile(file, text, async), imports: [], packages: {} };
  for (const { specifier, async: imported } of importsIn(compiled.code)) {
    if (specifier === CONTRACT || isBuiltin(specifier)) continue;
    // One that does not resolve may be in a comment or a `try`: it fails only if it runs.
    const url = compiler()
      .esmResolve(specifier, { parentURL: pathToFileURL(file), try: true })
      ?.toString();
    if (!url?.startsWith('file:')) continue;
    if ((/^[.#]/.test(specifier) || isAbsolute(specifier)) && COMPILED.test(url)) {
      compiled.imports.push({ key: linkKey(specifier, imported), file: fileURLToPath(url), async: imported });
    } else compiled.packages[specifier] = url;
  }
  return compiled;
}

function compileFile(file: string, text: string, async: boolean): string {
  if (extname(file) === '.json') {
    try {
      return `module.exports = JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(text)))});`;
    } catch (error) {
      throw new PluginMistake(`${file} is not valid JSON: ${messageOf(error)}`);
    }
  }
  const code = compiler().transform({
    filename: file,
    source: text,
    ts: file.endsWith('ts'),
    async,
    retainLines: true,
  });
  const error = syntaxErrorIn(code);
  if (error) throw new PluginMistake(`Syntax error in ${file}, line ${error.line}: ${error.message.trim()}`);
  return code.replace(CACHE_STAMP, '');
}
