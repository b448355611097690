import { found } from '../../../base/errors.ts';
import type { LiveInteraction as Row } from '../../../db/client.ts';
import { checkBatch, placed } from '../../../graphql/batch-input.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import type { Context } from '../../../graphql/context.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf } from '../../../graphql/global-id.ts';
import type { ToolCall } from '../../../plugin/index.ts';
import { DocumentInput, ToolCallInput, withoutNulls } from '../../experiments/graphql/record.ts';
import { MetricsSet } from '../../metrics-sets/graphql/metrics-set.ts';
import { FOR_SENDERS, senderFields, sendersProject } from '../../projects/graphql.ts';
import { rescoreInteractions, submitInteractions } from '../interactions.ts';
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

const RescoreLiveInteractionsInput = builder.inputType('RescoreLiveInteractionsInput', {
  description: 'Up to 5,000 interactions to score again.',
  fields: (t) => ({
    ids: t.globalIDList({ for: LiveInteraction, required: true }),
    metricsSetId: t.globalID({ for: MetricsSet, description: 'Their set from now on.' }),
    bypassCache: t.boolean({ description: 'Asks the judges again.' }),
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

builder.mutationFields((t) => ({
  submitLiveInteraction: t.field({
    type: LiveInteraction,
    description: 'Returns once it is stored and its scoring is durably queued.',
    extensions: FOR_SENDERS,
    args: { input: t.arg({ type: SubmitLiveInteractionInput, required: true }) },
    resolve: async (_, { input }, context) => (await submit(context, input, [{ ...input, place: 'input' }]))[0] as Row,
  }),
  submitLiveInteractions: t.field({
    type: [LiveInteraction],
    description: 'The same for many, all or none, in their order.',
    extensions: FOR_SENDERS,
    args: { input: t.arg({ type: SubmitLiveInteractionsInput, required: true }) },
    resolve: (_, { input }, context) => submit(context, input, placed(input.interactions, 'interactions')),
  }),
  rescoreLiveInteractions: t.field({
    type: [LiveInteraction],
    description:
      'A score that comes out differently supersedes the old one, and a review stays with the score that it judged.',
    args: { input: t.arg({ type: RescoreLiveInteractionsInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction(async (tx) => {
        const ids = checkBatch(input.ids, 'ids').map((id) => idOf(id));
        const read = async (): Promise<Row[]> => {
          const byId = new Map(
            (await tx.liveInteraction.findMany({ where: { id: { in: ids } } })).map((row) => [row.id, row]),
          );
          return ids.map((id) => found(byId.get(id), 'live interaction'));
        };
        await rescoreInteractions(tx, await read(), { ...input, metricsSetId: idOf(input.metricsSetId) });
        return read();
      }),
  }),
}));

deletionField('LiveInteraction', LiveInteraction, {
  description: 'Deletes it with its scores and their reviews. Items that were promoted from it stay.',
  async remove(tx, id) {
    const { projectId, key } = found(await tx.liveInteraction.findUnique({ where: { id } }), 'live interaction');
    await tx.liveInteraction.deleteMany({ where: { id } });
    await tx.score.deleteMany({ where: { projectId, interactionKey: key } });
  },
});
