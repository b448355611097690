// An arena's results, reduced to what any ranking needs. Its size does not depend on the number of cases.

import { found } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import type { Arena, ArenaEntry, Db } from '../../db/client.ts';
import { onlyRow, rows, type Sql, sql } from '../../db/sql.ts';
import type { Card } from '../../models/settings.ts';
import { WIN_RATE } from '../../runner/arena/matches.ts';
import { ACCURACY } from '../../runner/arena/scorers.ts';
import type { Interval } from '../../stats/interval.ts';
import type { StatsPool } from '../../stats/pool.ts';
import { joinItem } from '../experiments/outputs.ts';
import { estimate, weightedMean } from '../scoring/summary.ts';
import { measurePreferences, type Preference, type Preferences } from './preferences.ts';

const MAX_TAGS = 200;

export type EntryMeasures = Pick<ArenaEntry, 'key' | 'stopReason'> & {
  card: Card | null;
  /** It stopped early while others went on, so its figures rest on fewer cases. */
  droppedOut: boolean;
  attempted: number;
  completed: number;
  /** Completed calls that the evaluator gave no score. */
  unscored: number;
  passed: number;
  flakyCases: number;
  /** A metric that could not be measured is absent. */
  values: Record<string, number>;
  accuracyInterval: Interval | null;
  /** The accuracy if each unscored call were a 0. */
  lowestAccuracy: number | null;
  byTag: { name: string; value: number }[];
  preference?: Preference;
  /** Its comparisons with other models that have an error or no result. */
  unjudged?: number;
};

/** How two models' accuracies differ, case by case. `n` is the effective number of cases. */
export type PairSpread = {
  keys: [string, string];
  n: number;
  delta: number;
  variance: number;
  /** The standard error of the difference in their win rates. */
  winRateError?: number;
};

export type Measures = {
  cases: number;
  rankedCases: number;
  entries: EntryMeasures[];
  pairs: PairSpread[];
  /** Only for an arena with a pairwise evaluator. */
  matches?: Pick<Preferences, 'finished' | 'cases' | 'notes'>;
};

interface Call {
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

type CaseFacts = Map<number, { weight: number; tags: string[] }>;

/** The latest run that the arena itself began, or that a client or people filled for it. */
export const accuracyRunOf = (experimentId: number | Sql): Sql =>
  sql`(select max(id) from evaluation_run where experiment_id = ${experimentId} and name = ${ACCURACY} and not for_comparison
       and (source = 'CLIENT' or (select shared_account from scoring where id = scoring_id) is not null))`;

async function callsOf(db: Db, experimentId: number): Promise<Call[]> {
  const { calls } = await onlyRow<{ calls: Call[] | null }>(
    db,
    sql`select json_agg(call) as calls from (
          select position, failed, latency_ms as latency, cost_usd as cost, input_tokens + output_tokens as tokens,
            result.status is not null as "hasResult", result.status = 'SKIPPED' as skipped, score, passed, metrics
          from output left join lateral (
            select status, score, passed, metrics from evaluation_result
            where (run_id, position, trial) = (${accuracyRunOf(experimentId)}, output.position, output.trial) and not outdated limit 1
          ) result on true where experiment_id = ${experimentId}) call`,
  );
  return calls ?? [];
}

const mean = (values: number[]): number | null =>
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
function measure(calls: Call[], cases: CaseFacts, maySkip: boolean) {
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

function spreadOf(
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

function withPreferences(measures: Measures, preferences: Preferences): Measures {
  const { ofModel, unjudged, gapError, ...matches } = preferences;
  const entries = measures.entries.map((entry) => {
    const preference = ofModel.get(entry.key);
    const values = preference ? { ...entry.values, [WIN_RATE]: preference.winRate } : entry.values;
    return { ...entry, values, preference, unjudged: unjudged.get(entry.key) };
  });
  const pairs = measures.pairs.map((pair) => ({ ...pair, winRateError: gapError(...pair.keys) }));
  return { ...measures, entries, pairs, matches };
}

/** Models are measured on the cases that all of them finished. One that dropped out does not hold the others to its few. */
export async function measureArena(db: Db, stats: StatsPool, { id: arenaId, pairwise }: Arena): Promise<Measures> {
  const entries = await db.arenaEntry.findMany({
    where: { arenaId },
    orderBy: { experimentId: 'asc' },
    include: { experiment: true },
  });
  const { id, datasetId, trials } = found(entries[0], 'arena').experiment;
  const listed = await rows<{ position: number; weight: number; tags: string[] }>(
    db,
    sql`select covered.position, covered.weight, item.tags from experiment_item covered ${joinItem(datasetId)} where experiment_id = ${id}`,
  );
  const cases: CaseFacts = new Map(listed.map((facts) => [facts.position, facts]));
  const models = [];
  for (const entry of entries) {
    const calls = await callsOf(db, entry.experimentId);
    const settled = groupBy(
      calls.filter(({ failed, hasResult }) => failed || hasResult),
      ({ position }) => position,
    );
    const finished = new Set([...settled].flatMap(([position, own]) => (own.length >= trials ? position : [])));
    models.push({ entry, calls, finished, stoppedEarly: entry.stopReason !== null && finished.size < cases.size });
  }
  const active = models.filter(({ stoppedEarly }) => !stoppedEarly);
  // If all stopped early, those that got over half as far as the furthest stay in the ranking.
  const answered = ({ calls }: { calls: Call[] }): number => calls.filter(({ failed }) => !failed).length;
  const most = Math.max(...models.map(answered));
  const contenders = active.length > 0 ? active : models.filter((one) => answered(one) > most / 2);
  const common = new Set(
    [...cases.keys()].filter(
      (position) => contenders.length > 0 && contenders.every(({ finished }) => finished.has(position)),
    ),
  );

  const measured = models.map((one) => {
    const { key, stopReason, card } = one.entry;
    const { figures, items } = measure(
      one.calls.filter(({ position }) => common.has(position) && one.finished.has(position)),
      cases,
      pairwise !== null,
    );
    return {
      items,
      entry: { key, stopReason, card: card as Card | null, droppedOut: !contenders.includes(one), ...figures },
    };
  });
  const pairs = measured.flatMap((first, at) =>
    measured.slice(at + 1).map((second) => spreadOf([first.entry.key, second.entry.key], first.items, second.items)),
  );
  const measures = { cases: cases.size, rankedCases: common.size, entries: measured.map(({ entry }) => entry), pairs };
  if (pairwise === null) return measures;
  const weights = new Map(
    listed.filter(({ position }) => common.has(position)).map(({ position, weight }) => [position, weight]),
  );
  return withPreferences(
    measures,
    await measurePreferences(
      db,
      stats,
      contenders.map(({ entry }) => entry),
      weights,
    ),
  );
}
