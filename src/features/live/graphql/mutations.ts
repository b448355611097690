import { badInput, found } from '../../../base/errors.ts';
import type { Db, LiveInteraction as InteractionRow, LiveInteraction as Row } from '../../../db/client.ts';
import { seizeRow } from '../../../db/references.ts';
import { checkBatch, placed } from '../../../graphql/batch-input.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import type { Context } from '../../../graphql/context.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf } from '../../../graphql/global-id.ts';
import type { ToolCall } from '../../../plugin/index.ts';
import { DocumentInput, ToolCallInput, withoutNulls } from '../../experiments/graphql/record.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { FOR_SENDERS, Project, senderFields, sendersProject } from '../../projects/graphql.ts';
import { rescoreInteractions, submitInteractions } from '../interactions.ts';
import { interactionsFor, type Requested } from '../requests.ts';
import { LiveInteraction } from './interaction.ts';

const ChatMessageInput = builder.inputType('ChatMessageInput', {
  description: 'One earlier turn.',
  fields: (t) => ({
    role: t.string({ required: true, description: '`user`, `assistant` or `system`.' }),
    content: t.string({ required: true }),
  }),
});

const interactionFields = (t: InputFields) => ({
  question: t.string({ required: true }),
  answer: t.string({ required: true }),
  history: t.field({ type: [ChatMessageInput] }),
  documents: t.field({ type: [DocumentInput], description: 'What the application retrieved, best first.' }),
  metadata: t.field({
    type: 'JSON',
    description: 'An object. Evaluators read `latency_ms`, `cost_usd` and `total_tokens` from it.',
  }),
  toolCalls: t.field({ type: [ToolCallInput] }),
  externalId: t.string({ description: 'Your own id. Sending it again returns the stored interaction, unchanged.' }),
  traceId: t.string(),
  metricsSetId: t.globalID({ for: MetricsSet, description: "The project's default unless given." }),
});

const LiveInteractionInput = builder.inputType('LiveInteractionInput', {
  description: 'A turn from production.',
  fields: interactionFields,
});

const SubmitLiveInteractionInput = builder.inputType('SubmitLiveInteractionInput', {
  description: 'A turn from production, and its project.',
  fields: (t) => ({ ...senderFields(t), ...interactionFields(t) }),
});

const SubmitLiveInteractionsInput = builder.inputType('SubmitLiveInteractionsInput', {
  description: 'Up to 5,000 turns from production.',
  fields: (t) => ({ ...senderFields(t), interactions: t.field({ type: [LiveInteractionInput], required: true }) }),
});

const scoringFields = (t: InputFields) => ({
  metricsSetId: t.globalID({
    for: MetricsSet,
    description: "Their metrics set from now on. Unless given, each keeps its own, or else uses the project's default.",
  }),
  bypassCache: t.boolean({ description: 'Asks the judges again, ignoring their cached replies.' }),
});

const SpanIdInput = builder.inputType('SpanIdInput', {
  description: 'Names one span.',
  fields: (t) => ({ traceId: t.string({ required: true }), spanId: t.string({ required: true }) }),
});

const ScoreLiveInput = builder.inputType('ScoreLiveInput', {
  description: 'Up to 5,000 traces, spans, sessions and interactions to score.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    traceIds: t.stringList(),
    spans: t.field({ type: [SpanIdInput] }),
    sessionIds: t.stringList(),
    interactionIds: t.globalIDList({ for: LiveInteraction }),
    ...scoringFields(t),
  }),
});

const RescoreLiveInteractionsInput = builder.inputType('RescoreLiveInteractionsInput', {
  description: 'Up to 5,000 interactions to score again.',
  fields: (t) => ({
    ids: t.globalIDList({ for: LiveInteraction, required: true }),
    ...scoringFields(t),
  }),
});

async function submit(
  context: Context,
  sender: Parameters<typeof sendersProject>[1],
  inputs: (typeof LiveInteractionInput.$inferInput & { place: string })[],
): Promise<Row[]> {
  const projectId = await sendersProject(context, sender);
  const drafts = inputs.map((input) => ({
    ...input,
    documents: withoutNulls(input.documents),
    toolCalls: withoutNulls(input.toolCalls) as ToolCall[] | undefined,
    metricsSetId: idOf(input.metricsSetId),
  }));
  return context.db.$transaction((tx) => submitInteractions(tx, projectId, drafts));
}

