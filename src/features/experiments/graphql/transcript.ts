import { conflict, ExpectedError, found, orRefusal } from '../../../base/errors.ts';
import { withParts } from '../../../evaluation/large-parts.ts';
import { wholeConversation } from '../../../formats/messages/exchange.ts';
import type { ChatMessage as Message } from '../../../formats/messages/message.ts';
import { withToolNames } from '../../../formats/messages/transcript.ts';
import { builder } from '../../../graphql/builder.ts';
import type { Context } from '../../../graphql/context.ts';
import { type Case, loadCoveredItems, type Slot, statusOf, subjectOfCase } from '../outputs.ts';
import { loadTranscript, type Stores, storedSubject } from '../stored-subjects.ts';
import { Output, ToolCall } from './output.ts';

export const ChatMessage = builder.objectRef<Message>('ChatMessage').implement({
  description: 'One turn of a conversation with a model.',
  fields: (t) => ({
    role: t.exposeString('role'),
    content: t.exposeString('content', { description: 'The text alone, without reasoning, images or files.' }),
    reasoning: t.exposeString('reasoning', { nullable: true, description: 'What the model thought before it spoke.' }),
    toolCallId: t.exposeString('toolCallId', {
      nullable: true,
      description: "In a tool's message, the id of the call that it answers.",
    }),
    toolName: t.exposeString('toolName', {
      nullable: true,
      description: "In a tool's message, the tool that it comes from, if that is known.",
    }),
    failed: t.boolean({
      description: "In a tool's message, that the call is said to have failed.",
      resolve: ({ failed }) => failed === true,
    }),
    toolCalls: t.field({
      type: [ToolCall],
      description: 'The tools that the model asked for.',
      resolve: ({ toolCalls }) => toolCalls ?? [],
    }),
  }),
});

const LargePart = builder.enumType('LargePart', {
  description: 'A part of a sample that is read only when asked for.',
  values: { SPANS: { value: 'spans' }, TRANSCRIPT: { value: 'transcript' } } as const,
});

async function storesOf({ db, traces }: Context, { experimentId }: Slot): Promise<Stores> {
  const experiment = await db.experiment.findUnique({ where: { id: experimentId }, select: { projectId: true } });
  return { db, traces, projectId: found(experiment, 'experiment').projectId };
}

async function caseOf({ db }: Context, slot: Slot): Promise<Case> {
  const [item] = await loadCoveredItems(db, [slot]);
  const { key, input, expectedOutput, context, tags, evalType, metadata } = found(item, 'item');
  return { ...slot, key, input, expectedOutput, context, tags, evalType, itemMetadata: metadata };
}

builder.objectFields(Output, (t) => ({
  transcript: t.field({
    type: [ChatMessage],
    nullable: true,
    description:
      'The whole conversation, as it was recorded or as its trace shows it. Null if there is no more to it than the input and the output. It can be large, so ask for a few at a time.',
    async resolve(slot, _, context) {
      if (!slot.hasTranscript && slot.traceId === null && slot.metadata?.transcript === undefined) return null;
      const recorded = await orRefusal(async () =>
        loadTranscript(await storesOf(context, slot), slot, { wait: false }),
      );
      if (recorded instanceof ExpectedError && recorded.code === 'LIMIT_EXCEEDED') throw recorded;
      if (!recorded || recorded instanceof ExpectedError) return null;
      const { sample } = subjectOfCase(await caseOf(context, slot));
      return withToolNames(wholeConversation(sample, recorded) ?? recorded);
    },
  }),
  sample: t.field({
    type: 'JSON',
    nullable: true,
    description:
      "What an evaluator is given for this output: the plugin contract's `Sample`. Null unless the status is OK. It is a CONFLICT if a part cannot be read whole.",
    args: { parts: t.arg({ type: [LargePart], description: 'The large parts to include.' }) },
    async resolve(slot, { parts }, context) {
      if (statusOf(slot) !== 'OK') return null;
      const subject = storedSubject(await storesOf(context, slot), await caseOf(context, slot));
      const { sample, error } = await withParts(subject, parts ?? []);
      if (error !== undefined) throw conflict(error);
      return sample;
    },
  }),
}));
