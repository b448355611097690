// A session has no row of its own. It is the traces that name it, summed up when it is asked for.
import type { Db, Trace } from '../../db/client.ts';
import { rowForEach, rows, type Sql, sql } from '../../db/sql.ts';

export const MAX_SESSION_TRACES = 1_000;
export const USERS_SHOWN = 100;

export type SessionKey = { projectId: number; sessionId: string | null };

export interface Session {
  projectId: number;
  sessionId: string;
  traceCount: number;
  errors: number;
  startTime: Date;
  endTime: Date;
  totalLatencyMs: number;
  userIds: string[];
  modelCalls: number;
  unpricedCalls: number;
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  incomplete: boolean;
}

/** A condition on the table `trace`. */
export const inSession = ({ projectId, sessionId }: SessionKey): Sql =>
  sql`trace.project_id = ${projectId} and trace.session_id = ${sessionId}`;

/** Null for one that has no trace. A session that many of the keys name is summed up once. */
export async function loadSessions(db: Db, keys: readonly SessionKey[]): Promise<(Session | null)[]> {
  const nameOf = ({ projectId, sessionId }: SessionKey): string => JSON.stringify([projectId, sessionId]);
  const distinct = new Map(
    keys.map(({ projectId, sessionId }) => [nameOf({ projectId, sessionId }), { projectId, sessionId }]),
  );
  const found = await rowForEach<Session>(
    db,
    [...distinct.values()],
    '"projectId" int, "sessionId" text',
    sql`select k."projectId" as project_id, k."sessionId" as session_id, count(*)::int as trace_count,
          count(*) filter (where status = 'ERROR')::int as errors, min(start_time) as start_time,
          max(start_time + duration_ms * interval '1 millisecond') as end_time, sum(duration_ms) as total_latency_ms,
          (array_remove(array_agg(distinct user_id), null))[1:${USERS_SHOWN}::int] as user_ids,
          sum(model_calls)::int as model_calls, sum(unpriced_calls)::int as unpriced_calls,
          sum(input_tokens)::float8 as input_tokens, sum(output_tokens)::float8 as output_tokens, sum(cost_usd) as cost_usd,
          bool_or(session_incomplete) as incomplete
        from trace where (project_id, session_id) = (k."projectId", k."sessionId") having count(*) > 0`,
  );
  const byName = new Map(found.flatMap((session) => (session ? [[nameOf(session), session]] : [])));
  return keys.map((key) => byName.get(nameOf(key)) ?? null);
}

/** Oldest first, and one more than the most, so that the caller can tell a session that is too long. */
export const tracesOfSession = (db: Db, key: SessionKey): Promise<Trace[]> =>
  rows(db, sql`select * from trace where ${inSession(key)} order by start_time, id limit ${MAX_SESSION_TRACES + 1}`);
