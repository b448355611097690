// Finds installed packages on disk, so that a sandbox can show them and no others.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin, realPathOf } from './paths.ts';

const NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;
const MANIFEST_BYTES = 1_000_000;

/** Where Node would find the package from that folder. The path may be a link. */
export function installedAt(name: string, from: string): string | undefined {
  const path = join(from, 'node_modules', name);
  if (existsSync(path)) return path;
  return dirname(from) === from ? undefined : installedAt(name, dirname(from));
}

/** A manifest that cannot be read names nothing, and the import that needed it then fails with its own message. */
export function dependenciesOf(folder: string): string[] {
  try {
    const file = join(folder, 'package.json');
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MANIFEST_BYTES) return [];
    const { dependencies, optionalDependencies, peerDependencies } = JSON.parse(readFileSync(file, 'utf8'));
    return Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }).filter(
      // The host provides the contract.
      (name) => NAME.test(name) && name !== 'evalgraph',
    );
  } catch {
    return [];
  }
}

/**
 * The folders of these packages and of all that they depend on. The author of `root` controls the links in it and
 * the names, so a link that leads out of it is not followed, and neither is one to a folder that was not installed.
 */
export function packageFolders(names: string[], root: string, { trusted }: { trusted: boolean }): string[] {
  const found = new Set<string>();
  const visit = (name: string, from: string): void => {
    const path = installedAt(name, from);
    const real = path && realPathOf(path);
    if (!path || !real || found.has(path)) return;
    const allowed = isWithin(root, path) ? isWithin(root, real) : real.includes('/node_modules/');
    if (!trusted && !allowed) return;
    found.add(path);
    for (const dependency of dependenciesOf(real)) visit(dependency, real);
  };
  for (const name of names) visit(name, root);
  return [...found];
}
