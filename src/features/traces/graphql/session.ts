import { limitExceeded } from '../../../base/errors.ts';
import type { Trace as TraceRow } from '../../../db/client.ts';
import { rowsForEach, sql } from '../../../db/sql.ts';
import { withToolNames } from '../../../formats/messages/transcript.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { page } from '../../../graphql/paging.ts';
import { ChatMessage } from '../../experiments/graphql/transcript.ts';
import { Project } from '../../projects/graphql.ts';
import { SCORES_SHOWN } from '../../scores/graphql.ts';
import { SCORES_OF_TRACE } from '../current-scores.ts';
import { BY_START, pageOfTraces } from '../listing.ts';
import {
  inSession,
  loadSessions,
  MAX_SESSION_TRACES,
  type SessionKey,
  type Session as SessionRow,
  tracesOfSession,
  USERS_SHOWN,
} from '../sessions.ts';
import { transcriptOf } from '../sources.ts';
import { TraceFilter } from './lists.ts';
import { Trace, TraceConnection } from './trace.ts';

type TurnScores = { name: string; count: number; mean: number | null; passed: number; failed: number };

const TurnScores = builder.objectRef<TurnScores>('TurnScores').implement({
  description: "The current scores of one name on a session's traces and their spans.",
  fields: (t) => ({
    name: t.exposeString('name'),
    count: t.exposeInt('count'),
    mean: t.exposeFloat('mean', {
      nullable: true,
      description: 'Each trace counts once, with the mean of its own scores. Null if they are all labels.',
    }),
    passed: t.exposeInt('passed'),
    failed: t.exposeInt('failed'),
  }),
});

export const Session = builder.objectRef<SessionRow>('Session').implement({
  description: 'The traces that name one session id, as one conversation. Each trace is a turn.',
  fields: (t) => ({
    sessionId: t.exposeString('sessionId'),
    userIds: t.exposeStringList('userIds', { description: `The users of its traces, at most ${USERS_SHOWN}.` }),
    traceCount: t.exposeInt('traceCount'),
    errors: t.exposeInt('errors', { description: 'How many of its traces have the status ERROR.' }),
    startTime: t.expose('startTime', { type: 'DateTime' }),
    endTime: t.expose('endTime', { type: 'DateTime', description: 'The latest end of a trace, so far.' }),
    durationMs: t.float({
      description: 'From its start to its end, with the pauses between turns.',
      resolve: ({ startTime, endTime }) => endTime.getTime() - startTime.getTime(),
    }),
    totalLatencyMs: t.exposeFloat('totalLatencyMs', { description: "The sum of its traces' durations." }),
    modelCalls: t.exposeInt('modelCalls'),
    unpricedCalls: t.exposeInt('unpricedCalls', { description: 'The model calls that `costUsd` leaves out.' }),
    inputTokens: t.exposeFloat('inputTokens', { nullable: true }),
    outputTokens: t.exposeFloat('outputTokens', { nullable: true }),
    costUsd: t.exposeFloat('costUsd', { nullable: true, description: 'Null when no call has a known price.' }),
    costIsPartial: t.boolean({
      description: 'It cost more than `costUsd` says, because a call has no price or the session is incomplete.',
      resolve: ({ unpricedCalls, incomplete }) => unpricedCalls > 0 || incomplete,
    }),
    incomplete: t.exposeBoolean('incomplete', {
      description: 'Retention has removed some of its traces. Its totals, turns and transcript are of those that stay.',
    }),
    traces: t.field({
      type: TraceConnection,
      description: 'Its turns, oldest first.',
      args: pageArgs(t.arg),
      resolve: (session, args, context) =>
        page<TraceRow>(context, args, {
          from: sql`trace`,
          where: inSession(session),
          parent: session.projectId,
          variant: session.sessionId,
          orderBy: BY_START,
          count: session.traceCount,
        }),
    }),
    turnScores: t.loadableList({
      type: TurnScores,
      description: 'By name.',
      loaderOptions,
      load: (keys: SessionKey[], { db }) =>
        rowsForEach<TurnScores>(
          db,
          keys,
          '"projectId" int, "sessionId" text',
          sql`select own.name, sum(own.count)::int as count, avg(own.mean)::float8 as mean,
                sum(own.passed)::int as passed, sum(own.failed)::int as failed
              from trace cross join lateral (
                select name, count(*), avg(value::numeric) as mean,
                  count(*) filter (where passed) as passed, count(*) filter (where not passed) as failed
                from ${SCORES_OF_TRACE} group by name) own
              where (trace.project_id, trace.session_id) = (k."projectId", k."sessionId")
              group by own.name order by own.name limit ${SCORES_SHOWN}`,
        ),
      resolve: ({ projectId, sessionId }): SessionKey => ({ projectId, sessionId }),
    }),
    transcript: t.field({
      type: [ChatMessage],
      description: `Its turns as one conversation, with every tool call and its answer. It is refused for more than ${MAX_SESSION_TRACES} traces.`,
      async resolve(session, _, { db }) {
        const traces = await tracesOfSession(db, session);
        if (traces.length > MAX_SESSION_TRACES)
          throw limitExceeded(
            `The session has more than ${MAX_SESSION_TRACES} traces, which is the most for one transcript. Read its traces page by page.`,
          );
        return withToolNames(await transcriptOf(db, traces));
      },
    }),
  }),
});

const SessionConnection = connectionOf(Session, 'Session');

const oneSession = {
  type: Session,
  nullable: true as const,
  loaderOptions,
  load: (keys: SessionKey[], { db }: Context) => loadSessions(db, keys),
};

builder.prismaObjectField(Trace, 'session', (t) =>
  t.loadable({
    ...oneSession,
    description: 'Null unless it names one.',
    resolve: ({ projectId, sessionId }): SessionKey => ({ projectId, sessionId }),
  }),
);

builder.prismaObjectFields(Project, (t) => ({
  session: t.loadable({
    ...oneSession,
    description: 'Null if no trace names it.',
    args: { sessionId: t.arg.string({ required: true }) },
    resolve: ({ id }, { sessionId }): SessionKey => ({ projectId: id, sessionId }),
  }),
  sessions: t.field({
    type: SessionConnection,
    description:
      'The sessions with a trace that meets the filter, by the start of the latest such trace. `filter.score` also takes a score of the whole session. Their totals are of all their traces.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: TraceFilter }) },
    async resolve({ id }, { filter, ...args }, context) {
      const latest = await pageOfTraces(context, args, { projectId: id, filter, onePerSession: true });
      const sessions = await loadSessions(
        context.db,
        latest.edges.map(({ node }) => node),
      );
      const edges = latest.edges.flatMap(({ cursor }, at) => (sessions[at] ? { cursor, node: sessions[at] } : []));
      return { ...latest, edges };
    },
  }),
}));
