// Plugins that are programs of their own and speak the line protocol: Python files, and whatever a manifest names.
import type { PluginOutput } from '../output.ts';
import type { Loaded, PluginFile, PluginLoader } from '../runner.ts';
import type { ExternalPlugin } from './plugin.ts';

export class ExternalLoader implements PluginLoader {
  readonly #threads: number;
  readonly #output: PluginOutput;
  readonly #plugins: ExternalPlugin[] = [];
  #closed = false;

  constructor(threads: number, output: PluginOutput) {
    this.#threads = threads;
    this.#output = output;
  }

  handles(path: string): boolean {
    return /\.(py|plugin\.json)$/.test(path);
  }

  async load(files: PluginFile[]): Promise<Loaded[]> {
    // Most hosts have no such plugin, and should not wait for this code to load.
    const { ExternalPlugin } = await import('./plugin.ts');
    if (this.#closed) throw new Error('The plugin host is closed.');
    const plugins = files.map((file) => new ExternalPlugin(file, this.#threads, this.#output));
    const earlier = [...this.#plugins];
    this.#plugins.push(...plugins);
    const loaded = await Promise.all(plugins.map((plugin) => plugin.load()));
    for (const plugin of earlier) plugin.retire();
    return loaded;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#plugins.map((plugin) => plugin.close()));
  }
}
