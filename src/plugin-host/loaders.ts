import { homedir, tmpdir } from 'node:os';
import { ExternalLoader } from './external/loader.ts';
import type { PluginOutput } from './output.ts';
import type { Loaded, PluginFile, PluginLoader } from './runner.ts';
import { checkLoaded } from './sandbox/answers.ts';
import { Bubblewrap, type PrivatePath } from './sandbox/bubblewrap.ts';
import type { RootedSource, SourceFile } from './sources.ts';
import { ThreadLoader } from './thread-loader.ts';

/** Hands each file to the loader of its language, with its source's sandbox if it has one. */
export class Loaders {
  readonly #threads: ThreadLoader;
  /** A file goes to the first that handles it. */
  readonly #all: PluginLoader[];
  readonly #sandboxes = new Map<RootedSource, Bubblewrap>();

  constructor(threads: number, output: PluginOutput, sources: RootedSource[], privatePaths: PrivatePath[]) {
    this.#threads = new ThreadLoader(threads, output);
    this.#all = [this.#threads, new ExternalLoader(threads, output)];
    for (const source of sources.filter(({ isolated }) => isolated)) {
      const others = sources.filter(({ root }) => root !== source.root);
      const hidden = [
        ...privatePaths,
        { path: process.cwd(), what: 'the working folder' },
        { path: homedir(), what: 'the home folder' },
        { path: tmpdir(), what: 'the temporary folder' },
        ...others.map(({ root }) => ({ path: root, what: 'another source of plugins' })),
      ];
      this.#sandboxes.set(source, new Bubblewrap(source, hidden));
    }
  }

  loadBuiltIn(paths: string[]): Promise<Loaded[]> {
    return this.#threads.loadBuiltIn(paths);
  }

  /** One entry for each file, in order. */
  async load(files: SourceFile[]): Promise<Loaded[]> {
    const loaded = new Map<string, Loaded>();
    for (const [source, sandbox] of this.#sandboxes) {
      const own = files.filter((file) => file.source === source);
      const obstacle = own.length > 0 && (await sandbox.obstacle());
      for (const { path } of obstacle ? own : [])
        loaded.set(path, { problem: `Its source is marked isolated, and is not loaded because ${obstacle}` });
    }
    const due = files
      .filter(({ path }) => !loaded.has(path))
      .map(({ path, source }): PluginFile => ({ path, sandbox: this.#sandboxes.get(source) }));
    // A package's entry or a file that is named by itself can have any name, and is then tried as a script.
    const loaderOf = ({ path }: PluginFile): PluginLoader =>
      this.#all.find((loader) => loader.handles(path)) ?? this.#threads;
    await Promise.all(
      this.#all.map(async (loader) => {
        const own = due.filter((file) => loaderOf(file) === loader);
        const entries = own.length > 0 ? await loader.load(own) : [];
        for (const [at, { path, sandbox }] of own.entries()) {
          const entry = entries[at] as Loaded;
          loaded.set(path, sandbox ? checkLoaded(entry) : entry);
        }
      }),
    );
    return files.map(({ path }) => loaded.get(path) as Loaded);
  }

  async close(): Promise<void> {
    await Promise.all(this.#all.map((loader) => loader.close()));
  }
}
