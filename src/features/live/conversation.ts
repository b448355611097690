// Finds the question and the answer in whatever a trace has as its input and output.
import { isObject, type Json } from '../../base/json.ts';
import { asText } from '../../plugin/index.ts';
import { structuredMessage } from '../traces/conventions/content.ts';
import type { Turn } from './interactions.ts';

function turnsIn(value: Json | undefined): Turn[] {
  const list = isObject(value) ? (value.messages ?? value.history ?? (value.role ? [value] : [])) : value;
  if (!Array.isArray(list)) return [];
  const turns = list.map(structuredMessage).map(({ role, content }) => ({ role, content }));
  return turns.filter(({ role, content }) => ['user', 'assistant', 'system'].includes(role) && content.trim());
}

const textUnder = (value: Json | undefined, keys: string[]): string | undefined =>
  keys.map((key) => (isObject(value) ? value[key] : undefined)).find((text) => typeof text === 'string');

export function questionIn(input: Json | undefined): { question: string; history?: Turn[] } {
  const [named, turns] = [textUnder(input, ['question', 'query', 'input', 'prompt']), turnsIn(input)];
  const last = named === undefined ? turns.findLastIndex(({ role }) => role === 'user') : turns.length;
  const history = turns.slice(0, Math.max(last, 0));
  const question = named ?? turns[last]?.content ?? asText(input ?? undefined);
  return { question, history: history.some(({ role }) => role !== 'system') ? history : undefined };
}

export const answerIn = (output: Json | undefined): string =>
  textUnder(output, ['answer', 'output', 'response', 'text']) ??
  turnsIn(output).findLast(({ role }) => role === 'assistant')?.content ??
  asText(output ?? undefined);
