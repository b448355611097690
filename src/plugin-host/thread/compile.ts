import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { extname, isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { createJiti, Jiti } from 'jiti';
import { messageOf } from '../../base/errors.ts';
import { contentHash } from '../../base/json.ts';
import { packagePath } from '../../base/package.ts';
import { type CompiledModule, linkKey, type Source } from '../protocol.ts';
import { importsIn, syntaxErrorIn } from './jiti-output.ts';
import { PluginMistake } from './mistake.ts';
import { CONTRACT } from './modules.ts';

const COMPILED = /\.([cm]?[jt]s|json)$/;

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

/** Reads a plugin's file and the local files it imports, once, and hashes exactly the text that it compiled. */
export function compilePlugin(entry: string): Source {
  const modules: CompiledModule[] = [];
  const texts: string[] = [];

  function add(file: string, async: boolean): number {
    const known = modules.findIndex((module) => module.file === file && module.async === async);
    if (known >= 0) return known;
    const text = readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
    const module: CompiledModule = { file, async, code: compileOnce(file, text, async), local: {}, packages: {} };
    const index = modules.push(module) - 1;
    texts.push(text);

    for (const { specifier, async: imported } of importsIn(module.code)) {
      if (specifier === CONTRACT || isBuiltin(specifier)) continue;
      // One that does not resolve may be in a comment or a `try`: it fails only if it runs.
      const url = compiler()
        .esmResolve(specifier, { parentURL: pathToFileURL(file), try: true })
        ?.toString();
      if (!url?.startsWith('file:')) continue;
      if ((/^[.#]/.test(specifier) || isAbsolute(specifier)) && COMPILED.test(url)) {
        module.local[linkKey(specifier, imported)] = add(fileURLToPath(url), imported);
      } else module.packages[specifier] = url;
    }
    return index;
  }

  add(entry, true);
  return { hash: contentHash(texts), modules };
}

/** The latest text of each file, with its code. Plugins share files, and an installation may have no cache on disk. */
const compiled = new Map<string, { text: string; code: string }>();

function compileOnce(file: string, text: string, async: boolean): string {
  const key = linkKey(file, async);
  const known = compiled.get(key);
  if (known?.text === text) return known.code;
  const code = compileFile(file, text, async);
  compiled.set(key, { text, code });
  return code;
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
  return code;
}
