// A recorded conversation, and what follows from it: the final answer and the tool calls.
import { canonicalJson, isObject, type Json } from '../../base/json.ts';
import { listed, quoted } from '../../base/words.ts';
import { grouped } from '../limits.ts';
import { decoded, fromJsonText } from '../read/values.ts';
import { BadValue } from '../record.ts';
import { asPlainMessages } from './agent-entries.ts';
import { langChainMessage } from './langchain-message.ts';
import { hasNamelessCall, hasUnreadCall } from './listed-calls.ts';
import type { ChatMessage, RequestedCall } from './message.ts';
import { isMessage, readMessages } from './read.ts';
import { parsed } from './values.ts';

export const MAX_TRANSCRIPT_MESSAGES = 50_000;
const ROLES = ['system', 'developer', 'user', 'assistant', 'tool'];

/** A tool call with what came of it. `success` is absent where the conversation does not say. */
export type AnsweredCall = { name: string; arguments?: Json; result?: Json; success?: boolean };

/** The entries of a list of messages, or of a request that holds one, with its system prompt first. */
function entriesOf(given: Json | undefined): Json[] | undefined {
  if (Array.isArray(given)) return given;
  if (!isObject(given)) return undefined;
  if (isMessage(given)) return [given];
  const entries = [given.messages, given.input, given.contents].find(Array.isArray);
  const system = given.system ?? given.instructions;
  return entries && system ? [{ role: 'system', content: system }, ...entries] : entries;
}

