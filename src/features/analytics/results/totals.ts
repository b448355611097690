// Adds cells up into groups, with the columns that groups of traces are sorted by.
import { join, raw, type Sql, sql } from '../../../db/sql.ts';
import { meanInterval } from '../../../stats/mean-interval.ts';
import { abandoned, joinSlots } from '../../experiments/outputs.ts';
import type { Keyed } from '../paging.ts';
import { rateInterval, type ScoreFigures } from '../score-figures.ts';
import { PERCENTILES } from '../totals.ts';
import type { CurrentRun } from './runs.ts';

export interface MetricTotals {
  name: string;
  scored: number;
  missing: number;
  skipped: number;
  errors: number;
  settingsIds: number[];
  /** The units with a score. */
  valued: number;
  /** What that many units are worth, given their weights. */
  effective: number | null;
  mean: number | null;
  variance: number | null;
  binary: boolean | null;
  passRate: number | null;
}

export interface ResultTotals extends Keyed {
  /** Each is 0 unless the group is of one such thing. */
  groupDatasetId: number;
  groupExperimentId: number;
  groupAppConfigId: number;
  /** In a group of one item: where its newest revision is, and how many different contents it has had. */
  position: number;
  since: number;
  contents: number;
  units: number;
  experiments: number;
  /** One of them stopped early. */
  stopped: boolean;
  count: number;
  errors: number;
  meanDurationMs: number | null;
  percentiles: number[] | null;
  inputTokens: number | null;
  outputTokens: number | null;
  totalTokens: number | null;
  costUsd: number | null;
  unpricedOutputs: number;
  scoresByName: Record<string, MetricTotals> | null;
}

export const GROUP_IDS = ['group_dataset_id', 'group_experiment_id', 'group_app_config_id'].map((name) => raw(name));

const IDENTITY = sql`start, keys, ${join(GROUP_IDS)}`;

const notRun = sql`(o.failed is null and covered.tasks_stopped)`;

const FIGURES = sql`
  select number, ${IDENTITY}, max(covered.position) as position, max(since) as since,
    count(distinct content_hash)::int as contents, count(distinct unit)::int as units,
    count(distinct covered.experiment_id)::int as experiments, bool_or(stopped) as stopped,
    count(*) filter (where not ${notRun})::int as count,
    count(*) filter (where o.failed is not false and not ${abandoned} and not ${notRun})::int as errors,
    avg(o.latency_ms::numeric)::float8 as mean_duration_ms,
    percentile_disc(array[${join(PERCENTILES.map((percent) => raw(`${percent / 100}::float8`)))}])
      within group (order by o.latency_ms) as percentiles,
    sum(o.input_tokens)::float8 as input_tokens, sum(o.output_tokens)::float8 as output_tokens,
    sum(coalesce(o.total_tokens, o.input_tokens::bigint + o.output_tokens, o.input_tokens, o.output_tokens))::float8 as total_tokens,
    sum(o.cost_usd::numeric)::float8 as cost_usd, (count(o.failed) - count(o.cost_usd))::int as unpriced_outputs
  from cell covered ${joinSlots(sql`covered.trials`)} group by number, ${IDENTITY}`;

/** What each run says about each cell, over its trials. Cells are probed by key, since new results have no statistics. */
function cellScores(runs: CurrentRun[]): Sql {
  const byExperiment: Record<number, CurrentRun[]> = {};
  for (const run of runs) byExperiment[run.experimentId] = [...(byExperiment[run.experimentId] ?? []), run];
  return sql`
    select number, unit, weight, run.name, run."settingsId" as settings_id, own.* from cell
    cross join jsonb_to_recordset(${JSON.stringify(byExperiment)}::jsonb -> cell.experiment_id::text)
      run (id int, name text, "settingsId" int)
    cross join lateral (
      select avg(score::numeric) as score, avg(passed::int) as passed, count(score) as scored,
        count(*) filter (where missing) as missing, count(*) filter (where status = 'SKIPPED') as skipped,
        count(*) filter (where status = 'ERROR') as errors
      from evaluation_result where (run_id, position) = (run.id, cell.position) having count(*) > 0
    ) own`;
}

const weighted = (value: Sql): Sql => sql`sum(weight * ${value}) / nullif(sum(weight), 0)`;

/**
 * A unit's cells are averaged first, so that it counts once however often it was run. For one experiment these are the
 * figures of `estimate`. Sums are numeric, so that they come out the same in any order and a cursor finds its place.
 */
const SCORES = sql`
  select number, jsonb_object_agg(name, to_jsonb(metric) || to_jsonb(settings)) as scores_by_name from (
    select number, name, sum(scored) as scored, sum(missing) as missing, sum(skipped) as skipped, sum(errors) as errors,
      count(score) as valued, sum(weight) ^ 2 / nullif(sum(weight * weight), 0) as effective,
      round(${weighted(sql`score`)}, 15) as mean, round(${weighted(sql`passed`)}, 15) as "passRate",
      greatest(${weighted(sql`score * score`)} - (${weighted(sql`score`)}) ^ 2, 0) as variance,
      bool_and(score in (0, 1)) as "binary"
    from (
      select number, name, avg(score) as score, avg(passed) as passed,
        avg(weight::numeric) filter (where score is not null) as weight,
        sum(scored) as scored, sum(missing) as missing, sum(skipped) as skipped, sum(errors) as errors
      from cell_score group by number, name, unit
    ) unit group by number, name
  ) metric full join (
    select number, name, coalesce(array_agg(settings_id order by settings_id) filter (where counts), '{}') as "settingsIds"
    from (select number, name, settings_id, bool_or(scored > 0) as counts from cell_score group by 1, 2, 3) used
    group by number, name
  ) settings using (number, name) group by number`;

/** A query with a row for each group. It has the columns of `ResultTotals`. A full join is never a nested loop. */
export const resultTotals = (cells: Sql, runs: CurrentRun[]): Sql => sql`
  with cell as materialized (select *, dense_rank() over (order by ${IDENTITY})::int as number from (${cells}) dealt),
    cell_score as materialized (${cellScores(runs)})
  select * from (${FIGURES}) figures full join (${SCORES}) scored using (number)`;

/** Null for a metric that gave only errors and skips, or whose items weigh nothing. */
export function figuresOfMetric(totals: MetricTotals): ScoreFigures | null {
  const { name, valued, scored, effective: n, mean, variance, binary, passRate } = totals;
  if (mean === null || n === null) return null;
  return {
    name,
    count: valued,
    scoreCount: scored,
    mean,
    interval: meanInterval({ n, mean, variance: variance ?? 0, binary: Boolean(binary) }),
    passRate,
    passRateInterval: passRate === null ? null : rateInterval(n, passRate),
  };
}
