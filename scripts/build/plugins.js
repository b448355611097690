// Compiles and describes the built-in plugins as the plugin host would, so that no start has to.
import { inRoot, writeIfChanged } from './files.js';

export async function buildPlugins() {
  const { packBuiltIns, readBuiltIns } = await import('../../build/plugin-host/built-ins.js');
  const { findPluginFiles } = await import('../../build/plugin-host/discover.js');
  const { describeFiles } = await import('../../build/plugin-host/thread/tasks.js');
  const files = findPluginFiles(inRoot('plugins'));
  writeIfChanged(inRoot('dist/built-in-plugins.json'), packBuiltIns(await describeFiles(files)));
  if (!readBuiltIns(files)) throw new Error('The compiled plugins do not match their files.');
}
