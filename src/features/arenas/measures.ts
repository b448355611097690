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
import { accuracyIntervalOf, type Counted } from './best-case.ts';
import { inRunOrder } from './case-order.ts';
import { type Call, type CaseFacts, mean, measure, type PairSpread, spreadOf } from './figures.ts';
import { measurePreferences, type Preference, type Preferences } from './preferences.ts';

/** Of a model that could no longer win. */
export type Drop = {
  reason: string;
  /** Its figures are over these first cases of the shuffled order. */
  afterCases: number;
  savedCalls: number;
  savedCostUsd: number | null;
};

export type EntryMeasures = Pick<ArenaEntry, 'key' | 'stopReason'> & {
  card: Card | null;
  /** It stopped early while others went on, so its figures rest on fewer cases. */
  droppedOut: boolean;
  drop?: Drop;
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

export type Measures = {
  cases: number;
  rankedCases: number;
  entries: EntryMeasures[];
  pairs: PairSpread[];
  /** Only for an arena with a pairwise evaluator. */
  matches?: Pick<Preferences, 'finished' | 'cases' | 'notes'>;
};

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

/** Everything that the arena's models have done so far. */
export async function loadRecord(db: Db, arena: Arena) {
  const entries = await db.arenaEntry.findMany({
    where: { arenaId: arena.id },
    orderBy: { experimentId: 'asc' },
    include: { experiment: true },
  });
  const { id, datasetId, trials } = found(entries[0], 'arena').experiment;
  const listed = await rows<{ position: number; weight: number; tags: string[] }>(
    db,
    sql`select covered.position, covered.weight, item.tags from experiment_item covered ${joinItem(datasetId)} where experiment_id = ${id}`,
  );
  const cases: CaseFacts = new Map(listed.map((facts) => [facts.position, facts]));
  const order = inRunOrder(listed, arena).positions;
  const models = [];
  for (const entry of entries) {
    const calls = await callsOf(db, entry.experimentId);
    const settled = groupBy(
      calls.filter(({ failed, hasResult }) => failed || hasResult),
      ({ position }) => position,
    );
    const finished = new Set([...settled].flatMap(([position, own]) => (own.length >= trials ? position : [])));
    // Cases count in their order and not as they finish, because slow ones tend to be the failing ones.
    const gap = order.findIndex((position) => !finished.has(position));
    const counted: Counted = order.slice(0, gap < 0 ? undefined : gap).map((position) => settled.get(position) ?? []);
    models.push({ entry, calls, finished, counted });
  }
  return { cases, trials, models };
}

function dropOf(reason: string, calls: Call[], counted: Counted, plannedCalls: number): Drop {
  const savedCalls = plannedCalls - calls.length;
  const costs = calls.filter(({ failed }) => !failed).map(({ cost }) => cost);
  const perCall = costs.every((cost) => cost !== null) ? mean(costs) : null;
  return { reason, afterCases: counted.length, savedCalls, savedCostUsd: perCall && perCall * savedCalls };
}

/** Models are measured on the cases that all of them finished. One that dropped out does not hold the others to its few. */
export async function measureArena(db: Db, stats: StatsPool, arena: Arena): Promise<Measures> {
  const { pairwise } = arena;
  const { cases, trials, models } = await loadRecord(db, arena);
  const kept = models.filter(({ entry }) => entry.dropReason === null);
  const active = kept.filter(({ entry, finished }) => entry.stopReason === null || finished.size === cases.size);
  // If all stopped early, those that got over half as far as the furthest stay in the ranking.
  const answered = ({ calls }: { calls: Call[] }): number => calls.filter(({ failed }) => !failed).length;
  const most = Math.max(...kept.map(answered));
  const contenders = active.length > 0 ? active : kept.filter((one) => answered(one) > most / 2);
  const common = new Set(
    [...cases.keys()].filter(
      (position) => contenders.length > 0 && contenders.every(({ finished }) => finished.has(position)),
    ),
  );

  const measured = models.map((one) => {
    const { key, stopReason, dropReason, card } = one.entry;
    const calls = dropReason
      ? one.counted.flat()
      : one.calls.filter(({ position }) => common.has(position) && one.finished.has(position));
    const { figures, items } = measure(calls, cases, pairwise !== null);
    const entry: EntryMeasures = {
      key,
      stopReason,
      card: card as Card | null,
      droppedOut: !dropReason && !contenders.includes(one),
      ...figures,
      ...(dropReason && {
        drop: dropOf(dropReason, one.calls, one.counted, cases.size * trials),
        accuracyInterval: figures.accuracyInterval && accuracyIntervalOf(one.counted, cases),
      }),
    };
    return { items, entry };
  });
  const pairs = measured.flatMap((first, at) =>
    measured.slice(at + 1).map((second) => spreadOf([first.entry.key, second.entry.key], first.items, second.items)),
  );
  const measures = { cases: cases.size, rankedCases: common.size, entries: measured.map(({ entry }) => entry), pairs };
  if (pairwise === null) return measures;
  const weights = new Map([...common].map((position) => [position, cases.get(position)?.weight ?? 1]));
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
