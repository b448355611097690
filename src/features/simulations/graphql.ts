import { orRefusal } from '../../base/errors.ts';
import { builder } from '../../graphql/builder.ts';
import { idOf } from '../../graphql/global-id.ts';
import { Experiment } from '../experiments/graphql/experiment.ts';
import { ConversationEnding } from '../experiments/graphql/simulation.ts';
import './dialogue.ts';
import { DEFAULT_MAX_TURNS, MOST_TURNS } from './scenario.ts';
import { type SimulationSummary as Summary, summariseSimulations } from './summary.ts';
import { checkSimulation, simulateUserTurn, type UserTurn } from './user-turn.ts';

const SimulatedUserInput = builder.inputType('SimulatedUserInput', {
  description: 'How the user is played.',
  fields: (t) => ({
    model: t.string({ description: "The default is the operator's judge." }),
    provider: t.string({ description: "One of the operator's providers, by id." }),
    temperature: t.float({ description: 'The default is 1, so that trials differ.' }),
    maxTurns: t.int({
      description: `For scenarios with no \`max_turns\`. From 1 to ${MOST_TURNS}. The default is ${DEFAULT_MAX_TURNS}, or the length of a longer script.`,
    }),
    maxCostUsd: t.float({
      description: "Caps what the user spends in the whole experiment. The operator's `max_run_usd` holds too.",
    }),
  }),
});

const ExchangeInput = builder.inputType('ExchangeInput', {
  description: 'One message of the user, and the answer to it.',
  fields: (t) => ({
    user: t.string({ required: true }),
    assistant: t.string({ required: true, description: 'The text that the user is shown, without tool calls.' }),
  }),
});

const SimulateUserTurnInput = builder.inputType('SimulateUserTurnInput', {
  description: 'A conversation that waits for its user.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    itemKey: t.string({
      required: true,
      description:
        "The item's input is the scenario: a goal as text, a script as a list of texts, or an object with `goal`, `persona`, `facts`, `script` and `max_turns`.",
    }),
    trial: t.int({ description: 'Counts from 1, which is the default.' }),
    exchanges: t.field({ type: [ExchangeInput], required: true, description: 'All so far. Empty at the start.' }),
    user: t.field({ type: SimulatedUserInput }),
  }),
});

const SimulatedUserTurn = builder.objectRef<UserTurn>('SimulatedUserTurn').implement({
  description: 'Either a message or an ending, with what this turn took.',
  fields: (t) => ({
    message: t.exposeString('message', { nullable: true, description: 'What to give the application next.' }),
    endedBy: t.expose('endedBy', { type: ConversationEnding, nullable: true }),
    reason: t.exposeString('reason', { nullable: true, description: "The user's own reason, or how it failed." }),
    halted: t.boolean({
      description: 'The user failed in a way that would fail every other conversation, such as by a spent budget.',
      resolve: ({ halted }) => halted ?? false,
    }),
    model: t.exposeString('model', { nullable: true, description: 'Null if no model was asked.' }),
    modelCalls: t.exposeInt('modelCalls'),
    inputTokens: t.exposeInt('inputTokens', { nullable: true }),
    outputTokens: t.exposeInt('outputTokens', { nullable: true }),
    costUsd: t.exposeFloat('costUsd', { nullable: true, description: 'Null when unknown.' }),
  }),
});

const EndingCount = builder.objectRef<Summary['endings'][number]>('EndingCount').implement({
  description: 'How many conversations ended in one way.',
  fields: (t) => ({ endedBy: t.expose('endedBy', { type: ConversationEnding }), count: t.exposeInt('count') }),
});

const SimulationSummary = builder.objectRef<Summary>('SimulationSummary').implement({
  description: "The simulated user's totals over the recorded conversations. One is null if any part is unknown.",
  fields: (t) => ({
    conversations: t.exposeInt('conversations'),
    endings: t.expose('endings', { type: [EndingCount], description: 'The commonest first.' }),
    models: t.exposeStringList('models'),
    turns: t.exposeFloat('turns', { nullable: true }),
    modelCalls: t.exposeFloat('modelCalls', { nullable: true }),
    inputTokens: t.exposeFloat('inputTokens', { nullable: true }),
    outputTokens: t.exposeFloat('outputTokens', { nullable: true }),
    costUsd: t.exposeFloat('costUsd', { nullable: true }),
    durationMs: t.exposeFloat('durationMs', { nullable: true }),
  }),
});

builder.prismaObjectFields(Experiment, (t) => ({
  simulation: t.field({
    type: SimulationSummary,
    nullable: true,
    description: 'Null unless a simulated user took part. None of this counts in `usage`.',
    resolve: ({ id }, _, { db }) => summariseSimulations(db, id),
  }),
  simulationObstacle: t.string({
    nullable: true,
    description: 'Why this user could not be played on its items, such as a malformed scenario. Null if it could.',
    args: { user: t.arg({ type: SimulatedUserInput }) },
    resolve: async (experiment, { user }, context) =>
      (await orRefusal(() => checkSimulation(context, experiment, user ?? {})))?.message,
  }),
}));

builder.mutationField('simulateUserTurn', (t) =>
  t.field({
    type: SimulatedUserTurn,
    description:
      "Gives the simulated user's next message, or ends the conversation. Nothing is stored but the spending: record the conversation with `recordOutputs`, with its `simulation`.",
    args: { input: t.arg({ type: SimulateUserTurnInput, required: true }) },
    resolve: (_, { input }, context) => simulateUserTurn(context, idOf(input.experimentId), input),
  }),
);
