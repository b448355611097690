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

/** One answer for each file, in order. A group is loaded in one thread, and a fault there is that of all its files. */
async function describeGroups(scheduler: Scheduler, groups: string[][], timeoutMs: number): Promise<Described[]> {
  if (groups.length === 0) return [];
  const items = groups.map((files) => JSON.stringify(files));
  const answers = await scheduler.answers<Described[]>(
    { task: { type: 'describe' }, items, timeoutMs },
    { owner: 'loading' },
  );
  return answers.flatMap((answer, at) =>
    'fault' in answer
      ? (groups[at] ?? []).map(() => ({ problem: `While loading, the plugin ${answer.fault}` }))
      : answer.value,
  );
}

/** Loads every file in a thread. Of two evaluators of one kind, the one in the earlier file keeps it. */
export async function loadRegistry(scheduler: Scheduler, builtIn: string[], others: string[]): Promise<Registry> {
  const files = [...new Set([...builtIn, ...others])];
  const batches = await Promise.all([
    // The built-ins share most of their files, so one thread loads them together. Any other plugin may hang or crash.
    describeGroups(scheduler, [builtIn], BUILT_IN_LOAD_TIMEOUT_MS),
    describeGroups(
      scheduler,
      files.slice(builtIn.length).map((file) => [file]),
      LOAD_TIMEOUT_MS,
    ),
  ]);
  const { byKind, problems }: Registry = { byKind: new Map(), problems: [] };

  for (const [at, described] of batches.flat().entries()) {
    const file = files[at] ?? '';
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
