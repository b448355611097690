// A transcript as a judge is shown it: every message whole, under a number by which the judge can name it.
import { type ChatMessage, type Json, type Sample, toolResultsOf, z } from 'evalgraph/plugin';
import { shorten } from './_asking.ts';

type ShownCall = { name: string; arguments?: Json; outcome?: typeof NOT_RECORDED };

export type Turn = {
  turn: number;
  role: string;
  /** In a tool's turn, the tool that answers and the turn that called it. */
  tool?: string;
  called_in_turn?: number;
  failed?: true;
  content?: string;
  tool_calls?: ShownCall[];
};

export const NOT_RECORDED = 'not recorded';

/** What the model thought is left out: it is no evidence, and the user never saw it. */
export function turnsOf({ transcript = [] }: Pick<Sample, 'transcript'>): Turn[] {
  const results = toolResultsOf(transcript);
  const calls = transcript.flatMap((message, at) => (message.toolCalls ?? []).map((call) => ({ call, turn: at + 1 })));
  const callOf = new Map(calls.map((made) => [results.get(made.call), made]));
  return transcript.map((message, at) => ({
    turn: at + 1,
    role: message.role,
    tool: callOf.get(message)?.call.name ?? message.toolName,
    called_in_turn: callOf.get(message)?.turn,
    failed: message.failed,
    content: message.content || (message.toolCalls ? undefined : ''),
    tool_calls: message.toolCalls?.map((call) => ({
      name: call.name,
      arguments: call.arguments,
      outcome: results.has(call) ? undefined : NOT_RECORDED,
    })),
  }));
}

export const ABOUT_TURNS = `The \`transcript\` block lists every turn of the conversation, each with its number. The user and the assistant write turns, and the assistant may call tools. A turn with the role "tool" holds what a tool really returned.

What the assistant says that it did, found or checked is a claim, and no evidence. The evidence is its tool calls, with their exact arguments, and what the tools returned. A call whose result is an error, or is marked as failed, did nothing, while an empty result means that it ran. The user sees only the assistant's words, so the user's thanks or agreement is no evidence either.`;

export const lacksResult = ({ tool_calls = [] }: Turn): boolean => tool_calls.some(({ outcome }) => outcome);

/** A verdict's field for a turn. Not every provider can enforce a null, so 0 stands for none. */
export const turnNumber = (turns: Turn[]) => z.int().min(0).max(turns.length);

/** Why this turn cannot be the one in which the assistant went wrong, if it cannot. */
export function whyNotAssistants(turns: Turn[], number: number): string | undefined {
  const role = turns[number - 1]?.role;
  if (role === 'assistant') return undefined;
  const given = role === undefined ? 'no turn is named' : `turn ${number} has the role "${role}"`;
  return `${given}. Name the assistant's turn in which it went wrong`;
}

/** Such as `Turn 4 (calls refund)`. It says what stands there, so that a reader can find it without counting. */
export function nameOfTurn(turns: Turn[], number: number): string {
  const { tool_calls = [], content = '' } = turns[number - 1] ?? {};
  const tools = [...new Set(tool_calls.map(({ name }) => name))].join(', ');
  return `Turn ${number} (${tools ? `calls ${shorten(tools, 80)}` : `"${shorten(content.trim().replace(/\s+/g, ' '), 60)}"`})`;
}

export const messagesBy = (role: string, transcript: ChatMessage[] = []): ChatMessage[] =>
  transcript.filter((message) => message.role === role && message.content.trim());
