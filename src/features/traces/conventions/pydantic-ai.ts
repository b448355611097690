// What Pydantic AI adds to the GenAI conventions.
import type { Json, JsonObject } from '../../../base/json.ts';
import type { ChatMessage } from '../../../formats/messages/message.ts';
import { readMessages } from '../../../formats/messages/read.ts';
import { asList, parsed } from '../../../formats/messages/values.ts';
import { asAmount, first } from './attributes.ts';
import type { Convention } from './convention.ts';

const RUN_MESSAGES = ['pydantic_ai.all_messages', 'all_messages_events'];

/** A run records its whole conversation. Its input ends with the first new message from the user. */
function askedInRun(attributes: JsonObject): ChatMessage[] {
  const all = asList(first(attributes, ...RUN_MESSAGES));
  const firstNew = asAmount(attributes['pydantic_ai.new_message_index']);
  const fromUser = (entry: Json, at: number): boolean =>
    at >= (firstNew ?? 0) && readMessages([entry]).some(({ role }) => role === 'user');
  // The first version of its format does not say which messages are new.
  const end = 'all_messages_events' in attributes ? all.findLastIndex(fromUser) : all.findIndex(fromUser);
  return readMessages(end < 0 ? all.slice(0, firstNew) : all.slice(0, end + 1));
}

export const pydanticAi: Convention = {
  keys: {
    input: [...RUN_MESSAGES, 'tool_arguments'],
    output: ['final_result', 'tool_response'],
    costUsd: ['operation.cost'],
  },
  value: (attributes, side) =>
    parsed(side === 'input' ? attributes.tool_arguments : (attributes.final_result ?? attributes.tool_response)),
  messages: (attributes, side) => (side === 'input' ? askedInRun(attributes) : undefined),
};
