import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { packagePath } from '../../base/package.ts';
import { packageFolders } from '../packages.ts';

/** What the child process and its threads load from outside the bundle. test/plugin-host/isolation.test.ts checks that none is missing. */
export const RUNTIME_PACKAGES = ['jiti', 'piscina'];

/** The files that it takes to run plugins on threads. The rest of node_modules may hold other plugins. */
export function nodeRuntime(): string[] {
  // Some builds of Node keep their libraries beside them, outside the system's folders.
  const libraries = readFileSync('/proc/self/maps', 'utf8').match(/\/\S+\.so[.\d]*$/gm) ?? [];
  return [
    process.execPath,
    ...new Set(libraries.map(dirname)),
    packagePath('package.json'),
    packagePath('dist'),
    ...packageFolders(RUNTIME_PACKAGES, packagePath('.'), { trusted: true }),
  ];
}
