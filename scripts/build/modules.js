// Compiles src/ file by file into build/. It is not shipped: scripts, benchmarks and tests import inner parts from it.
import { readFileSync } from 'node:fs';
import { transformSync } from 'rolldown/utils';
import { filesIn, inRoot, replaceFiles } from './files.js';

const OPTIONS = { tsconfig: false, typescript: { rewriteImportExtensions: 'rewrite', onlyRemoveTypeImports: true } };

function compile(name) {
  const { code, errors } = transformSync(`src/${name}`, readFileSync(inRoot('src', name), 'utf8'), OPTIONS);
  if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join('\n'));
  return [name.replace(/\.ts$/, '.js'), code];
}

/** Returns the paths of the source files. */
export function buildModules() {
  const names = filesIn(inRoot('src')).filter((name) => /(?<!\.d)\.ts$/.test(name) && !name.startsWith('web/'));
  replaceFiles(inRoot('build'), new Map(names.map(compile)), (name) => name.endsWith('.js'));
  return names.map((name) => `src/${name}`);
}
