// The turns of one conversation, and the output that they add up to.
import { asText, type Json } from '../base/json.ts';
import { wholeConversation } from '../formats/messages/exchange.ts';
import {
  callsShownIn,
  completedCalls,
  finalAnswerOf,
  readTranscript,
  toolCallsOf,
} from '../formats/messages/transcript.ts';
import type { ChatMessage } from '../plugin/index.ts';
import type { TaskOutput } from './attempt.ts';

interface AnsweredTurn {
  message: string;
  result: TaskOutput;
  /** What the application added to the conversation. */
  added: ChatMessage[];
}

/** Unknown if any part is, because a total that is too low would pass a limit. */
export function totalOf<Field extends string>(
  parts: { [key in Field]?: number | null }[],
  field: Field,
): number | undefined {
  const known = parts.flatMap((part): number | [] => part[field] ?? []);
  return known.length === parts.length ? known.reduce((sum, amount) => sum + amount, 0) : undefined;
}

const isAssistant = ({ role }: ChatMessage): boolean => role === 'assistant';

/**
 * Where the user's message stands in what the application returned, or -1. It need not be the last with that role,
 * since an agent may prompt its model again within a turn. Nor need it be there word for word.
 */
function placeOf(message: string, given: ChatMessage[], earlier: AnsweredTurn[]): number {
  const asked = [...given.keys()].filter((at) => given[at]?.role === 'user');
  const answerBefore = (at: number): string | undefined =>
    given[at - 1]?.role === 'assistant' ? given[at - 1]?.content : undefined;
  const lastAnswer = earlier.at(-1)?.added.findLast(isAssistant)?.content;
  const firstReply = given.findIndex(isAssistant);
  return (
    asked.findLast((at) => given[at]?.content === message) ??
    asked.findLast((at) => lastAnswer && answerBefore(at) === lastAnswer) ??
    asked.findLast((at) => given[at]?.content.includes(message)) ??
    // In a whole chat, each earlier turn has ended in an answer.
    asked.filter((at) => answerBefore(at) !== undefined)[earlier.length - 1] ??
    asked.findLast((at) => firstReply < 0 || at < firstReply) ??
    -1
  );
}

export class Dialogue {
  readonly #turns: AnsweredTurn[] = [];
  /** These stay out of `messages`, or an application that adds its system prompt on each turn would send it twice. */
  #systemMessages: ChatMessage[] = [];

  get length(): number {
    return this.#turns.length;
  }

  get messages(): ChatMessage[] {
    return this.#turns.flatMap(({ message, added }) => [{ role: 'user', content: message }, ...added]);
  }

  /** What a person would have seen: the application's words, without its tool calls. */
  get exchanges(): { user: string; assistant: string }[] {
    return this.#turns.map(({ message, added }) => ({
      user: message,
      assistant: added.flatMap((one) => (isAssistant(one) && one.content.trim() ? one.content : [])).join('\n\n'),
    }));
  }

  /** Gives the error of a turn that failed. An application may return the whole chat, or only what it added. */
  add(message: string, result: TaskOutput): string | undefined {
    const given = wholeConversation(result, result.transcript == null ? [] : readTranscript(result.transcript)) ?? [];
    const own = given.slice(placeOf(message, given, this.#turns) + 1).filter(({ role }) => role !== 'system');
    // In a whole chat, the calls of earlier turns hide that this turn's are given only beside it.
    const added = wholeConversation({ toolCalls: result.toolCalls }, own) ?? own;
    if (this.#systemMessages.length === 0) this.#systemMessages = given.filter(({ role }) => role === 'system');
    this.#turns.push({ message, result, added });
    return result.error ?? (added.some(isAssistant) ? undefined : `It returned nothing on turn ${this.length}.`);
  }

  /** The last answer, with the tool calls, documents, time and usage of all turns. */
  output(): TaskOutput {
    const last = this.#turns.at(-1);
    if (!last) return {};
    const results = this.#turns.map(({ result }) => result);
    const toolCalls = this.#turns.flatMap(({ result, added }) =>
      completedCalls(result.toolCalls ?? [], toolCallsOf(added)),
    );
    // Bare answers do not show that no tool was called.
    const reportsCalls =
      toolCalls.length > 0 || (results.some((one) => one.toolCalls ?? one.transcript) && callsShownIn(this.messages));
    const withTotals = results.map((one) => ({
      totalTokens: one.totalTokens ?? totalOf([{ count: one.inputTokens }, { count: one.outputTokens }], 'count'),
    }));
    const answer = finalAnswerOf(last.added);
    const metadata = results.flatMap((one) => one.metadata ?? []);
    return {
      output: asText(last.result.output) === answer ? last.result.output : answer,
      transcript: [...this.#systemMessages, ...this.messages] as Json,
      toolCalls: reportsCalls ? toolCalls : undefined,
      documents: results.some(({ documents }) => documents) ? results.flatMap((one) => one.documents ?? []) : undefined,
      metadata: metadata.length > 0 ? Object.assign({}, ...metadata) : undefined,
      latencyMs: totalOf(results, 'latencyMs'),
      inputTokens: totalOf(results, 'inputTokens'),
      outputTokens: totalOf(results, 'outputTokens'),
      totalTokens: totalOf(withTotals, 'totalTokens'),
      costUsd: totalOf(results, 'costUsd'),
    };
  }
}
