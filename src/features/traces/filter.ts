import type { SpanStatus } from '../../db/client.ts';
import { allOf, containing, type Sql, sql } from '../../db/sql.ts';

/** What a trace says of itself, and so what a live rule can go by. */
export type TraceTraits = {
  name?: string | null;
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
