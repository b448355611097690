// The public side of a simulated user. conversations.ts runs it, and is loaded only when one is used.
import type { JsonObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import type { ChatMessage } from '../../plugin/index.ts';
import { badInput } from '../errors.ts';
import type { TaskItem } from './options.ts';

/** What the application is given on each turn. The scenario is not in it, since only the user knows that. */
export interface Turn<State = JsonObject> extends Omit<TaskItem, 'input'> {
  /** Counts from 1. */
  turn: number;
  /** What the user has just said. */
  message: string;
  /** The conversation so far, with tool calls and their results. It ends with `message`. */
  messages: ChatMessage[];
  /** Different for each conversation, trials included. */
  conversationId: string;
  /** The same object on every turn of one conversation, and empty on the first. */
  state: Partial<State>;
}

/** Returns this turn's answer, or a `TaskResult` with this turn's tool calls and usage. */
export type Respond<Output = unknown, State = JsonObject> = (
  turn: Turn<State>,
  context: { signal: AbortSignal },
) => Output | Promise<Output>;

export interface SimulatedUserOptions<State = JsonObject> {
  /** The model that plays the user. The server's judge unless given. */
  model?: string;
  provider?: string;
  /** 1 unless given, so that trials differ. */
  temperature?: number;
  /** For scenarios with no `max_turns`. 20 unless given. */
  maxTurns?: number;
  /** Caps what the user spends in the whole experiment. The experiment's `maxCostUsd` unless given. */
  maxCostUsd?: number;
  /** Is asked after each answer, which is then the last of `messages`. True ends the conversation. */
  stopWhen?(turn: Turn<State>): boolean | Promise<boolean>;
}

/** A task that is a whole conversation. */
export interface Conversation<Output = unknown> {
  respond: Respond<Output, unknown>;
  user: SimulatedUserOptions<unknown>;
}

const OPTIONS = ['model', 'provider', 'temperature', 'maxTurns', 'maxCostUsd', 'stopWhen'];

/** Makes a `task` that reads each item's input as a scenario, and has a script or a model play its user. */
export function simulateUser<Output, State = JsonObject>(
  respond: Respond<Output, State>,
  user: SimulatedUserOptions<State> = {},
): Conversation<Output> {
  if (typeof respond !== 'function') throw badInput('simulateUser needs a function from a turn to its answer.');
  const unknown = Object.keys(user).find((key) => !OPTIONS.includes(key));
  if (unknown) throw badInput(`simulateUser has no option ${quoted(unknown)}.${didYouMean(unknown, OPTIONS)}`);
  if (user.stopWhen !== undefined && typeof user.stopWhen !== 'function')
    throw badInput('stopWhen must be a function from a turn to true or false.');
  return { respond, user } as Conversation<Output>;
}

export const isConversation = (task: unknown): task is Conversation =>
  typeof task === 'object' && task !== null && 'respond' in task && 'user' in task;
