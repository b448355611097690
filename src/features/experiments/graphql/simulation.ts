import { ENDINGS } from '../../../evaluation/simulation.ts';
import { builder } from '../../../graphql/builder.ts';
import type { Ending, Simulation as SimulationShape } from '../../../plugin/sample.ts';

export const ConversationEnding = builder.enumType('ConversationEnding', {
  description: 'Why a conversation with a simulated user ended.',
  values: Object.fromEntries(Object.entries(ENDINGS).map(([name, description]) => [name, { description }])) as Record<
    Ending,
    { description: string }
  >,
});

const TURNS = 'How many messages of the user the application was given.';
const DURATION = "The time spent waiting for the user. It is no part of the output's latency.";

export const Simulation = builder.objectRef<SimulationShape>('Simulation').implement({
  description: "The simulated user's side of one conversation. None of it counts in the application's usage.",
  fields: (t) => ({
    endedBy: t.expose('endedBy', { type: ConversationEnding }),
    reason: t.exposeString('reason', { nullable: true, description: "The user's own reason, or how it failed." }),
    turns: t.exposeInt('turns', { description: TURNS }),
    model: t.exposeString('model', { nullable: true, description: 'Null if only a script spoke.' }),
    modelCalls: t.exposeInt('modelCalls', { nullable: true }),
    inputTokens: t.exposeInt('inputTokens', { nullable: true }),
    outputTokens: t.exposeInt('outputTokens', { nullable: true }),
    costUsd: t.exposeFloat('costUsd', { nullable: true, description: 'Null when unknown.' }),
    durationMs: t.exposeFloat('durationMs', { nullable: true, description: DURATION }),
  }),
});

export const SimulationInput = builder.inputType('SimulationInput', {
  description: "The simulated user's side of one conversation. Leave out an amount that any of its turns left unknown.",
  fields: (t) => ({
    endedBy: t.field({ type: ConversationEnding, required: true }),
    reason: t.string(),
    turns: t.int({ required: true, description: TURNS }),
    model: t.string(),
    modelCalls: t.int(),
    inputTokens: t.int(),
    outputTokens: t.int(),
    costUsd: t.float(),
    durationMs: t.float({ description: DURATION }),
  }),
});
