// An item's input may be a chat so far. A transcript that starts by repeating it holds calls that others made.
import { canonicalJson, isObject, type Json } from '../../base/json.ts';
import type { ChatMessage } from './message.ts';
import { type AnsweredCall, readableTranscript, readTranscript, toolCallsOf } from './transcript.ts';

const said = (messages: ChatMessage[], speaker: string): string[] =>
  messages.flatMap(({ role, content }) => (role === speaker ? content.trim() : []));

const requests = (messages: ChatMessage[]): string[] =>
  toolCallsOf(messages).map((call) => canonicalJson([call.name, call.arguments ?? null]));

const startsWith = (whole: string[], start: string[]): boolean => start.every((entry, at) => entry === whole[at]);

/** The chat in an item's input, if it has tool calls. */
export function historyWithCalls(input: Json | undefined): ChatMessage[] | undefined {
  const chat = (isObject(input) && input.history) || input;
  const history = chat == null ? undefined : readableTranscript(chat);
  return history?.some(({ toolCalls }) => toolCalls) ? history : undefined;
}

/**
 * How many of a conversation's first calls only repeat the history. None do if the assistant adds nothing, since the
 * input is then the very conversation that is to be scored.
 */
export function repeatedCallCount(messages: ChatMessage[], history: ChatMessage[]): number {
  const earlier = requests(history);
  const continues =
    said(messages, 'assistant').length > said(history, 'assistant').length &&
    startsWith(said(messages, 'user'), said(history, 'user')) &&
    startsWith(requests(messages), earlier);
  return continues ? earlier.length : 0;
}

/** Takes out of an output's calls those that its transcript repeats from the input. The transcript must be readable. */
export function withOwnCalls<Output extends { transcript?: Json; toolCalls?: AnsweredCall[] | null }>(
  output: Output,
  input: Json | undefined,
): Output {
  const { transcript, toolCalls } = output;
  const history = transcript == null ? undefined : historyWithCalls(input);
  if (!history || !toolCalls) return output;
  const messages = readTranscript(transcript ?? null);
  // A list of another length did not follow from the transcript.
  if (toolCalls.length !== toolCallsOf(messages).length) return output;
  return { ...output, toolCalls: toolCalls.slice(repeatedCallCount(messages, history)) };
}
