import type { Json } from '../base/json.ts';
import { historyWithCalls, repeatedCallCount } from '../formats/messages/history.ts';
import { readTranscript, toolCallsOf } from '../formats/messages/transcript.ts';
import { decoded } from '../formats/read/values.ts';
import { BadValue } from '../formats/record.ts';
import type { ToolCall } from './sample.ts';

/**
 * The list or object that a text spells, as JSON or as Python prints it. Any other value comes back as it is. It reads
 * as files are read, so an integer too long for a number becomes the same digits on both sides of a comparison.
 */
export const parseStructured = (value: Json, { python = true } = {}): Json => decoded(value, { python }) ?? null;

/**
 * The calls in a conversation of any shape that a transcript may have. Throws if it cannot be read. Given an item's
 * input as `after`, it leaves out the calls that only repeat the chat there.
 */
export function toolCallsIn(conversation: Json, { after }: { after?: Json } = {}): ToolCall[] {
  try {
    const messages = readTranscript(conversation);
    const history = historyWithCalls(after);
    return toolCallsOf(messages).slice(history ? repeatedCallCount(messages, history) : 0);
  } catch (error) {
    throw error instanceof BadValue ? new Error(`The conversation ${error.message}`) : error;
  }
}
