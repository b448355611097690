// Sums up two sets of traces in one statement, so that every figure describes the same moment.
import type { Db, ScoreSource, ScoreType } from '../../db/client.ts';
import { allOf, onlyRow, raw, type Sql, sql } from '../../db/sql.ts';
import type { SizeClass } from '../../stats/unpaired.ts';
import { ROOT_OVERDUE_AT } from './traces.ts';

export type MetricKind = 'SCORE' | 'ERROR_RATE' | 'LATENCY' | 'COST';
export type ClusterBy = 'USER' | 'SESSION';

/** The squares of larger values would overflow. */
export const LARGEST_VALUE = 1e100;

export interface Selection {
  projectId: number;
  /** Conditions on the table `trace`. */
  baseline: Sql;
  candidate: Sql;
  clusterBy: ClusterBy;
  /** All scores unless given. */
  scores?: string[] | null;
}

interface OfSide {
  isCandidate: boolean;
}

interface OfMetric {
  kind: MetricKind;
  /** Empty unless it is a score. */
  name: string;
}

export interface TrafficSums extends OfSide {
  traces: number;
  /** Traces with neither a user nor a session, as far as those are asked for. */
  unclustered: number;
  /** Traces that the baseline's filter matches too. */
  inBoth: number;
  /** In milliseconds: the first start, those at 5% and 95%, and the last. */
  starts: [number, number, number, number];
}

export interface CoverageSums extends OfSide, OfMetric {
  measured: number;
  /** Traces that should have a value and have none, since the evaluator failed, or a price or the root span is missing. */
  unknown: number;
}

/** The scores of one name that were given in one way, and had one verdict. */
export interface ScorerSums extends OfSide {
  name: string;
  source: ScoreSource;
  type: ScoreType;
  kind: string | null;
  judgeModel: string | null;
  promptVersion: string | null;
  /** The config and threshold, where a metrics set was named. */
  settings: string | null;
  count: number;
  min: number;
  max: number;
  passed: boolean | null;
  mean: number;
}

export interface Sums {
  traffic: TrafficSums[];
  coverage: CoverageSums[];
  scorers: ScorerSums[];
  classes: (SizeClass & OfMetric)[];
}

const BY_SESSION = sql`'s' || nullif(trace.session_id, '')`;
const CLUSTERS: Record<ClusterBy, Sql> = {
  USER: sql`coalesce('u' || nullif(trace.user_id, ''), ${BY_SESSION})`,
  SESSION: BY_SESSION,
};

function tracesOf({ baseline, candidate, clusterBy }: Selection, narrowed: Sql = sql`true`): Sql {
  const columns = sql`trace.id, trace.trace_id, trace.start_time, trace.status, trace.duration_ms, trace.model_calls,
    trace.unpriced_calls, trace.cost_usd, ${CLUSTERS[clusterBy]} as cluster,
    trace.root_span_id is not null as has_root, ${ROOT_OVERDUE_AT} < now() as root_was_due`;
  return sql`
    select ${columns}, true as is_candidate, (${baseline}) is true as in_both from trace where ${allOf(candidate, narrowed)}
    union all
    select ${columns}, false, false from trace where ${allOf(baseline, narrowed)} and (${candidate}) is not true`;
}

/** Each current score and each evaluator's error, with its trace. A session's go to all its turns, if on one side. */
function scoresOf(selection: Selection): Sql {
  const { projectId, scores } = selection;
  const wanted = allOf(
    sql`s.project_id = ${projectId}`,
    sql`s.status = 'ERROR' or (s.current_key is not null and (s.value is not null or s.passed is not null))`,
    scores && sql`s.name = any (${scores}::text[])`,
  );
  const columns = sql`t.id, t.cluster, t.is_candidate, s.name, s.source, s.type, s.kind, s.judge_model, s.prompt_version,
    s.interaction_key, s.passed, case when s.status = 'SCORED'
      then greatest(least(coalesce(s.value, s.passed::int), ${LARGEST_VALUE}::float8), ${-LARGEST_VALUE}::float8) end as value`;
  // OFFSET keeps Postgres from reading every score of a name for each trace, as with SCORES_OF_TRACE.
  return sql`
    select ${columns} from chosen t cross join lateral (
      select * from score where (project_id, trace_id) = (${projectId}, t.trace_id) offset 0
    ) s where ${wanted}
    union all
    select ${columns} from score s cross join lateral (
      select *, bool_and(is_candidate) over () = bool_or(is_candidate) over () as one_sided
      from (${tracesOf(selection, sql`trace.session_id = s.session_id`)}) turns
    ) t where ${wanted} and s.trace_id is null and s.session_id is not null and t.one_sided`;
}

