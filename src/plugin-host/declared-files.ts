// The files that an evaluator declares: which they are, what they hold, and whether they have been touched.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { contentHash } from '../base/content-hash.ts';
import { badInput } from '../base/errors.ts';
import { quoted } from '../base/words.ts';
import { isFolder } from './discover.ts';
import { DECLARED_FILES, DECLARED_GB, LOAD_TIMEOUT_MS } from './limits.ts';
import { isWithin } from './paths.ts';

export interface FileDeclaration {
  /** The folder of the plugin's file. */
  base: string;
  patterns: string[];
  /** For an isolated plugin, the folder that its files must be in. */
  confinedTo?: string;
}

export interface FileList {
  paths: string[];
  /** Differs after any write, even one that restores the earlier content. */
  stamp: string;
}

/** Matching takes time that grows as a power of these counts, and it runs in the server's own thread. */
function isSimple(glob: string): boolean {
  const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  const fewStars = glob.split('/').every((name) => count(name, /\*+/g) <= 2);
  return fewStars && count(glob, /\*\*/g) <= 2 && count(glob, /\{/g) <= 2 && !/[()|+\\]|^!/.test(glob);
}

async function matchesOf(pattern: string, { base, confinedTo }: FileDeclaration): Promise<string[]> {
  const literal = resolve(base, pattern);
  if (confinedTo && (isAbsolute(pattern) || !isWithin(confinedTo, literal))) throw outside(pattern);
  const named = existsSync(literal);
  if (named && confinedTo && !isWithin(confinedTo, await realpath(literal))) throw outside(pattern);
  if (named && !isFolder(literal)) return [literal];
  if (!named && !isSimple(pattern))
    throw badInput(
      `${quoted(pattern)} is no file, and too intricate for a glob. Use ?, [ab], two {a,b}, two ** and two * in each name.`,
    );
  const { glob } = await import('tinyglobby');
  const signal = AbortSignal.timeout(LOAD_TIMEOUT_MS);
  const options = { absolute: true, extglob: false, signal, cwd: named ? literal : base };
  // Python writes its caches beside its code, and they differ between machines.
  const paths = (await glob(named ? '**' : pattern, options)).filter((path) => !path.includes('/__pycache__/'));
  if (signal.aborted) throw badInput(`Listing ${quoted(pattern)} took more than ${LOAD_TIMEOUT_MS} ms.`);
  if (paths.length === 0) throw badInput(`${quoted(pattern)} matches no file. Paths start from ${base}.`);
  if (paths.length > DECLARED_FILES) throw tooMany();
  for (const path of confinedTo ? paths : [])
    if (confinedTo && !isWithin(confinedTo, await realpath(path))) throw outside(pattern);
  return paths.map((path) => resolve(path));
}

const outside = (pattern: string): Error =>
  badInput(
    `${quoted(pattern)} leads out of the plugin's source, and an isolated plugin may declare only its own files.`,
  );
const tooMany = (): Error => badInput(`There are more than ${DECLARED_FILES} of them.`);

/** Throws an error that says what is wrong with the declaration. */
export async function listFiles(declaration: FileDeclaration): Promise<FileList> {
  const found = new Set<string>();
  for (const pattern of declaration.patterns) {
    for (const path of await matchesOf(pattern, declaration)) found.add(path);
    if (found.size > DECLARED_FILES) throw tooMany();
  }
  const paths = [...found].sort();
  const stats = await Promise.all(paths.map((path) => stat(path, { bigint: true })));
  const irregular = paths.find((_, at) => !stats[at]?.isFile());
  if (irregular) throw badInput(`${irregular} is not a regular file.`);
  if (stats.reduce((sum, { size }) => sum + Number(size), 0) > DECLARED_GB * 2 ** 30)
    throw badInput(`They hold more than ${DECLARED_GB} GB.`);
  const marks = stats.map(({ ino, size, mtimeNs, ctimeNs }) => `${ino} ${size} ${mtimeNs} ${ctimeNs}`);
  return { paths, stamp: contentHash([paths, marks]) };
}

/** Covers each file's bytes and its path from the plugin, so it is the same wherever the plugin's folder is. */
export async function hashFiles(base: string, paths: string[]): Promise<string> {
  const hashes: Record<string, string> = Object.create(null);
  for (const path of paths) {
    const hash = createHash('sha256');
    await pipeline(createReadStream(path), hash);
    hashes[relative(base, path).replaceAll(sep, '/')] = hash.digest('hex');
  }
  return contentHash(Object.entries(hashes).sort(([a], [b]) => (a < b ? -1 : 1)));
}
