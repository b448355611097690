// Live rules that score a session once it has gone quiet. Until then it has a row in `waiting_session`.
import { groupBy } from '../../base/lists.ts';
import type { Database, Db, LiveRule, Trace } from '../../db/client.ts';
import { recordSet, rowForEach, rows, sql } from '../../db/sql.ts';
import { MAX_SESSION_TRACES } from '../traces/sessions.ts';
import { type Taken, takeForRules } from './requests.ts';
import { enabledRules, isInSample, meetsFilterOf, type Note, outsideSample } from './rules.ts';

export const DEFAULT_QUIET_SECONDS = 1_800;
const SESSIONS_AT_ONCE = 500;
/** The heartbeat waits for the sweep, so a long backlog is left to the next ones. */
const SWEEP_MS = 1_000;

interface SessionState {
  /** When it last gained a span or a log record, by the database's clock. */
  activeAt: Date;
  spanCount: number;
  /** For each rule, whether one of its traces meets the filter. */
  matches: boolean[];
}

interface Session {
  sessionId: string;
  /** The first rule whose filter it meets. */
  matched?: LiveRule;
  /** Set if a rule has it in its sample. */
  taken?: Taken & { dueAt: Date };
}

/** A session whose traces are all gone is left out. */
async function readSessions(db: Db, projectId: number, rules: LiveRule[], sessionIds: string[]): Promise<Session[]> {
  if (rules.length === 0 || sessionIds.length === 0) return [];
  const matches = rules
    .map((rule) => sql`coalesce(bool_or(${meetsFilterOf(rule)}), false)`)
    .reduce((all, one) => sql`${all}, ${one}`);
  const states = await rowForEach<SessionState>(
    db,
    sessionIds.map((sessionId) => ({ sessionId })),
    '"sessionId" text',
    // A longer session cannot be scored, so its oldest traces need not be read.
    sql`select max(updated_at) as active_at, sum(span_count)::int as span_count, array[${matches}] as matches
        from (select * from trace where (project_id, session_id) = (${projectId}, k."sessionId")
              order by start_time desc limit ${MAX_SESSION_TRACES + 1}) trace
        having count(*) > 0`,
  );
  return sessionIds.flatMap((sessionId, at): Session[] => {
    const state = states[at];
    if (!state) return [];
    const matching = rules.filter((_, place) => state.matches[place]);
    const rule = matching.find((one) => isInSample(one, sessionId));
    const taken = rule && {
      subject: 'SESSION' as const,
      sessionId,
      metricsSetId: rule.metricsSetId,
      fingerprint: `${state.spanCount} ${state.activeAt.getTime()}`,
      dueAt: new Date(state.activeAt.getTime() + 1_000 * (rule.quietSeconds ?? DEFAULT_QUIET_SECONDS)),
    };
    return [{ sessionId, matched: matching[0], taken }];
  });
}

async function waitUntilDue(tx: Db, projectId: number, sessions: NonNullable<Session['taken']>[]): Promise<void> {
  if (sessions.length === 0) return;
  await tx.$executeRaw`
    insert into waiting_session (project_id, session_id, due_at)
    select ${projectId}, r.* from ${recordSet(sessions, 'r', '"sessionId" text, "dueAt" timestamptz')} order by "sessionId"
    on conflict (project_id, session_id) do update set due_at = excluded.due_at`;
}

/** Starts the wait, or starts it again, for each session of these traces that a rule takes. */
export async function watchSessions(tx: Db, projectId: number, rules: LiveRule[], traces: Trace[]): Promise<Note[]> {
  const bySession = groupBy(traces, ({ sessionId }) => sessionId);
  const sessionIds = [...bySession.keys()].filter((id) => id !== null);
  const sessions = await readSessions(tx, projectId, rules, sessionIds);
  await waitUntilDue(
    tx,
    projectId,
    sessions.flatMap(({ taken }) => taken ?? []),
  );
  const unnamed = rules.length > 0 ? (bySession.get(null) ?? []) : [];
  return [
    ...unnamed.map((trace) => ({ trace, text: 'It names no session, so no rule for sessions can take it.' })),
    ...sessions.flatMap(({ sessionId, matched, taken }) =>
      matched && !taken
        ? (bySession.get(sessionId) ?? []).map((trace) => ({ trace, text: outsideSample('Its session', matched) }))
        : [],
    ),
  ];
}

/** Has the next sweep look at every waiting session, since another rule or another quiet time may now hold for it. */
export async function reconsiderSessions(tx: Db, projectId: number): Promise<void> {
  // A row that is locked is being looked at already.
  await tx.$executeRaw`
    update waiting_session set due_at = now() where project_id = ${projectId} and session_id = any (array(
      select session_id from waiting_session where project_id = ${projectId} for update skip locked))`;
}

/**
 * Leaving the table and joining the queue are one transaction, so that of many processes one takes a session, and a
 * crash loses none. Gives how many were looked at.
 */
async function takeDueSessions(tx: Db): Promise<number> {
  const due = await rows<{ projectId: number; sessionId: string; now: Date }>(
    tx,
    sql`with due as materialized (
          select project_id, session_id from waiting_session where due_at <= now()
          order by due_at limit ${SESSIONS_AT_ONCE} for update skip locked)
        delete from waiting_session where (project_id, session_id) in (select * from due)
        returning project_id, session_id, now()`,
  );
  for (const [projectId, group] of groupBy(due, (session) => session.projectId)) {
    const rules = (await enabledRules(tx, projectId)).filter(({ subject }) => subject === 'SESSION');
    const sessionIds = group.map(({ sessionId }) => sessionId);
    const taken = (await readSessions(tx, projectId, rules, sessionIds)).flatMap((session) => session.taken ?? []);
    // A turn that is still under way has no root yet, so its spans have not moved the session's row.
    const byQuiet = groupBy(taken, ({ dueAt }) => group.some(({ now }) => dueAt <= now));
    await waitUntilDue(tx, projectId, byQuiet.get(false) ?? []);
    await takeForRules(tx, projectId, byQuiet.get(true) ?? []);
  }
  return due.length;
}

/** Queues the sessions that have gone quiet. */
export async function scoreQuietSessions(db: Database): Promise<void> {
  const deadline = Date.now() + SWEEP_MS;
  // Most sweeps find nothing, and need no transaction for that.
  let more = (await rows(db, sql`select true as due from waiting_session where due_at <= now() limit 1`)).length > 0;
  while (more) more = (await db.$transaction(takeDueSessions)) === SESSIONS_AT_ONCE && Date.now() < deadline;
}
