// Joins a conversation's turns for clients that cannot read every shape of message themselves.
import { badInput, limitExceeded } from '../../base/errors.ts';
import { checkObject, type Json, presentFields } from '../../base/json.ts';
import { BadValue } from '../../formats/record.ts';
import { builder } from '../../graphql/builder.ts';
import type { TaskOutput } from '../../runner/attempt.ts';
import { Dialogue as Turns } from '../../runner/dialogue.ts';
import { DocumentInput, ToolCallInput } from '../experiments/graphql/record.ts';
import { MOST_TURNS } from './scenario.ts';

const DialogueTurnInput = builder.inputType('DialogueTurnInput', {
  description: "One message of the user, and the application's answer to it in the fields of `OutputInput`.",
  fields: (t) => ({
    message: t.string({ required: true }),
    output: t.field({ type: 'JSON' }),
    transcript: t.field({ type: 'JSON', description: 'The whole chat, or only what this turn added.' }),
    documents: t.field({ type: [DocumentInput] }),
    toolCalls: t.field({ type: [ToolCallInput] }),
    latencyMs: t.float(),
    inputTokens: t.int(),
    outputTokens: t.int(),
    totalTokens: t.int(),
    costUsd: t.float(),
    error: t.string(),
    metadata: t.field({ type: 'JSON', description: 'An object.' }),
  }),
});

const Exchange = builder.objectRef<Turns['exchanges'][number]>('Exchange').implement({
  description: 'One message of the user, and the text that it was shown in answer.',
  fields: (t) => ({ user: t.exposeString('user'), assistant: t.exposeString('assistant') }),
});

const Dialogue = builder.objectRef<{ turns: Turns; error?: string }>('Dialogue').implement({
  description: 'What the turns of a conversation add up to.',
  fields: (t) => ({
    messages: t.field({
      type: 'JSON',
      description: "The conversation as the plugin contract's messages, without the system's.",
      resolve: ({ turns }) => turns.messages as Json,
    }),
    exchanges: t.field({
      type: [Exchange],
      description: 'For `simulateUserTurn`.',
      resolve: ({ turns }) => turns.exchanges,
    }),
    output: t.field({
      type: 'JSON',
      description: 'Fields for `OutputInput`: the last answer, with the transcript and the totals of all turns.',
      resolve: ({ turns }) => JSON.parse(JSON.stringify(turns.output())),
    }),
    error: t.exposeString('error', { nullable: true, description: 'Why the last turn failed, if it did.' }),
  }),
});

builder.queryField('dialogue', (t) =>
  t.field({
    type: Dialogue,
    description: `Joins up to ${MOST_TURNS} turns of a conversation with a simulated user. It reads and stores nothing.`,
    extensions: { forProjectKeys: true },
    args: { turns: t.arg({ type: [DialogueTurnInput], required: true }) },
    resolve(_, args) {
      if (args.turns.length > MOST_TURNS) throw limitExceeded(`A conversation has at most ${MOST_TURNS} turns.`);
      const turns = new Turns();
      let error: string | undefined;
      for (const [at, { message, toolCalls, metadata, ...fields }] of args.turns.entries()) {
        const checked = {
          toolCalls: toolCalls?.map(presentFields),
          metadata: checkObject(metadata, `turns[${at}].metadata`),
        };
        try {
          error = turns.add(message, presentFields<TaskOutput>({ ...fields, ...checked }));
        } catch (thrown) {
          throw thrown instanceof BadValue ? badInput(`The transcript of turn ${at + 1} ${thrown.message}`) : thrown;
        }
      }
      return { turns, error };
    },
  }),
);
