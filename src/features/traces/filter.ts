import { badInput } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import type { SpanStatus } from '../../db/client.ts';
import { allOf, containing, type Sql, sql } from '../../db/sql.ts';
import { type ScoreConditions, scoresMatching } from '../scores/graphql.ts';
import { TraceSearch } from './search/matching.ts';

/** What a trace says of itself, and so what a live rule can go by. */
export type TraceTraits = {
  name?: string | null;
  /** Text in the name, or the whole id. A rule pays for what it matches, so it never goes by the words. */
  search?: string | null;
  status?: SpanStatus[] | null;
  environment?: string | null;
  release?: string | null;
  userId?: string | null;
  sessionId?: string | null;
  tags?: string[] | null;
  minDurationMs?: number | null;
};

/** Conditions on the table `trace`. */
export const tracesWith = ({
  name,
  search,
  status,
  environment,
  release,
  userId,
  sessionId,
  tags,
  minDurationMs,
}: TraceTraits): Sql =>
  allOf(
    name != null && sql`trace.name = ${name}`,
    search &&
      (/^[\da-f]{32}$/i.test(search)
        ? sql`trace.trace_id = ${search.toLowerCase()}`
        : sql`trace.name ilike ${containing(search)}`),
    // One status can follow its index in order, which a list cannot.
    status &&
      (status.length === 1
        ? sql`trace.status = ${status[0]}::span_status`
        : sql`trace.status = any (${status}::text[]::span_status[])`),
    environment != null && sql`trace.environment = ${environment}`,
    release != null && sql`trace.release = ${release}`,
    userId != null && sql`trace.user_id = ${userId}`,
    sessionId != null && sql`trace.session_id = ${sessionId}`,
    tags && sql`trace.tags @> ${tags}::text[]`,
    minDurationMs != null && sql`trace.duration_ms >= ${minDurationMs}::float8`,
  );

/** What a list of traces can go by. Here `search` finds words, users and sessions too. */
export type TraceConditions = TraceTraits & {
  model?: string | null;
  metadata?: Json;
  from?: Date | null;
  to?: Date | null;
  score?: ScoreConditions | null;
};

/** A single value is compared as text, since that is how groups and pickers give it. */
function withMetadata(fields: Json): Sql {
  if (!isObject(fields)) throw badInput('metadata must be a JSON object, as in {"plan": "pro"}.');
  return allOf(
    ...Object.entries(fields).map(([key, value]) =>
      value === null
        ? sql`trace.metadata ->> ${key}::text is null`
        : typeof value === 'object'
          ? sql`(trace.metadata -> ${key}::text)::jsonb @> ${JSON.stringify(value)}::text::jsonb`
          : sql`trace.metadata ->> ${key}::text = ${String(value)}`,
    ),
  );
}

/** A trace of an earlier release lists no models until its spans have been read again, so it goes by those. */
const withModel = (model: string): Sql =>
  sql`trace.models @> array[${model}::text] or (trace.model_usage is null and
    (select true from span where trace_row_id = trace.id and model = ${model} limit 1))`;

const withScore = (score: ScoreConditions): Sql =>
  sql`exists (select from score where (score.project_id, score.trace_id) = (trace.project_id, trace.trace_id) and ${scoresMatching(score)})`;

/** Whether it has a condition that can make Postgres read every trace of the project, and slowly. */
export const needsHeavyRead = (filter: TraceConditions | null | undefined): boolean =>
  Boolean(filter?.search) || filter?.model != null || filter?.metadata != null;

export const tracesMatching = (projectId: number, filter: TraceConditions | null | undefined): Sql =>
  allOf(
    sql`trace.project_id = ${projectId}`,
    // A trace whose logs came first has a row before it has a span.
    sql`trace.span_count > 0`,
    tracesWith({ ...filter, search: null }),
    filter?.search && new TraceSearch(projectId, filter.search).condition,
    filter?.model != null && withModel(filter.model),
    filter?.metadata != null && withMetadata(filter.metadata),
    filter?.from && sql`trace.start_time >= ${filter.from}`,
    filter?.to && sql`trace.start_time < ${filter.to}`,
    filter?.score && withScore(filter.score),
  );

/** As `tracesMatching`, but a score of the whole session counts for each of its traces. */
export const turnsMatching = (projectId: number, { score, ...others }: TraceConditions): Sql =>
  allOf(
    tracesMatching(projectId, others),
    score &&
      sql`${withScore(score)} or exists (select from score where score.trace_id is null
        and (score.project_id, score.session_id) = (trace.project_id, trace.session_id) and ${scoresMatching(score)})`,
  );
