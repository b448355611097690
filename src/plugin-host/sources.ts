// Where plugins come from, and what the operator allows those of each place.
import { dirname, resolve } from 'node:path';
import { ExpectedError } from '../base/errors.ts';
import { findPluginFiles, isFolder } from './discover.ts';
import { installedAt } from './packages.ts';
import { isWithin, realPathOf } from './paths.ts';

export interface PluginSource {
  /** A folder, or the name of an installed package. */
  source: string;
  /** The environment variables that its evaluators may declare as secrets. */
  secrets?: string[];
  /** Its code runs only in a sandbox. */
  isolated?: boolean;
  /** The sandbox shares the machine's network. */
  network?: boolean;
  /** More files and folders that the sandbox shows. */
  read?: string[];
}

export interface RootedSource extends PluginSource {
  /** The real path of its folder, or of the package's. */
  root: string;
}

export interface SourceFile {
  path: string;
  source: RootedSource;
}

/** Throws `badInput` when there is no such folder or package. */
function rooted(source: PluginSource): RootedSource {
  let folder = source.source;
  if (!isFolder(folder)) {
    const [entry = ''] = findPluginFiles(source.source);
    const name = source.source.split('/', source.source.startsWith('@') ? 2 : 1).join('/');
    folder = installedAt(name, process.cwd()) ?? dirname(entry);
  }
  return { ...source, root: realPathOf(folder) ?? resolve(folder) };
}

/** `all` adds the configured sources that exist. They come first, so that a folder which is named twice keeps its grants. */
export function rootSources(
  folders: (string | PluginSource)[],
  configured: PluginSource[],
): { sources: RootedSource[]; all: RootedSource[] } {
  const sources = folders.map((folder) => rooted(typeof folder === 'string' ? { source: folder } : folder));
  const present = configured.flatMap((source) => {
    try {
      return rooted(source);
    } catch (error) {
      if (error instanceof ExpectedError) return [];
      throw error;
    }
  });
  return { sources, all: [...present, ...sources] };
}

/** The first isolated source that holds the file, or what it links to. */
export function isolatedSourceOf(path: string, sources: RootedSource[]): RootedSource | undefined {
  const real = realPathOf(path) ?? path;
  return sources.find(({ isolated, root }) => isolated && (isWithin(root, path) || isWithin(root, real)));
}

/**
 * Each plugin file of `sources` once, in the order of loading, with the one of `all` whose grants it gets. A file inside
 * an isolated source is isolated however else it is named. It comes after all others, so that it cannot take the kind
 * of a trusted plugin.
 */
export function filesOf(sources: RootedSource[], singleFiles: string[], all = sources): SourceFile[] {
  const listed = new Map(all.map((source) => [source, findPluginFiles(source.source)]));
  const innermostFirst = all.toSorted((a, b) => b.root.length - a.root.length);

  function fileAt(path: string): SourceFile {
    const listing = innermostFirst.filter((source) => listed.get(source)?.includes(path));
    const own = listing.find(({ isolated }) => isolated);
    if (own) return { path, source: own };
    const around = isolatedSourceOf(path, innermostFirst);
    if (around) return { path: realPathOf(path) ?? path, source: around };
    return { path, source: listing[0] ?? { source: dirname(path), root: dirname(path) } };
  }
  const files = [...sources.flatMap((source) => listed.get(source) ?? []), ...singleFiles].map(fileAt);
  const unique = [...new Map(files.map((file) => [file.path, file])).values()];
  return unique.sort((a, b) => Number(a.source.isolated === true) - Number(b.source.isolated === true));
}
