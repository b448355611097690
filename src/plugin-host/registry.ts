import { BUILT_IN_LOAD_TIMEOUT_MS, LOAD_TIMEOUT_MS } from './limits.ts';
import type { Described, Source } from './protocol.ts';
import type { Scheduler } from './scheduler.ts';
import type { PluginInfo, PluginProblem } from './types.ts';

export interface Plugin {
  info: PluginInfo;
  source: Source;
}

export interface Registry {
  byKind: Map<string, Plugin>;
  problems: PluginProblem[];
}

/** Loads every file in a thread. Of two evaluators of one kind, the one in the earlier file keeps it. */
export async function loadRegistry(scheduler: Scheduler, builtIn: string[], others: string[]): Promise<Registry> {
  const files = [...new Set([...builtIn, ...others])];
  const describe = async (some: string[], timeoutMs: number) => {
    if (some.length === 0) return [];
    const items = some.map((file) => JSON.stringify(file));
    return scheduler.answers<Described>({ task: { type: 'describe' }, items, timeoutMs }, { owner: 'loading' });
  };
  const batches = await Promise.all([
    describe(files.slice(0, builtIn.length), BUILT_IN_LOAD_TIMEOUT_MS),
    describe(files.slice(builtIn.length), LOAD_TIMEOUT_MS),
  ]);
  const answers = batches.flat();
  const { byKind, problems }: Registry = { byKind: new Map(), problems: [] };

  for (const [at, answer] of answers.entries()) {
    const file = files[at] ?? '';
    const described = 'fault' in answer ? { problem: `While loading, the plugin ${answer.fault}` } : answer.value;
    if ('problem' in described) {
      problems.push({ file, message: described.problem });
      continue;
    }
    const { source, evaluators } = described;
    for (const evaluator of evaluators) {
      const { kind } = evaluator;
      const owner = byKind.get(kind)?.info;
      if (owner) {
        const where = owner.builtIn ? 'a built-in evaluator' : owner.file;
        problems.push({ file, message: `The kind "${kind}" is taken by ${where}. Give this one another kind.` });
      } else {
        const info = { ...evaluator, sourceHash: source.hash, file, builtIn: builtIn.includes(file) };
        byKind.set(kind, { info, source });
      }
    }
  }
  return { byKind, problems };
}
