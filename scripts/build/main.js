// Builds all that Node runs, without checking types. docs/architecture.md says what each part is for.
import { buildBundle } from './bundle.js';
import { buildEmptyDatabase } from './empty-database.js';
import { buildModules } from './modules.js';
import { buildPlugins } from './plugins.js';
import { unlessFresh } from './stamps.js';

const code = [...buildModules(), 'package-lock.json', 'scripts/build'];
if (!process.argv.includes('--modules')) {
  await Promise.all([
    unlessFresh('dist/cli/main.js', code, buildBundle),
    unlessFresh('dist/built-in-plugins.json', [...code, 'plugins'], buildPlugins),
  ]);
  // Its thread starts from the bundle.
  await buildEmptyDatabase();
}
