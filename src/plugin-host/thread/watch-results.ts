import type { RunItem } from '../../plugin/run-evaluator.ts';
import type { MetricSource } from '../types.ts';

/** Names that the language and libraries look up on any object. */
const isBuiltInName = (name: string): boolean => name in Object.prototype || name === 'toJSON' || name === 'then';

/**
 * Notes which metrics a run evaluator reads from `items`, so that a gate can tell whether its figure rests on errors.
 * The function that it returns counts the results of each metric read so far.
 */
export function watchResults(items: RunItem[]): () => MetricSource[] {
  const read = new Set<string>();
  const counts = new Map<string, { scored: number; skipped: number }>();
  const total = items.length;
  // Only a name that an item has no result for reaches the prototype. The results themselves can still be cloned.
  const absent = new Proxy(
    {},
    {
      get(target, name, receiver) {
        if (typeof name === 'string' && !isBuiltInName(name)) read.add(name);
        return Reflect.get(target, name, receiver);
      },
    },
  );
  for (const item of items) {
    const watched: RunItem['results'] = Object.create(absent);
    for (const [metric, result] of Object.entries(item.results)) {
      const count = counts.get(metric) ?? { scored: 0, skipped: 0 };
      counts.set(metric, count);
      if (result?.status === 'SCORED') count.scored++;
      if (result?.status === 'SKIPPED') count.skipped++;
      Object.defineProperty(watched, metric, {
        enumerable: true,
        configurable: true,
        get() {
          read.add(metric);
          return result;
        },
        set: (value) => void Object.defineProperty(watched, metric, { value, writable: true }),
      });
    }
    item.results = watched;
  }
  return () =>
    [...read].map((metric) => {
      const { scored = 0, skipped = 0 } = counts.get(metric) ?? {};
      return { metric, scored, unscored: total - scored - skipped };
    });
}
