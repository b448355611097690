// The conversation that an input, some tool calls and an answer amount to.
import { asText, isObject, type Json } from '../../base/json.ts';
import type { ChatMessage } from './message.ts';
import { conversationIn } from './read.ts';
import { type AnsweredCall, finalAnswerOf } from './transcript.ts';

export interface Exchange {
  input?: Json;
  toolCalls?: AnsweredCall[];
  output?: Json;
  reasoning?: string;
}

const QUESTION_KEYS = ['question', 'query', 'input', 'prompt', 'message', 'user_input', 'user_message'];

/** A chat as its messages, a question with a history as both, and any other input as what the user said. */
export function messagesOfInput(input: Json | undefined): ChatMessage[] {
  if (input == null || input === '') return [];
  const chat = conversationIn(input);
  if (!isObject(input)) return chat ?? [{ role: 'user', content: asText(input) }];
  const question = QUESTION_KEYS.map((key) => input[key]).find((text) => typeof text === 'string');
  if (!chat) {
    const isAll = Object.entries(input).every(([key, value]) => value === question || key === 'history');
    return [{ role: 'user', content: question !== undefined && isAll ? question : asText(input) }];
  }
  return question && chat.at(-1)?.content !== question ? [...chat, { role: 'user', content: question }] : chat;
}

/** The message that asks for a call, and the one that answers it if anything is known of how it ended. */
export function messagesOfCall({ name, arguments: given, result, success }: AnsweredCall, id?: string): ChatMessage[] {
  const call = { ...(id && { id }), name, ...(given !== undefined && { arguments: given }) };
  const asking: ChatMessage = { role: 'assistant', content: '', toolCalls: [call] };
  if (result === undefined && success === undefined) return [asking];
  const link = id ? { toolCallId: id } : { toolName: name };
  return [
    asking,
    { role: 'tool', content: asText(result ?? undefined), ...link, ...(success === false && { failed: true }) },
  ];
}

/** Each call is a step of its own, since nothing says which were made together. */
const messagesOfCalls = (calls: AnsweredCall[]): ChatMessage[] =>
  calls.flatMap((call, at) => messagesOfCall(call, `call-${at + 1}`));

function messagesOfAnswer({ output, reasoning }: Exchange): ChatMessage[] {
  if (output == null) return [];
  return [{ role: 'assistant', content: asText(output), ...(reasoning && { reasoning }) }];
}

/** An application may return the messages that it added, or the whole chat, as its output. */
function chatReturned(output: Json | undefined): ChatMessage[] | undefined {
  const chat = typeof output === 'object' ? conversationIn(output) : undefined;
  return chat?.some(({ role }) => role === 'assistant') ? chat : undefined;
}

/**
 * The recorded conversation, with whichever of the question, the tool calls and the answer it leaves out.
 * With none recorded, it is made of those alone. Undefined if the application neither said nor called anything.
 */
export function wholeConversation(exchange: Exchange, recorded: ChatMessage[] = []): ChatMessage[] | undefined {
  const returned = chatReturned(exchange.output);
  const known = recorded.length > 0 ? recorded : (returned ?? []);
  const last = known.at(-1);
  const endsInWords = last?.role === 'assistant' && !last.toolCalls;
  const answered = returned || endsInWords || asText(exchange.output ?? undefined) === finalAnswerOf(known);
  const messages = answered ? [...known] : [...known, ...messagesOfAnswer(exchange)];

  const unseen = messages.some(({ toolCalls }) => toolCalls) ? [] : messagesOfCalls(exchange.toolCalls ?? []);
  const answerAt = messages.findLastIndex(({ role }) => role === 'assistant');
  const split = answerAt < 0 ? messages.length : answerAt;
  const work = [...messages.slice(0, split), ...unseen, ...messages.slice(split)];
  if (!work.some(({ role }) => role === 'assistant')) return undefined;
  if (work.some(({ role }) => role === 'user')) return work;
  const start = work.findIndex(({ role }) => role !== 'system' && role !== 'developer');
  return [...work.slice(0, start), ...messagesOfInput(exchange.input), ...work.slice(start)];
}
