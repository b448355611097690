// Reads traces and spans as parts: rows that add up to groups, whether they stand for one trace or for many.
import { allOf, type Sql, sql } from '../../db/sql.ts';
import { SCORES_OF_TRACE } from '../traces/current-scores.ts';
import type { Keys } from './keys.ts';
import { binOf } from './latency-bins.ts';

/**
 * Three queries, each of whose rows begins with `start` and `keys`. Sums are numeric, not float, so that they come out
 * the same in any order, and squares neither overflow nor cancel.
 */
export interface Parts {
  /** `unread` counts those whose model calls have yet to be read, after an upgrade. */
  figures: Sql;
  bins: Sql;
  /** A trace is one observation of a score, with the mean of its values and the share of its passes. */
  scores(names: string[] | 'all'): Sql;
}

export const scoreNamed = (names: string[] | 'all', column: Sql): Sql =>
  names === 'all' ? sql`true` : sql`${column} = any (${names}::text[])`;

const isCounted = (names: string[] | 'all'): Sql =>
  sql`(score.value is not null or score.passed is not null) and ${scoreNamed(names, sql`score.name`)}`;

const OBSERVATION = sql`score.name as score, count(*) as scores, avg(score.value::numeric) as value,
  avg(score.passed::int) as passed, min(score.value) as lowest, max(score.value) as highest`;

const scoreParts = (observations: Sql): Sql =>
  sql`select start, keys, score, scores, (value is not null)::int as valued, value as value_sum, value * value as square_sum,
        lowest, highest, (passed is not null)::int as judged, passed as pass_sum
      from (${observations}) observation`;

/** `traces` is a FROM item named `trace`. */
export function traceParts(traces: Sql, { columns, tags, byModel }: Keys): Parts {
  const from = byModel
    ? sql`${traces} ${tags} left join jsonb_to_recordset(trace.model_usage) usage (model text, "modelCalls" int,
        "unpricedCalls" int, "inputTokens" int, "outputTokens" int, "costUsd" float8) on true`
    : sql`${traces} ${tags}`;
  const usage = byModel
    ? sql`coalesce(usage."modelCalls", 0) as model_calls, coalesce(usage."unpricedCalls", 0) as unpriced_calls,
        usage."inputTokens" as input_tokens, usage."outputTokens" as output_tokens, usage."costUsd"::numeric as cost_usd,
        (trace.model_usage is null)::int as unread`
    : sql`trace.model_calls, trace.unpriced_calls, trace.input_tokens, trace.output_tokens,
        trace.cost_usd::numeric as cost_usd, 0 as unread`;
  return {
    figures: sql`select ${columns}, 1 as count, (trace.status = 'ERROR')::int as errors,
      trace.duration_ms::numeric as duration_sum, ${usage}, trace.duration_ms from ${from}`,
    bins: sql`select ${columns}, ${binOf(sql`trace.duration_ms`)} as bin, 1 as count from ${from}`,
    scores: (names) =>
      scoreParts(sql`select ${columns}, own.* from ${from} cross join lateral (
        select ${OBSERVATION} from ${SCORES_OF_TRACE} where ${isCounted(names)} group by score.name) own`),
  };
}

export const SPAN_START = sql`to_timestamp(floor(span.start_ms / 1000))`;

export function spanParts(traces: Sql, condition: Sql, { columns, tags }: Keys): Parts {
  const spans = (only?: Sql): Sql =>
    sql`cross join lateral (select * from span where ${allOf(sql`span.trace_row_id = trace.id`, condition, only)} offset 0) span`;
  // Joining it to nothing unpacks a large value once for the trace, and not once for each span.
  const calls = sql`cross join lateral (select trace.call_costs || '{}' as costs offset 0) call`;
  const isCall = sql`call.costs -> span.span_id is not null`;
  const cost = sql`(call.costs ->> span.span_id)::float8`;
  return {
    figures: sql`select ${columns}, 1 as count, (span.status = 'ERROR')::int as errors,
        span.duration_ms::numeric as duration_sum, (${isCall})::int as model_calls,
        (${isCall} and ${cost} is null)::int as unpriced_calls,
        case when ${isCall} then span.input_tokens end as input_tokens,
        case when ${isCall} then span.output_tokens end as output_tokens,
        ${cost}::numeric as cost_usd, (call.costs is null)::int as unread, span.duration_ms
      from ${traces} ${tags} ${calls} ${spans()}`,
    bins: sql`select ${columns}, ${binOf(sql`span.duration_ms`)} as bin, 1 as count from ${traces} ${tags} ${spans()}`,
    scores: (names) =>
      scoreParts(sql`select ${columns}, ${OBSERVATION} from ${traces} ${tags}
        cross join lateral (select * from ${SCORES_OF_TRACE} where ${isCounted(names)} and score.span_id is not null offset 0) score
        ${spans(sql`span.span_id = score.span_id`)} group by 1, 2, score.name, trace.id`),
  };
}
