// Copies to dist/ the declarations that the public exports need, from those that tsc wrote to build/types/.
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { inRoot, manifest, replaceFiles } from './files.js';

const IMPORT = /(?:^(?:import|export)\b[^;'"]*?\bfrom |^import |\bimport\()['"]([^'"]+)['"]/gm;

const entries = Object.values(manifest.exports).flatMap(({ types }) => types?.replace('./dist/', '') ?? []);
/** Each file, with the chain of imports that leads to it. */
const chains = new Map(entries.map((name) => [name, name]));
const files = new Map();
for (const [name, chain] of chains) {
  files.set(name, readFileSync(inRoot('build/types', name), 'utf8'));
  for (const [, specifier] of files.get(name).matchAll(IMPORT)) {
    if (specifier.startsWith('.')) {
      const imported = posix.join(posix.dirname(name), specifier).replace(/\.[jt]s$/, '.d.ts');
      if (!chains.has(imported)) chains.set(imported, `${chain} → ${imported}`);
    } else if (!isBuiltin(specifier) && !(/^(@[^/]+\/)?[^/]+/.exec(specifier)[0] in manifest.dependencies)) {
      throw new Error(
        `The public types need ${specifier}, which users do not install: ${chain}. Mark a member on the way @internal.`,
      );
    }
  }
}
replaceFiles(inRoot('dist'), files, (name) => name.endsWith('.d.ts'));
