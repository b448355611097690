// From one model's calls to its figures, and from two models' scores to their difference.
import { groupBy } from '../../base/lists.ts';
import { estimate, weightedMean } from '../scoring/summary.ts';

const MAX_TAGS = 200;

export interface Call {
  position: number;
  failed: boolean;
  latency: number | null;
  cost: number | null;
  tokens: number | null;
  hasResult: boolean;
  skipped: boolean | null;
  score: number | null;
  passed: boolean | null;
  metrics: Record<string, number> | null;
}

export type CaseFacts = Map<number, { weight: number; tags: string[] }>;

/** How two models' accuracies differ, case by case. `n` is the effective number of cases. */
export type PairSpread = {
  keys: [string, string];
  n: number;
  delta: number;
  variance: number;
  /** The standard error of the difference in their win rates. */
  winRateError?: number;
};

export const mean = (values: number[]): number | null =>
  values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : null;

/** Interpolates linearly, as Agent Arena does. */
function percentile(values: number[], share: number): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const low = sorted[Math.floor(at)];
  const high = sorted[Math.ceil(at)];
  return low === undefined || high === undefined ? null : low + (high - low) * (at % 1);
}

/** With `maySkip`, cases without a reference are expected, so their skips do not count as unscored. */
export function measure(calls: Call[], cases: CaseFacts, maySkip: boolean) {
  const completed = calls
    .filter(({ failed }) => !failed)
    .map((call) => ({ ...call, weight: cases.get(call.position)?.weight ?? 1 }));
  const scored = completed.filter(({ score }) => score !== null);
  const owed = completed.filter(({ skipped }) => !(maySkip && skipped));
  const known = (field: 'latency' | 'cost' | 'tokens'): number[] => completed.flatMap((call) => call[field] ?? []);
  const items = [...groupBy(scored, ({ position }) => position)].map(([position, own]) => ({
    position,
    weight: own[0]?.weight ?? 1,
    scored: own.length,
    skipped: 0,
    missing: 0,
    score: mean(own.map(({ score }) => score ?? 0)) ?? 0,
    passed: own.filter(({ passed }) => passed).length,
  }));
  const custom = groupBy(
    scored.flatMap(({ metrics }) => Object.entries(metrics ?? {})),
    ([name]) => name,
  );
  const costs = known('cost');
  const values = {
    ...Object.fromEntries([...custom].slice(0, 100).map(([name, all]) => [name, mean(all.map(([, value]) => value))])),
    accuracy: weightedMean(scored, ({ score }) => score ?? 0),
    pass_rate: weightedMean(scored, ({ passed }) => Number(passed)),
    reliability: calls.length > 0 ? completed.length / calls.length : null,
    cost: costs.length > 0 && costs.length === completed.length ? 1000 * (mean(costs) ?? 0) : null,
    latency: mean(known('latency')),
    latency_p50: percentile(known('latency'), 0.5),
    latency_p95: percentile(known('latency'), 0.95),
    latency_max: percentile(known('latency'), 1),
    tokens: mean(known('tokens')),
  };
  const tagged = groupBy(
    scored.flatMap(({ position, score }) => cases.get(position)?.tags.map((tag) => [tag, score ?? 0] as const) ?? []),
    ([tag]) => tag,
  );
  const figures = {
    attempted: calls.length,
    completed: completed.length,
    unscored: owed.length - scored.length,
    passed: scored.filter(({ passed }) => passed).length,
    flakyCases: items.filter((item) => item.passed > 0 && item.passed < item.scored).length,
    values: Object.fromEntries(Object.entries(values).filter((entry): entry is [string, number] => entry[1] !== null)),
    accuracyInterval: estimate(items).interval,
    lowestAccuracy: weightedMean(owed, ({ score }) => score ?? 0),
    byTag: [...tagged.keys()]
      .sort()
      .slice(0, MAX_TAGS)
      .map((name) => ({ name, value: mean(tagged.get(name)?.map(([, score]) => score) ?? []) ?? 0 })),
  };
  return { figures, items: new Map(items.map((item) => [item.position, item])) };
}

export function spreadOf(
  keys: [string, string],
  first: Map<number, { score: number; weight: number }>,
  second: typeof first,
): PairSpread {
  const pairs = [...first].flatMap(([position, { score, weight }]) => {
    const other = second.get(position);
    return other ? { weight, difference: score - other.score } : [];
  });
  const delta = weightedMean(pairs, ({ difference }) => difference) ?? 0;
  const total = pairs.reduce((sum, { weight }) => sum + weight, 0);
  const n = total > 0 ? total ** 2 / pairs.reduce((sum, { weight }) => sum + weight ** 2, 0) : 0;
  return { keys, n, delta, variance: weightedMean(pairs, ({ difference }) => (difference - delta) ** 2) ?? 0 };
}