/** The start of a list of messages as text, which may have been cut short, as a spreadsheet cuts a long cell. */
const opensAsMessages = (text: string): boolean => /^\s*\[\s*\{/.test(text) && /["']role["']\s*:/.test(text);

/** Whether a value is meant as a conversation. A column named "transcript" may as well hold the words of a recording. */
export function isTranscript(value: Json | undefined): boolean {
  const given = decoded(value);
  return typeof given === 'string'
    ? opensAsMessages(given)
    : (entriesOf(given)?.some((entry) => asPlainMessages(entry).some(isMessage)) ?? false);
}

/**
 * What may be joined into one message: the pieces of an entry, and the Responses API's items that follow it. Whole
 * messages stay apart, or nine steps whose results were not recorded would count as one.
 */
function groupsOf(entries: Json[], plain: Json[][]): Json[][] {
  const groups: Json[][] = [];
  for (const [at, entry] of entries.entries()) {
    const isItem = isObject(entry) && typeof entry.type === 'string' && !langChainMessage(entry);
    if (!isItem || at === 0) groups.push([]);
    for (const piece of plain[at] ?? []) groups.at(-1)?.push(piece);
  }
  return groups;
}

/** Throws `BadValue` unless every entry is a message: one that was left out unseen could be the call that matters. */
export function readTranscript(value: Json): ChatMessage[] {
  const given = decoded(value);
  const entries = entriesOf(typeof given === 'string' && opensAsMessages(given) ? fromJsonText(given) : given);
  if (!entries)
    throw new BadValue(`holds ${quoted(value)}. Write a list of messages, as in [{"role": "user", "content": "Hi"}].`);
  if (entries.length > MAX_TRANSCRIPT_MESSAGES) {
    throw new BadValue(
      `has ${grouped(entries.length)} messages, which is over the limit of ${grouped(MAX_TRANSCRIPT_MESSAGES)}.`,
    );
  }
  const plain = entries.map(asPlainMessages);
  const stray = plain.findIndex((some) => !some.every(isMessage));
  if (stray >= 0)
    throw new BadValue(
      `has ${quoted(entries[stray] ?? null)} as message ${stray + 1}. A message has a "role" and a "content".`,
    );
  const nameless = plain.findIndex((some) => some.some(hasNamelessCall));
  if (nameless >= 0)
    throw new BadValue(
      `has a call that names no tool in message ${nameless + 1}. Write calls as {"name": "search", "arguments": {}}.`,
    );
  const unread = plain.findIndex((some) => some.some(hasUnreadCall));
  if (unread >= 0)
    throw new BadValue(
      `has a call of an unknown shape in message ${unread + 1}. Write it as "tool_calls": [{"name": "search", "arguments": {}}].`,
    );
  const messages = groupsOf(entries, plain).flatMap((group) => readMessages(group));
  const stranger = messages.find(({ role }) => !ROLES.includes(role));
  if (stranger)
    throw new BadValue(`has a message with the role ${quoted(stranger.role)}. The roles are ${listed(ROLES)}.`);
  return messages;
}

/** Undefined where `readTranscript` would say why it cannot be read. */
export function readableTranscript(value: Json): ChatMessage[] | undefined {
  try {
    return readTranscript(value);
  } catch (error) {
    if (error instanceof BadValue) return undefined;
    throw error;
  }
}

/** The assistant's last words in its last turn. Words of an earlier turn answered another question. */
export function finalAnswerOf(messages: ChatMessage[]): string | undefined {
  const said = messages.slice(0, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  if (said.length === 0) return undefined;
  const turn = said.slice(said.findLastIndex(({ role }) => role === 'user') + 1);
  return turn.findLast(({ role, content }) => role === 'assistant' && content.trim())?.content ?? '';
}

/** The calls that have no result yet, by a key. Models reuse ids, so the latest message's calls come first. */
class OpenCalls {
  readonly #byKey = new Map<string, RequestedCall[]>();
  readonly results = new Map<RequestedCall, ChatMessage>();

  add(calls: RequestedCall[]): void {
    for (const call of calls.toReversed()) {
      const keys = call.id ? [`id ${call.id}`] : ['no id'];
      for (const key of [...keys, `name ${call.name}`, 'any']) {
        const stack = this.#byKey.get(key) ?? [];
        stack.push(call);
        this.#byKey.set(key, stack);
      }
    }
  }

  answer(key: string, result: ChatMessage): boolean {
    const stack = this.#byKey.get(key);
    for (let call = stack?.pop(); call; call = stack?.pop()) {
      if (this.results.has(call)) continue;
      this.results.set(call, result);
      return true;
    }
    return false;
  }
}

/** The message that answers each call: by its id or, where either has none, by the tool's name or in order. */
export function resultsOf(messages: ChatMessage[]): Map<RequestedCall, ChatMessage> {
  const open = new OpenCalls();
  for (const message of messages) {
    const { role, toolCalls, toolCallId, toolName } = message;
    if (toolCalls) open.add(toolCalls);
    if (role !== 'tool') continue;
    if (!toolCallId) open.answer(toolName ? `name ${toolName}` : 'any', message);
    else if (!open.answer(`id ${toolCallId}`, message)) open.answer('no id', message);
  }
  return open.results;
}

/** Names the tool in each of its results, for a reader. */
export function withToolNames(messages: ChatMessage[]): ChatMessage[] {
  const names = new Map([...resultsOf(messages)].map(([{ name }, result]) => [result, name]));
  return messages.map((message) => (names.has(message) ? { ...message, toolName: names.get(message) } : message));
}

/** Every call in order. Arguments that are not JSON stay the text that the model wrote. */
export function toolCallsOf(messages: ChatMessage[]): AnsweredCall[] {
  const results = resultsOf(messages);
  return messages
    .flatMap(({ toolCalls }) => toolCalls ?? [])
    .map((call) => {
      const { id: _, ...requested } = call;
      const result = results.get(call);
      return {
        ...requested,
        // Some providers write the arguments of a tool that takes none as empty text.
        ...(call.arguments === '' && { arguments: {} }),
        ...(result && { result: parsed(result.content) }),
        ...(result?.failed && { success: false }),
      };
    });
}

/** Undefined if tools answer and nothing calls them: the calls were left out, or are in a shape that is not known. */
export function callsShownIn(messages: ChatMessage[]): AnsweredCall[] | undefined {
  const calls = toolCallsOf(messages);
  return calls.length === 0 && messages.some(({ role }) => role === 'tool') ? undefined : calls;
}

const isSameCall = (listed: AnsweredCall | undefined, shown: AnsweredCall): boolean =>
  listed?.name === shown.name &&
  (listed.arguments == null || canonicalJson(decoded(listed.arguments)) === canonicalJson(shown.arguments));

/** A list may have only the calls of the last step, and must not hide those that the conversation shows before them. */
export function completedCalls(given: AnsweredCall[], shown: AnsweredCall[]): AnsweredCall[] {
  if (given.length >= shown.length) return given;
  const unplaced = [...given];
  const all = shown
    .toReversed()
    .map((call) => (isSameCall(unplaced.at(-1), call) ? { ...call, ...unplaced.pop() } : call));
  return unplaced.length === 0 ? all.reverse() : given;
}

/** The answer and the tool calls as they were given, or else as they follow from the conversation. */
export function withOutcome<Given extends { output?: Json; toolCalls?: AnsweredCall[] | null }>(
  given: Given,
  messages: ChatMessage[],
): Given {
  const answer = finalAnswerOf(messages);
  // Where the assistant never spoke, the application gave nothing.
  if (answer === undefined) return given;
  const shown = callsShownIn(messages);
  const toolCalls = shown ? completedCalls(given.toolCalls ?? [], shown) : (given.toolCalls ?? undefined);
  return { ...given, output: given.output ?? answer, toolCalls };
}
