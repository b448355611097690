import { found } from '../../../base/errors.ts';
import type { LiveInteraction as Row } from '../../../db/client.ts';
import { allOf, containing, rows, type Sql, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { idOf, nodeByBigId } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import type { Document as DocumentShape, ToolCall as ToolCallShape } from '../../../plugin/index.ts';
import { Document, ToolCall } from '../../experiments/graphql/output.ts';
import { ChatMessage } from '../../experiments/graphql/transcript.ts';
import { Project } from '../../projects/graphql.ts';
import { currentScores, Score, ScoreFilter, scoresMatching } from '../../scores/graphql.ts';
import { headColumns, Span, type SpanHead } from '../../traces/graphql/span.ts';
import { onTrace, ownTrace, Trace } from '../../traces/graphql/trace.ts';
import { whyIneligible } from '../from-traces.ts';
import { liveTopic, type Turn } from '../interactions.ts';
import { outcomeOf } from '../results.ts';
import {
  hasResult,
  IS_UNSCORED,
  LiveResult,
  onInteraction,
  resultsOf,
  UNSCORED_SHOWN,
  UnscoredMetric,
  unscoredAmong,
  whyNotScored,
} from './results.ts';

const JudgeStatus = builder.enumType('JudgeStatus', {
  description: 'Where the scoring of a live interaction stands.',
  values: {
    PENDING: {},
    RUNNING: { description: 'Being scored, or waiting for a model to come back.' },
    SCORED: { description: 'Done. `scoreWarning` says if anything went wrong.' },
    ERROR: { description: 'Evaluators failed, and none gave a score.' },
  },
});

const LiveSubject = builder.enumType('LiveSubject', {
  description: 'What evaluators are given when a live interaction is scored.',
  values: {
    INTERACTION: { description: "The interaction's own question and answer." },
    TRACE: { description: 'The trace `traceId`.' },
    SPAN: { description: 'The span `spanId` of the trace `traceId`, with the spans below it.' },
    SESSION: { description: 'The traces of the session `sessionId`, as one conversation.' },
  },
});

const outcome = async (context: Context, interaction: Row) =>
  interaction.scoredAt ? outcomeOf(await resultsOf(context, interaction)) : undefined;

/** Marks the fields that an ingest key may read of what it sent. */
const toSender = { extensions: { scope: 'ANY' } } as const;

export const LiveInteraction = builder.prismaNode('LiveInteraction', {
  ...nodeByBigId,
  id: { ...nodeByBigId.id, ...toSender },
  description:
    'Something from production that is scored without an expected output. For a trace, a span or a session, its content shows what was scored.',
  fields: (t) => ({
    project: t.relation('project'),
    externalId: t.exposeString('externalId', {
      nullable: true,
      description: '`trace:ID` for one that was taken from a trace.',
      ...toSender,
    }),
    subject: t.expose('subject', { type: LiveSubject }),
    spanId: t.exposeString('spanId', { nullable: true }),
    sessionId: t.exposeString('sessionId', { nullable: true }),
    span: t.field({
      type: Span,
      nullable: true,
      description: 'Null unless its subject is a span that is still stored.',
      resolve: async ({ id, spanId }, _, { batch }) => {
        if (spanId === null) return null;
        const [span] = await batch<SpanHead>(sql`
          select ${headColumns} from span where (trace_row_id, span_id) = (
            select trace.id, live.span_id from live_interaction live join trace using (project_id, trace_id) where live.id = ${id})`);
        return span;
      },
    }),
    question: t.exposeString('question'),
    answer: t.exposeString('answer'),
    history: t.field({
      type: [ChatMessage],
      description: 'The turns before the question.',
      resolve: ({ history }) => (history ?? []) as Turn[],
    }),
    documents: t.field({
      type: [Document],
      nullable: true,
      resolve: ({ documents }) => documents as DocumentShape[] | null,
    }),
    toolCalls: t.field({
      type: [ToolCall],
      nullable: true,
      resolve: ({ toolCalls }) => toolCalls as ToolCallShape[] | null,
    }),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true }),
    traceId: t.exposeString('traceId', { nullable: true }),
    trace: t.loadable(ownTrace),
    metricsSet: t.relation('metricsSet', { nullable: true, description: "Null for the project's default." }),
    judgeStatus: t.expose('judgeStatus', { type: JudgeStatus, ...toSender }),
    scoreWarning: t.string({
      nullable: true,
      description: 'Names the evaluators that failed or could not run, or says that none applied.',
      resolve: async (interaction, _, context) => (await outcome(context, interaction))?.warning,
    }),
    errorMessage: t.string({
      nullable: true,
      description: 'Says why evaluators failed, if none gave a score.',
      resolve: async (interaction, _, context) => (await outcome(context, interaction))?.error,
    }),
    results: t.field({
      type: [LiveResult],
      description: 'One for each entry of the metrics set, from its latest scoring. The scores come first.',
      resolve: (interaction, _, context) => resultsOf(context, interaction),
    }),
    scores: t.field({
      type: [Score],
      description: 'Its current scores, from evaluators, programs and people.',
      resolve: ({ id }, _, context) => currentScores(context, onInteraction(id)),
    }),
    unscored: t.field({
      type: [UnscoredMetric],
      deprecationReason: 'Use `results`.',
      resolve: async (interaction, _, context) =>
        (await resultsOf(context, interaction)).filter(({ status }) => status !== 'SCORED'),
    }),
    whyNotScored: t.string({
      nullable: true,
      description: 'Why no evaluator has scored it. Null once one has.',
      resolve: (interaction, _, context) => whyNotScored(context, interaction),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    scoredAt: t.expose('scoredAt', { type: 'DateTime', nullable: true }),
  }),
});

const LiveInteractionConnection = connectionOf(LiveInteraction, 'LiveInteraction');

const LiveInteractionFilter = builder.inputType('LiveInteractionFilter', {
  description: 'An interaction must meet every condition that is given.',
  fields: (t) => ({
    status: t.field({ type: [JudgeStatus], description: 'Any of these.' }),
    subject: t.field({ type: [LiveSubject], description: 'Any of these.' }),
    sessionId: t.string({ description: 'It stands for this session.' }),
    search: t.string({ description: 'Text in the question or the answer, in any letter case.' }),
    externalId: t.string(),
    hasErrors: t.boolean({ description: 'One of its results is an error, as when the daily cap was reached.' }),
    unscored: t.boolean({ description: 'It is waiting, or one of its results is an error or a skip.' }),
    score: t.field({ type: ScoreFilter, description: 'It has such a score, or its trace has.' }),
    from: t.field({ type: 'DateTime' }),
    to: t.field({ type: 'DateTime' }),
  }),
});

function matching(projectId: number, filter: typeof LiveInteractionFilter.$inferInput | null | undefined): Sql {
  const { status, subject, sessionId, search, externalId, hasErrors, unscored, score, from, to } = filter ?? {};
  const scoreBy = (link: Sql) =>
    score &&
    sql`exists (select from score where score.project_id = live.project_id and ${link} and ${scoresMatching(score)})`;
  return allOf(
    sql`live.project_id = ${projectId}`,
    status && sql`judge_status::text = any (${status}::text[])`,
    subject && sql`subject::text = any (${subject}::text[])`,
    sessionId != null && sql`live.session_id = ${sessionId}`,
    search && sql`question ilike ${containing(search)} or answer ilike ${containing(search)}`,
    externalId != null && sql`key = ${externalId}`,
    hasErrors != null && sql`${hasResult('ERROR')} = ${hasErrors}`,
    unscored != null && sql`${IS_UNSCORED} = ${unscored}`,
    score && sql`${scoreBy(sql`interaction_key = live.key`)} or ${scoreBy(sql`score.trace_id = live.trace_id`)}`,
    from && sql`live.created_at >= ${from}`,
    to && sql`live.created_at < ${to}`,
  );
}

builder.prismaObjectField(Project, 'liveInteractions', (t) =>
  t.field({
    type: LiveInteractionConnection,
    description: 'Newest first.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: LiveInteractionFilter }) },
    resolve: ({ id }, { filter, ...args }, context) =>
      page<Row>(context, args, newestFirst('live_interaction live', 'project_id', id, matching(id, filter))),
  }),
);

const firstWhere = async ({ batch }: Context, condition: Sql): Promise<Row | undefined> =>
  (await batch<Row>(sql`select * from live_interaction where ${condition} order by id limit 1`))[0];

const interactionOfTrace = (context: Context, traceRowId: number): Promise<Row | undefined> =>
  firstWhere(context, sql`${onTrace(traceRowId)} and span_id is null`);

builder.prismaObjectFields(Trace, (t) => ({
  liveInteraction: t.field({
    type: LiveInteraction,
    nullable: true,
    description: 'The first interaction that was taken from the whole trace, or submitted with its id.',
    resolve: ({ id }, _, context) => interactionOfTrace(context, id),
  }),
  liveInteractions: t.field({
    type: [LiveInteraction],
    description:
      'Those of the trace, its spans and its session, oldest first. Of more than 100, the newest spans are left out.',
    resolve: ({ id }, _, { batch }) =>
      batch<Row>(sql`
        select * from (
          select * from live_interaction
          where ${onTrace(id)} or (project_id, session_id) = (select project_id, session_id from trace where id = ${id})
          order by span_id is not null, id limit 100
        ) shown order by id`),
  }),
  unscoredInteractions: t.field({
    type: [LiveInteraction],
    description: `Those of the trace and its spans that are waiting, or have an error or a skip. At most ${UNSCORED_SHOWN}, those with errors first.`,
    resolve: ({ id }, _, { batch }) => batch<Row>(unscoredAmong(onTrace(id))),
  }),
  liveNote: t.exposeString('liveNote', {
    nullable: true,
    description: 'Why live rules passed over it, its spans or its session when it last changed.',
  }),
  sessionDueAt: t.field({
    type: 'DateTime',
    nullable: true,
    description: 'When a live rule will score its session, unless that goes on. Null if no rule is waiting for it.',
    resolve: async ({ id }, _, { batch }) => {
      const [waiting] = await batch<{ dueAt: Date }>(sql`
        select due_at from waiting_session
        where (project_id, session_id) = (select project_id, session_id from trace where id = ${id})`);
      return waiting?.dueAt;
    },
  }),
  whyNotScored: t.string({
    nullable: true,
    description: 'Why no evaluator has scored it as live traffic. Null once one has.',
    async resolve(trace, _, context) {
      const interaction = await interactionOfTrace(context, trace.id);
      if (interaction) return whyNotScored(context, interaction);
      return (
        whyIneligible(trace) ??
        trace.liveNote ??
        'No live rule was enabled when it arrived, or a worker has yet to look at it.'
      );
    },
  }),
}));

builder.prismaObjectField(Score, 'liveInteraction', (t) =>
  t.field({
    type: LiveInteraction,
    nullable: true,
    resolve: ({ id }, _, context) =>
      firstWhere(context, sql`(project_id, key) = (select project_id, interaction_key from score where id = ${id})`),
  }),
);

builder.subscriptionField('liveInteractionUpdated', (t) =>
  t.field({
    type: LiveInteraction,
    description:
      'From now on, each interaction when it arrives or its status changes. Changes in quick succession come as one.',
    args: {
      projectId: t.arg.globalID({ for: Project, required: true }),
      filter: t.arg({ type: LiveInteractionFilter }),
    },
    async subscribe(_, args, { db, notifications }) {
      const { id: projectId } = found(await db.project.findUnique({ where: { id: idOf(args.projectId) } }), 'project');
      const load = (ids: number[]) =>
        rows<Row>(
          db,
          sql`select * from live_interaction live where id = any (${ids}::bigint[]) and ${matching(projectId, args.filter)} order by updated_at, id`,
        );
      return notifications.follow(db, { topic: liveTopic(projectId), table: 'live_interaction', projectId, load });
    },
    resolve: (interaction: Row) => interaction,
  }),
);