const partOf = (side: string): Sql =>
  raw(`json_build_object('size', ${side}_size, 'mean', coalesce(avg(${side}_mean), 0),
    'between', coalesce(var_pop(${side}_mean), 0), 'within', coalesce(avg(${side}_within), 0)) as ${side}`);

const clusterSums = (side: string, condition: string): Sql =>
  raw(`count(*) filter (where ${condition}) as ${side}_size, avg(value) filter (where ${condition}) as ${side}_mean,
    var_pop(value) filter (where ${condition}) as ${side}_within`);

const listOf = (query: Sql): Sql => sql`(select coalesce(json_agg(found), '[]') from (${query}) found)`;

export function loadSums(db: Db, selection: Selection): Promise<Sums> {
  // A failure is often quick and cheap, so counting those would make a broken release look better.
  // So would a trace without its root, which is still running or was cut short.
  const measured = sql`
    select id, cluster, is_candidate, 'SCORE' as kind, name, avg(value) as value from scored group by 1, 2, 3, 5
    union all
    select id, cluster, is_candidate, 'ERROR_RATE', '', case when status = 'ERROR' then 1 when has_root then 0 end
    from chosen where has_root or root_was_due
    union all
    select id, cluster, is_candidate, 'LATENCY', '', duration_ms from chosen where has_root and status <> 'ERROR'
    union all
    select id, cluster, is_candidate, 'COST', '', case when unpriced_calls = 0 and cost_usd < ${LARGEST_VALUE}::float8 then cost_usd end
    from chosen where has_root and status <> 'ERROR' and model_calls > 0`;
  const traffic = sql`
    select is_candidate as "isCandidate", count(*) as traces, count(*) - count(cluster) as unclustered,
      count(*) filter (where in_both) as "inBoth",
      percentile_disc(array[0, 0.05, 0.95, 1]) within group (order by round(date_part('epoch', start_time) * 1000)) as starts
    from chosen group by 1`;
  const coverage = sql`
    select kind, name, is_candidate as "isCandidate", count(value) as measured, count(*) - count(value) as unknown
    from measured group by 1, 2, 3`;
  const scorers = sql`
    select name, is_candidate as "isCandidate", source, type, kind, judge_model as "judgeModel", prompt_version as "promptVersion",
      case when source = 'EVALUATOR' then (
        select (select concat(e.config::jsonb, e.threshold) from metrics_set_entry e where (e.metrics_set_id, e.name) = (i.metrics_set_id, scored.name))
        from live_interaction i where i.project_id = ${selection.projectId} and i.key = scored.interaction_key
      ) end as settings,
      passed, count(*), min(value), max(value), avg(value) as mean
    from scored where value is not null group by 1, 2, 3, 4, 5, 6, 7, 8, 9`;
  const classes = sql`
    select kind, name, count(*) as clusters, ${partOf('baseline')}, ${partOf('candidate')},
      coalesce(covar_pop(baseline_mean, candidate_mean), 0) as covariance
    from (
      select kind, name, ${clusterSums('baseline', 'not is_candidate')}, ${clusterSums('candidate', 'is_candidate')}
      from measured where value is not null group by kind, name, coalesce(cluster, id::text)
    ) clusters group by kind, name, baseline_size, candidate_size`;
  return onlyRow<Sums>(
    db,
    sql`with chosen as (${tracesOf(selection)}), scored as (${scoresOf(selection)}), measured as (${measured})
      select ${listOf(traffic)} as traffic, ${listOf(coverage)} as coverage, ${listOf(scorers)} as scorers,
        ${listOf(classes)} as classes`,
  );
}
