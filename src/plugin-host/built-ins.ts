// The built-in plugins as the build compiled and described them. Their hashes are still those of their source files.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { contentHash } from '../base/content-hash.ts';
import { packagePath } from '../base/package.ts';
import { isFile } from './discover.ts';
import type { CompiledModule, Described, Description } from './protocol.ts';

/** It holds no absolute path, since the package is installed somewhere else than it was built. */
interface Packed {
  /** By each file's name within plugins/. */
  files: Record<string, { textHash: string; code: string; packages: string[] }>;
  plugins: { hash: string; modules: Pick<CompiledModule, 'file' | 'async' | 'local'>[]; evaluators: Description[] }[];
}

const FOLDER = packagePath('plugins');
/** The compiler writes out `import.meta.url`, so packed code holds a mark in place of the folder's URL. */
const FOLDER_URL = pathToFileURL(FOLDER).href;
const FOLDER_MARK = '<URL of plugins>';
const nameOf = (path: string): string => relative(FOLDER, path).replaceAll('\\', '/');
const textHashOf = (path: string): string => contentHash(readFileSync(path, 'utf8').replaceAll('\r\n', '\n'));

export function packBuiltIns(described: Described[]): string {
  const packed: Packed = { files: {}, plugins: [] };
  for (const plugin of described) {
    if ('problem' in plugin) throw new Error(`A built-in plugin does not load. ${plugin.problem}`);
    const modules = plugin.source.modules.map(({ file, async, local, code, packages }) => {
      if (!async) throw new Error(`${file} is loaded with require. A built-in plugin must import its files.`);
      const portable = code.replaceAll(FOLDER_URL, FOLDER_MARK);
      if (portable.includes(JSON.stringify(FOLDER).slice(0, -1)))
        throw new Error(`${file} names its own path. A built-in plugin must find it from import.meta.url.`);
      packed.files[nameOf(file)] = { textHash: textHashOf(file), code: portable, packages: Object.keys(packages) };
      return { file: nameOf(file), async, local };
    });
    packed.plugins.push({ hash: plugin.source.hash, modules, evaluators: plugin.evaluators });
  }
  return JSON.stringify(packed);
}

/** Undefined if a file has changed since the build, so that what runs is always what the files say. */
export function readBuiltIns(paths: string[]): Described[] | undefined {
  const { files, plugins }: Packed = JSON.parse(readFileSync(packagePath('dist/built-in-plugins.json'), 'utf8'));
  if (paths.map(nameOf).join() !== plugins.map(({ modules }) => modules[0]?.file).join()) return undefined;
  const compiled = new Map<string, Pick<CompiledModule, 'file' | 'code' | 'packages'>>();
  for (const [name, { textHash, code, packages }] of Object.entries(files)) {
    const file = join(FOLDER, name);
    if (!isFile(file) || textHashOf(file) !== textHash) return undefined;
    const urls = packages.map((specifier) => [specifier, pathToFileURL(createRequire(file).resolve(specifier)).href]);
    compiled.set(name, { file, code: code.split(FOLDER_MARK).join(FOLDER_URL), packages: Object.fromEntries(urls) });
  }
  return plugins.map(({ hash, modules, evaluators }) => ({
    source: { hash, modules: modules.map((module) => ({ ...module, ...compiled.get(module.file) }) as CompiledModule) },
    evaluators,
  }));
}
