import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { badInput } from '../base/errors.ts';

const EXTENSIONS = ['.ts', '.mts', '.js', '.mjs', '.cjs'];
const PASSED_OVER = /^[_.]|\.test\.|\.d\.[cm]?ts$|^node_modules$/;

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** The entry file of each plugin in a folder, by name. */
export function findPluginFiles(folder: string): string[] {
  if (!isFolder(folder)) {
    const cause = existsSync(folder) ? 'is a file. Name the folder that holds it' : 'does not exist. Check its path';
    throw badInput(`The plugin folder ${resolve(folder)} ${cause} in --plugins or EVALGRAPH_PLUGINS.`);
  }
  const root = realpathSync(folder);
  return readdirSync(root)
    .filter((name) => !PASSED_OVER.test(name))
    .sort()
    .flatMap((name) => {
      const path = join(root, name);
      if (isFolder(path)) return EXTENSIONS.map((extension) => join(path, `index${extension}`)).find(existsSync) ?? [];
      return EXTENSIONS.includes(extname(name)) ? path : [];
    });
}
