import { readFileSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { badInput } from '../../base/errors.ts';
import { isFile, isFolder } from '../../plugin-host/discover.ts';
import type { ArenaConfig } from './config.ts';

/** The three ways in which a file declares a scorer to Agent Arena. */
const ARENA_SCORER = /^(class \w+\(.*Scorer\b|@(\w+\.)*scorer\(|SCORERS\b)/m;

export interface ScorerSources {
  folders: string[];
  files: string[];
  /** Those of the files that the config does not name. They may be left over from before a port to TypeScript. */
  searchedFiles: string[];
}

/**
 * The plugin folders and files that hold an arena's scorers. A Python file that was written for Agent Arena counts
 * whatever its name, and is also looked for where Agent Arena looks: in subfolders, and by default in scorers/.
 */
export function scorerSources({ folder, scorers, placeOf }: ArenaConfig): ScorerSources {
  const withFunction = scorers.paths?.find((path) => /\.py:\w+$/.test(path));
  if (withFunction)
    throw badInput(
      `${placeOf(['scorers', 'paths'])}: name only the file in ${withFunction}, and mark its function with @scorer("name") or @evaluator(…).`,
    );
  const paths = (scorers.paths ?? []).map((path) => resolve(folder, path));
  const folders = paths.filter((path) => !isFile(path));
  const searched = (paths.length > 0 ? folders : [resolve(folder, 'scorers')]).filter(isFolder);
  const ignore = ['**/_*', '**/test_*', '**/node_modules', '**/site-packages'];
  const found = searched
    .flatMap((cwd) => globSync('**/*.py', { cwd: realpathSync(cwd), absolute: true, ignore }).sort())
    // A glob gives forward slashes on Windows too, and these are compared with other paths.
    .map((file) => resolve(file))
    .filter((file) => ARENA_SCORER.test(readFileSync(file, 'utf8')));
  const named = paths.filter(isFile);
  return { folders, files: [...named, ...found], searchedFiles: found.filter((file) => !named.includes(file)) };
}
