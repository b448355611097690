import { badInput, found } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import type { Score as ScoreRow } from '../../db/client.ts';
import { allOf, type Sql, sql } from '../../db/sql.ts';
import { placed } from '../../graphql/batch-input.ts';
import { builder } from '../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../graphql/connections.ts';
import type { Context } from '../../graphql/context.ts';
import { idOf, nodeByBigId } from '../../graphql/global-id.ts';
import { newestFirst, page } from '../../graphql/paging.ts';
import { FOR_SENDERS, Project, senderFields, sendersProject } from '../projects/graphql.ts';
import { recordScores, type ScoreDraft } from './scores.ts';

const ScoreType = builder.enumType('ScoreType', {
  description: 'What a score holds.',
  values: {
    NUMERIC: { description: 'A `value`, on any scale.' },
    BOOLEAN: { description: '`passed`, and a `value` of 1 or 0.' },
    CATEGORICAL: { description: 'A `label`.' },
    TEXT: { description: 'Free text, in `label`.' },
  },
});

const ScoreSource = builder.enumType('ScoreSource', {
  description: 'Who gave a score.',
  values: {
    API: { description: 'A program.' },
    HUMAN: {},
    EVALUATOR: { description: "One of this server's evaluators." },
  },
});

export const Score = builder.prismaNode('Score', {
  ...nodeByBigId,
  // The table holds skips and errors too, and those are no scores.
  findUnique: (id) => ({ ...nodeByBigId.findUnique(id), status: 'SCORED' }),
  id: { ...nodeByBigId.id, extensions: { scope: 'ANY' } },
  description: 'A figure or a label on a trace, a span, a live interaction or a session. It never changes.',
  fields: (t) => ({
    name: t.exposeString('name'),
    type: t.expose('type', { type: ScoreType }),
    value: t.exposeFloat('value', { nullable: true }),
    label: t.exposeString('label', { nullable: true }),
    passed: t.exposeBoolean('passed', { nullable: true }),
    explanation: t.exposeString('explanation', { nullable: true }),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true }),
    source: t.expose('source', { type: ScoreSource }),
    author: t.exposeString('author', { nullable: true }),
    kind: t.exposeString('kind', { nullable: true, description: 'The kind of the evaluator or judge that gave it.' }),
    judgeModel: t.exposeString('judgeModel', { nullable: true }),
    promptVersion: t.exposeString('promptVersion', { nullable: true }),
    costUsd: t.exposeFloat('costUsd', {
      nullable: true,
      description: "What the judge's calls for this score cost, in US dollars. Null if unknown.",
    }),
    externalId: t.exposeString('externalId', { nullable: true }),
    traceId: t.exposeString('traceId', { nullable: true }),
    spanId: t.exposeString('spanId', { nullable: true }),
    sessionId: t.exposeString('sessionId', { nullable: true }),
    superseded: t.boolean({
      description: 'A later score has taken its place.',
      resolve: ({ currentKey }) => currentKey === null,
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

export const ScoreConnection = connectionOf(Score, 'Score');

export const ScoreFilter = builder.inputType('ScoreFilter', {
  description: 'A score must meet every condition that is given. Superseded ones never match.',
  fields: (t) => ({
    name: t.string(),
    passed: t.boolean(),
    label: t.string(),
    min: t.float(),
    max: t.float(),
    source: t.field({ type: ScoreSource }),
    judged: t.boolean({ description: 'A model gave the score.' }),
    reviewed: t.boolean({ description: 'Somebody has agreed or disagreed with it.' }),
    agreed: t.boolean({
      description: 'The review that counts agrees with it or, if false, disagrees. A tie is neither.',
    }),
    tied: t.boolean({ description: 'It has reviews, and none counts until the tie is broken or settled.' }),
    sessionId: t.string(),
  }),
});

export type ScoreConditions = typeof ScoreFilter.$inferInput;

/** Conditions on the table `score`. */
export const scoresMatching = ({
  name,
  passed,
  label,
  min,
  max,
  source,
  judged,
  reviewed,
  agreed,
  tied,
  sessionId,
}: ScoreConditions): Sql =>
  allOf(
    sql`score.current_key is not null`,
    name != null && sql`score.name = ${name}`,
    passed != null && sql`score.passed = ${passed}`,
    label != null && sql`score.label = ${label}`,
    min != null && sql`score.value >= ${min}::float8`,
    max != null && sql`score.value <= ${max}::float8`,
    source && sql`score.source::text = ${source}`,
    judged != null && sql`(score.judge_model is not null) = ${judged}`,
    reviewed != null && sql`exists (select from review where score_id = score.id) = ${reviewed}`,
    agreed != null &&
      sql`exists (select from review where score_id = score.id and counts and (verdict = 'AGREE') = ${agreed})`,
    tied != null && sql`coalesce((select not bool_or(counts) from review where score_id = score.id), false) = ${tied}`,
    sessionId != null && sql`score.session_id = ${sessionId}`,
  );

export const SCORES_SHOWN = 1_000;

/** The current scores of one subject. Conditions that differ only in integers are batched into one query. */
export const currentScores = ({ batch }: Context, subject: Sql): Promise<ScoreRow[]> =>
  batch<ScoreRow>(
    sql`select * from score where ${subject} and current_key is not null order by name, id limit ${SCORES_SHOWN}`,
  );

builder.prismaObjectField(Project, 'scores', (t) =>
  t.field({
    type: ScoreConnection,
    description: 'Newest first.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: ScoreFilter }) },
    resolve: ({ id }, { filter, ...args }, context) =>
      page<ScoreRow>(context, args, newestFirst('score', 'project_id', id, scoresMatching(filter ?? {}))),
  }),
);

export const JudgeInput = builder.inputType('JudgeInput', {
  description: 'Names a judge. Calibration keeps each kind, model and prompt version apart.',
  fields: (t) => ({
    kind: t.string({ required: true }),
    model: t.string({ required: true }),
    promptVersion: t.string({ required: true }),
  }),
});

const ScoreInput = builder.inputType('ScoreInput', {
  description: 'A score. Its subject need not have arrived yet.',
  fields: (t) => ({
    name: t.string({ required: true }),
    value: t.field({ type: 'JSON', required: true, description: 'A number, true or false, or a label.' }),
    passed: t.boolean({ description: 'Whether it passed, for a number or a label.' }),
    traceId: t.string(),
    spanId: t.string(),
    liveInteractionId: t.globalID(),
    interactionExternalId: t.string(),
    sessionId: t.string(),
    explanation: t.string(),
    metadata: t.field({ type: 'JSON', description: 'A JSON object.' }),
    source: t.field({ type: ScoreSource, required: true, defaultValue: 'API' }),
    author: t.string(),
    judge: t.field({
      type: JudgeInput,
      description: 'A judge of your own that gave it, so that it can be calibrated.',
    }),
    externalId: t.string({
      description:
        'Your own id. A score replaces the one with the same id or, without an id, the one with the same subject, name, source and author.',
    }),
  }),
});

const RecordScoresInput = builder.inputType('RecordScoresInput', {
  description: 'Up to 5,000 scores.',
  fields: (t) => ({ ...senderFields(t), scores: t.field({ type: [ScoreInput], required: true }) }),
});

function valueFields(value: Json | undefined, place: string): Pick<ScoreDraft, 'type' | 'value' | 'label' | 'passed'> {
  if (typeof value === 'boolean') return { type: 'BOOLEAN', value: Number(value), passed: value };
  if (typeof value === 'number' && Number.isFinite(value)) return { type: 'NUMERIC', value };
  if (typeof value === 'string' && value.trim()) return { type: 'CATEGORICAL', label: value };
  throw badInput(`${place}: value must be a number, true or false, or a label.`);
}

builder.mutationField('recordScores', (t) =>
  t.field({
    type: [Score],
    description: 'Stores scores, all or none. Sending the same score again changes nothing.',
    extensions: FOR_SENDERS,
    args: { input: t.arg({ type: RecordScoresInput, required: true }) },
    async resolve(_, { input }, context) {
      const { db } = context;
      const projectId = await sendersProject(context, input);
      const scores = placed(input.scores, 'scores');
      const ids = scores.flatMap(({ liveInteractionId: id }) => (id?.typename === 'LiveInteraction' ? idOf(id) : []));
      const interactions =
        ids.length > 0
          ? await db.liveInteraction.findMany({
              where: { projectId, id: { in: ids } },
              select: { id: true, key: true },
            })
          : [];
      const keys = new Map(interactions.map(({ id, key }) => [id, key]));
      const drafts = scores.map(
        ({ value, liveInteractionId: id, interactionExternalId, judge, ...score }): ScoreDraft => {
          if (score.traceId != null && !/^[\da-f]{32}$/i.test(score.traceId))
            throw badInput(`${score.place}: traceId must be 32 hex digits.`);
          if (typeof value === 'boolean' && score.passed === !value)
            throw badInput(`${score.place}: value and passed contradict each other.`);
          if (score.source === 'EVALUATOR') throw badInput(`${score.place}: source must be API or HUMAN.`);
          const interactionKey = id
            ? found(id.typename === 'LiveInteraction' ? keys.get(idOf(id)) : null, 'live interaction')
            : interactionExternalId;
          return {
            ...score,
            ...valueFields(value, score.place),
            interactionKey,
            kind: judge?.kind,
            judgeModel: judge?.model,
            promptVersion: judge?.promptVersion,
          };
        },
      );
      return db.$transaction((tx) => recordScores(tx, projectId, drafts));
    },
  }),
);
