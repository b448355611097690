import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, extname, join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { createJiti } from 'jiti';
import { badInput } from '../base/errors.ts';

const EXTENSIONS = ['.ts', '.mts', '.js', '.mjs', '.cjs'];
const IGNORED = /^[_.]|\.test\.|\.d\.[cm]?ts$|^node_modules$/;
/** A Python plugin, but not pytest's file for it, and the manifest of a program in any language. */
const PROGRAMS = [
  { name: /^(?!test_).*_evaluator\.py$/, content: /^[ \t\ufeff]*(from evalgraph[\w.]* import|import evalgraph)\b/m },
  { name: /\.plugin\.json$/, content: /"command"\s*:/ },
];

export const isScript = (path: string): boolean => EXTENSIONS.includes(extname(path));
export const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
export const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** A name is not enough, since a plugin in TypeScript may keep its own Python script or its settings beside it. */
function isProgram(path: string): boolean {
  const program = PROGRAMS.find(({ name }) => name.test(basename(path)));
  if (!program || !isFile(path)) return false;
  try {
    return program.content.test(readFileSync(path, 'utf8'));
  } catch {
    // Its loader says why it cannot be read.
    return true;
  }
}

/** Resolved from the working folder, as `import` would. Node itself can do that only for the module that asks. */
function entryOfPackage(name: string): string | undefined {
  if (!/^(@[\w.-]+\/)?\w[\w./-]*$/.test(name) || existsSync(name)) return undefined;
  const jiti: { createJiti: typeof createJiti } = createRequire(import.meta.url)('jiti');
  const url = jiti.createJiti(pathToFileURL(resolve('_')).href, { fsCache: false }).esmResolve(name, { try: true });
  return url?.startsWith('file:') ? fileURLToPath(url) : undefined;
}

/** The entry file of each plugin in a folder, by name, or else that of the installed package so named. */
export function findPluginFiles(folder: string): string[] {
  if (!isFolder(folder)) {
    const entry = entryOfPackage(folder);
    if (entry) return [entry];
    const cause = existsSync(folder)
      ? 'is a file. Name the folder that holds it'
      : 'does not exist, and no such package is installed. Check its path';
    throw badInput(`The plugin folder ${resolve(folder)} ${cause} in --plugins or EVALGRAPH_PLUGINS.`);
  }
  const root = realpathSync(folder);
  return readdirSync(root)
    .filter((name) => !IGNORED.test(name))
    .sort()
    .flatMap((name) => {
      const path = join(root, name);
      if (isFolder(path)) return EXTENSIONS.map((extension) => join(path, `index${extension}`)).find(existsSync) ?? [];
      return isScript(name) || isProgram(path) ? path : [];
    });
}
