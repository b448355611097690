// Finds the question and the answer in whatever a trace has as its input and output.
import { isObject, type Json } from '../../base/json.ts';
import { conversationIn } from '../../formats/messages/read.ts';
import { asText, type ChatMessage } from '../../plugin/index.ts';

type Turn = Pick<ChatMessage, 'role' | 'content'>;

function turnsIn(value: Json | undefined): Turn[] {
  const turns = (conversationIn(value) ?? []).map(({ role, content }) => ({ role, content }));
  return turns.filter(({ role, content }) => ['user', 'assistant', 'system'].includes(role) && content.trim());
}

const textUnder = (value: Json | undefined, keys: string[]): string | undefined =>
  keys.map((key) => (isObject(value) ? value[key] : undefined)).find((text) => typeof text === 'string');

export function questionIn(input: Json | undefined): { question: string; history?: Turn[] } {
  const named = textUnder(input, ['question', 'query', 'input', 'prompt', 'message', 'user_input', 'user_message']);
  const turns = turnsIn(input);
  const last = named === undefined ? turns.findLastIndex(({ role }) => role === 'user') : turns.length;
  const history = turns.slice(0, Math.max(last, 0));
  const question = named ?? turns[last]?.content ?? textUnder(input, ['text']) ?? asText(input ?? undefined);
  return { question, history: history.some(({ role }) => role !== 'system') ? history : undefined };
}

export const answerIn = (output: Json | undefined): string =>
  textUnder(output, ['answer', 'output', 'response', 'text']) ??
  turnsIn(output).findLast(({ role }) => role === 'assistant')?.content ??
  asText(output ?? undefined);
