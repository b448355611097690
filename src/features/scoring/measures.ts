// Measures: the numbers that an evaluator reports beside its scores, and the pass rates over trials.
import type { Db, EvaluationRun } from '../../db/client.ts';
import { onlyRow, sql } from '../../db/sql.ts';
import { pluginsOf } from '../../evaluation/pin.ts';
import type { BetterWhen } from '../../plugin/index.ts';
import { passAllK, passAtK } from '../../stats/pass-at-k.ts';
import { loadItemScores } from './item-scores.ts';
import { pinOf } from './runs.ts';
import { type Statistics, scoredOnly, weightedMean } from './summary.ts';

/** A larger value counts as not reported, because its variance would overflow. */
const LARGEST_MEASURE = 1e100;

export type Direction = BetterWhen[string];

/** pass^k, that all of `k` tries pass, or pass@k, that any does. */
export interface PassRate {
  k: number;
  all: boolean;
}

export interface MeasureName {
  name: string;
  /** Set when the name is that of a pass rate, and not of a number that the evaluator reports. */
  passRate?: PassRate;
}

export interface Measure {
  /** The items that have it, in order. An item's value is the mean of its trials. */
  items: { position: number; weight: number; value: number }[];
  /** Every value, ascending: one for each output, or for a pass rate one for each item. */
  values: number[];
  /** How many values the run's scored results would give if none lacked it. */
  expected: number;
}

export function passRateNamed(name: string): PassRate | undefined {
  const [, sign, k] = /^pass([\^@])([1-9]\d{0,3})$/.exec(name) ?? [];
  return k ? { k: Number(k), all: sign === '^' } : undefined;
}

/** The 100 that most results report. Empty until the run is summarised. */
export const measureNamesOf = (run: EvaluationRun): string[] =>
  Object.keys((run.statistics as Statistics | null)?.metrics ?? {});

/** The direction that the evaluator states. Under `by_eval_type`, the kinds that state one must agree. */
export function directionOf(run: EvaluationRun, name: string): Direction | undefined {
  const stated = pluginsOf(pinOf(run)).flatMap(({ betterWhen }) =>
    betterWhen && Object.hasOwn(betterWhen, name) ? [betterWhen[name]] : [],
  );
  return new Set(stated).size === 1 ? stated[0] : undefined;
}

export const meanOf = ({ items }: Pick<Measure, 'items'>): number | null => weightedMean(items, ({ value }) => value);

const ascending = (values: number[]): number[] => values.sort((a, b) => a - b);

async function loadPassRate(db: Db, run: EvaluationRun, { k, all }: PassRate): Promise<Measure> {
  const scored = scoredOnly(await loadItemScores(db, run));
  const items = scored.flatMap((item) => {
    const value = (all ? passAllK : passAtK)(item.scored, item.passed, k);
    return value === null ? [] : [{ position: item.position, weight: item.weight, value }];
  });
  return { items, values: ascending(items.map(({ value }) => value)), expected: scored.length };
}

async function loadReported(db: Db, run: EvaluationRun, name: string): Promise<Measure> {
  // One pass over both tables, for the reason that `loadItemScores` gives.
  const { found } = await onlyRow<{ found: [position: number, weight: number, values: number[]][] | null }>(
    db,
    sql`select json_agg(json_build_array(position, weight, reported) order by position) as found from (
          select position, max(weight) as weight, json_agg(value) filter (where value is not null) as reported
          from (
            select position, weight, null::json as value from experiment_item where experiment_id = ${run.experimentId}
            union all
            select position, null, metrics -> ${name}::text from evaluation_result
            where run_id = ${run.id} and metrics is not null
          ) both_tables group by position
        ) items where reported is not null`,
  );
  const reported = (found ?? [])
    .map(([position, weight, all]) => ({
      position,
      weight,
      values: all.filter((value) => Math.abs(value) <= LARGEST_MEASURE),
    }))
    .filter(({ values }) => values.length > 0);
  return {
    items: reported.map(({ position, weight, values }) => ({
      position,
      weight,
      value: values.reduce((sum, value) => sum + value, 0) / values.length,
    })),
    values: ascending(reported.flatMap(({ values }) => values)),
    expected: run.scored,
  };
}

export const loadMeasure = (db: Db, run: EvaluationRun, { name, passRate }: MeasureName): Promise<Measure> =>
  passRate ? loadPassRate(db, run, passRate) : loadReported(db, run, name);