type ScoringInput = Omit<typeof RescoreLiveInteractionsInput.$inferInput, 'ids'>;

async function rescore(tx: Db, ids: number[], input: ScoringInput, projectId?: number): Promise<Row[]> {
  const read = async (): Promise<Row[]> => {
    const stored = await tx.liveInteraction.findMany({ where: { projectId, id: { in: ids } } });
    const byId = new Map(stored.map((row) => [row.id, row]));
    return ids.map((id) => found(byId.get(id), 'live interaction'));
  };
  await rescoreInteractions(tx, await read(), { ...input, metricsSetId: idOf(input.metricsSetId) });
  return read();
}

async function scoreLive(tx: Db, input: typeof ScoreLiveInput.$inferInput): Promise<Row[]> {
  const projectId = idOf(input.projectId);
  const requested: Requested[] = [
    ...(input.traceIds ?? []).map(
      (traceId, at): Requested => ({ place: `traceIds[${at}]`, subject: 'TRACE', traceId: traceId.toLowerCase() }),
    ),
    ...(input.spans ?? []).map(
      ({ traceId, spanId }, at): Requested => ({
        place: `spans[${at}]`,
        subject: 'SPAN',
        traceId: traceId.toLowerCase(),
        spanId: spanId.toLowerCase(),
      }),
    ),
    ...(input.sessionIds ?? []).map(
      (sessionId, at): Requested => ({ place: `sessionIds[${at}]`, subject: 'SESSION', sessionId }),
    ),
  ];
  const given = (input.interactionIds ?? []).map((id) => idOf(id));
  if (checkBatch([...requested, ...given], 'The input').length === 0)
    throw badInput('There is nothing to score. Give traceIds, spans, sessionIds or interactionIds.');
  return rescore(tx, [...(await interactionsFor(tx, projectId, requested)), ...given], input, projectId);
}

builder.mutationFields((t) => ({
  submitLiveInteraction: t.field({
    type: LiveInteraction,
    description: 'Stores an interaction and queues its scoring, and returns once both are durable.',
    extensions: FOR_SENDERS,
    args: { input: t.arg({ type: SubmitLiveInteractionInput, required: true }) },
    resolve: async (_, { input }, context) => (await submit(context, input, [{ ...input, place: 'input' }]))[0] as Row,
  }),
  submitLiveInteractions: t.field({
    type: [LiveInteraction],
    description: 'Submits many interactions, all or none, and returns them in their order.',
    extensions: FOR_SENDERS,
    args: { input: t.arg({ type: SubmitLiveInteractionsInput, required: true }) },
    resolve: (_, { input }, context) => submit(context, input, placed(input.interactions, 'interactions')),
  }),
  scoreLive: t.field({
    type: [LiveInteraction],
    description:
      "Queues traces, spans, sessions and interactions for scoring, all or none, and returns the interaction of each in that order. The new results replace evaluators' earlier ones.",
    args: { input: t.arg({ type: ScoreLiveInput, required: true }) },
    resolve: (_, { input }, { db }) => db.$transaction((tx) => scoreLive(tx, input)),
  }),
  rescoreLiveInteractions: t.field({
    type: [LiveInteraction],
    description:
      'Scores interactions again. A score that comes out differently supersedes the old one, and a review stays with the score that it judged.',
    args: { input: t.arg({ type: RescoreLiveInteractionsInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction((tx) =>
        rescore(
          tx,
          checkBatch(input.ids, 'ids').map((id) => idOf(id)),
          input,
        ),
      ),
  }),
}));

deletionField('LiveInteraction', LiveInteraction, {
  description: 'Deletes it with its results and their reviews. Items that were promoted from it stay.',
  describe: ({ key }: InteractionRow) => ({ name: key }),
  async remove(tx, id) {
    const { projectId, key } = await seizeRow<InteractionRow>(tx, 'live_interaction', id);
    await tx.liveInteraction.deleteMany({ where: { id } });
    await tx.score.deleteMany({ where: { projectId, interactionKey: key } });
  },
});
