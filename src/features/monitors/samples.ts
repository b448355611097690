// The queries that turn traces and scores into samples: rows of (key, unit, value, failure, started_at, seen_at).
// A sample has a value, or a failure that says why it has none. One with neither only shows that a trace came.
import { allOf, type Sql, sql } from '../../db/sql.ts';
import { NOT_AN_EXPERIMENT, ROOT_OVERDUE_AT } from '../production/traces.ts';
import { tracesMatching } from '../traces/filter.ts';
import { isAmount, isScore, scaleOf, type Watch } from './watch.ts';

export type Period = { from: Date; to: Date };

const within = (column: Sql, { from, to }: Period): Sql => sql`${column} >= ${from} and ${column} < ${to}`;

/** An experiment's traces are not production, unless the filter asks for their environment. */
export const watchedTraces = (projectId: number, { filter }: Watch): Sql =>
  allOf(tracesMatching(projectId, filter), filter.environment === undefined && NOT_AN_EXPERIMENT);

function unitOf({ unit }: Watch): Sql {
  const alone = sql`'trace ' || trace.trace_id`;
  const session = sql`coalesce('session ' || nullif(trace.session_id, ''), ${alone})`;
  return { TRACE: alone, SESSION: session, USER: sql`coalesce('user ' || nullif(trace.user_id, ''), ${session})` }[
    unit
  ];
}

function traceSamples(projectId: number, watch: Watch, chosen: Sql): Sql {
  const { figure } = watch;
  const value = {
    ERROR_RATE: sql`(trace.status = 'ERROR')::int`,
    LATENCY: sql`trace.duration_ms`,
    COST: sql`case when trace.unpriced_calls = 0 then trace.cost_usd end`,
    SCORE_MEAN: sql`null`,
    PASS_RATE: sql`null`,
  }[figure];
  const failure =
    figure === 'COST'
      ? sql`case when trace.unpriced_calls > 0 then 'A model call has no price or no token counts.' end`
      : sql`null`;
  // Until the root has come, neither the status nor the duration is known.
  return sql`
    select 'trace ' || trace.trace_id as key, ${isScore(figure) ? sql`'traffic ' || trace.trace_id` : unitOf(watch)} as unit,
      (${value})::float8 as value, (${failure})::text as failure, trace.start_time as started_at, trace.updated_at as seen_at
    from trace where ${watchedTraces(projectId, watch)} and trace.root_span_id is not null and ${chosen}`;
}

const ROOTLESS = 'rootless ';

/**
 * A trace that never gets its root would otherwise go unseen, and a crashing application would look well. Its sample is
 * dated ahead, so that the real one takes its place if the root comes, and is in a visit of its own, so that none waits.
 */
const rootlessSamples = (projectId: number, watch: Watch, chosen: Sql): Sql => sql`
  select 'trace ' || trace.trace_id, ${ROOTLESS}::text || ${unitOf(watch)}, null::float8,
    'A root span has not come for an hour. The application may have crashed or hung.', trace.start_time, ${ROOT_OVERDUE_AT}
  from trace where ${watchedTraces(projectId, watch)} and trace.root_span_id is null and ${chosen}`;

/** A condition on `monitor_sample`. A root may show that its trace is not watched, and then no sample replaces this one. */
export const noLongerRootless = (projectId: number, watch: Watch): Sql => sql`
  starts_with(unit, ${ROOTLESS}) and not exists (
    select from trace where ${watchedTraces(projectId, watch)} and trace.root_span_id is null
      and trace.trace_id = split_part(monitor_sample.key, ' ', 2) offset 0)`;

function failureOfScore(watch: Watch): Sql {
  const { worst, best } = scaleOf(watch);
  const unusable =
    watch.figure === 'PASS_RATE'
      ? sql`when score.passed is null then 'The score does not say whether it passed.'`
      : sql`when score.value is null then 'The score is not a number.'
            when score.value not between symmetric ${worst}::float8 and ${best}::float8
              then 'The score ' || score.value || ${` is outside the monitor's scale of ${worst} to ${best}.`}::text`;
  return sql`case when score.status = 'ERROR' then left(coalesce(score.explanation, 'The evaluator failed.'), 500) ${unusable} end`;
}

/** A session's score goes by the session's latest trace. A submitted interaction needs no trace if there is no filter. */
function scoreSamples(projectId: number, watch: Watch, chosen: Sql): Sql {
  const ofTrace = sql`select ${unitOf(watch)} as unit, trace.start_time from trace where ${watchedTraces(projectId, watch)}`;
  const value = watch.figure === 'PASS_RATE' ? sql`score.passed::int` : sql`score.value`;
  // An error has no current key, and must share one with the score that replaces it.
  return sql`
    select 'score ' || coalesce(case when score.source = 'EVALUATOR' then score.interaction_key end, score.current_key) as key,
      subject.unit, (case when checked.failure is null then ${value} end)::float8 as value, checked.failure,
      subject.start_time as started_at, score.created_at as seen_at
    from score cross join lateral (select ${failureOfScore(watch)} as failure) checked cross join lateral (
      (${ofTrace} and trace.trace_id = score.trace_id)
      union all
      (${ofTrace} and score.trace_id is null and trace.session_id = score.session_id order by trace.start_time desc limit 1)
      union all
      (select 'interaction ' || live.key, live.created_at from live_interaction live
       where ${Object.keys(watch.filter).length === 0}::bool and live.subject = 'INTERACTION'
         and (live.project_id, live.key) = (score.project_id, score.interaction_key))
      limit 1) subject
    where score.project_id = ${projectId} and score.name = ${watch.scoreName}
      and (score.current_key is not null or score.status = 'ERROR') and ${chosen}`;
}

/** The samples whose rows were written in the period. A score that came before its trace is found when that comes. */
export function samplesWritten(projectId: number, watch: Watch, period: Period): Sql {
  const changed = within(sql`trace.updated_at`, period);
  const traces = traceSamples(projectId, watch, changed);
  if (!isScore(watch.figure)) return sql`${traces} union all ${rootlessSamples(projectId, watch, changed)}`;
  const named = sql`select id from score where score.project_id = ${projectId} and score.name = ${watch.scoreName}`;
  const chosen = sql`score.id = any (array(
    ${named} and ${within(sql`score.created_at`, period)}
    union
    select found.id from trace cross join lateral (
      select id from score where (score.project_id, score.trace_id) = (trace.project_id, trace.trace_id) offset 0) found
    where trace.project_id = ${projectId} and ${changed}))`;
  return sql`${traces} union all ${scoreSamples(projectId, watch, chosen)}`;
}

/** The samples with a value whose traces started in the period. */
export function samplesStarted(projectId: number, watch: Watch, period: Period): Sql {
  const samples = isScore(watch.figure)
    ? scoreSamples(projectId, watch, sql`score.created_at >= ${period.from}`)
    : traceSamples(projectId, watch, sql`true`);
  return sql`select * from (${samples}) sample where value is not null and ${within(sql`started_at`, period)}`;
}

/** A sample's loss from 0 to 1. An amount counts only by its side of the threshold, so no outlier weighs more than 1. */
export function lossOf(watch: Watch, threshold: number | null): Sql {
  if (isAmount(watch.figure)) return sql`(value > ${threshold}::float8)::int::float8`;
  const { worst, best } = scaleOf(watch);
  return sql`(value - ${best}::float8) / ${worst - best}::float8`;
}
