// The evaluators that are loaded, and their earlier versions.
import { didYouMean } from '../base/suggest.ts';
import { FILES_FRESH_MS, VERSIONS_KEPT } from './limits.ts';
import { type Environment, isPlugin, LoadedEvaluator, type Origin, type Plugin } from './loaded-evaluator.ts';
import type { Loaded } from './runner.ts';
import type { PluginProblem } from './types.ts';

export type LoadedOrNot = Omit<Origin, 'loaded'> & { loaded: Loaded };

export class Registry {
  readonly #byKind = new Map<string, LoadedEvaluator>();
  /** By kind and the hash of their code, oldest first. Scorings that began before a reload still need these. */
  readonly #versions: Map<string, LoadedEvaluator>;
  readonly #problems: PluginProblem[] = [];

  /** Of two evaluators of one kind, the one in the earlier file keeps it. */
  constructor(files: LoadedOrNot[], environment: Environment, before?: Registry) {
    this.#versions = new Map(before ? before.#versions : []);
    for (const { file, source, loaded } of files) {
      if ('problem' in loaded) {
        this.#problems.push({ file, message: environment.secrets.hideIn(loaded.problem) });
        continue;
      }
      for (const description of loaded.evaluators) {
        const { kind } = description;
        const owner = this.#byKind.get(kind)?.origin;
        if (owner) {
          const where = owner.source ? owner.file : 'a built-in evaluator';
          this.#problems.push({
            file,
            message: `The kind "${kind}" is taken by ${where}. Give this one another kind.`,
          });
          continue;
        }
        const evaluator = new LoadedEvaluator(description, { file, source, loaded }, environment);
        this.#byKind.set(kind, evaluator);
        this.#versions.delete(`${kind} ${loaded.hash}`);
        this.#versions.set(`${kind} ${loaded.hash}`, evaluator);
      }
    }
    for (const key of [...this.#versions.keys()].slice(0, -this.#byKind.size - VERSIONS_KEPT))
      this.#versions.delete(key);
  }

  async current(): Promise<{ plugins: Plugin[]; problems: PluginProblem[] }> {
    const states = await Promise.all([...this.#byKind.values()].map((evaluator) => evaluator.current()));
    const problems = states.flatMap((state) => (isPlugin(state) ? [] : state));
    return { plugins: states.filter(isPlugin), problems: [...this.#problems, ...problems] };
  }

  async versions(): Promise<Plugin[]> {
    const states = [...this.#versions.values()].map((evaluator) => evaluator.current(FILES_FRESH_MS));
    return (await Promise.all(states)).filter(isPlugin);
  }

  /**
   * The plugin with that hash, or the latest, and the evaluator that it is a state of. Otherwise it says why there is
   * none; `changed` means that the kind is loaded, but no longer with that hash.
   */
  async find(
    kind: string,
    sourceHash?: string | null,
  ): Promise<{ plugin: Plugin; evaluator: LoadedEvaluator } | { missing: string; changed: boolean }> {
    const latest = this.#byKind.get(kind);
    const kept = [...this.#versions.values()].filter((evaluator) => evaluator.kind === kind).reverse();
    for (const evaluator of sourceHash ? kept : latest ? [latest] : []) {
      const plugin = await evaluator.current();
      if (isPlugin(plugin) && (!sourceHash || plugin.info.sourceHash === sourceHash)) return { plugin, evaluator };
    }
    const state = await latest?.current();
    if (!state) return { missing: this.#unknown(kind), changed: false };
    if (!isPlugin(state)) return { missing: state.message, changed: Boolean(sourceHash) };
    return { missing: changedMeanwhile(kind), changed: true };
  }

  #unknown(kind: string): string {
    const kinds = [...this.#byKind.keys()];
    const advice = didYouMean(kind, kinds) || ` The kinds are: ${kinds.sort().join(', ')}.`;
    const files = this.#problems.map(({ file }) => file);
    const broken = files.length > 0 ? ` These plugins did not load: ${files.join(', ')}.` : '';
    return `There is no evaluator kind "${kind}".${advice}${broken}`;
  }
}

export const changedMeanwhile = (kind: string): string =>
  `The code or the declared files of ${kind} changed while it was scoring. Score again.`;
