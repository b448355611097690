// Material that does not fit a judge's context is never shortened. It costs its sample an ERROR that says so.
import { grouped } from '../../formats/limits.ts';
import type { ChatReply, ChatRequest } from '../calls.ts';
import { type ModelError, tooLongError } from '../failures.ts';
import type { JudgeQuestion } from './prompt.ts';

/** Servers stop a token or two before the end of the context. */
const SLACK = 2;
const isNearMultiple = (tokens: number, unit: number): boolean => (tokens + SLACK) % unit <= 2 * SLACK;

/**
 * A prompt that nearly fills the context leaves no room for the verdict. Servers report that as they do the limit on
 * output tokens, but the reply is then shorter than that limit, and ends where a context would: at a round number.
 */
export function checkRoomForVerdict({ maxTokens }: ChatRequest, { finish, usage }: ChatReply): void {
  const { inputTokens, outputTokens } = usage;
  if (finish !== 'length' || inputTokens === undefined || outputTokens === undefined) return;
  const total = inputTokens + outputTokens;
  if (outputTokens >= (maxTokens ?? Infinity) || !(isNearMultiple(total, 256) || isNearMultiple(total, 1_000))) return;
  throw tooLongError(
    `The prompt took ${grouped(inputTokens)} tokens, and the model's context was full after ${grouped(outputTokens)} more. Give the model a longer context.`,
  );
}

/** Names the largest part of the question, before the provider's own words. */
export function explainTooLong({ instructions, data }: JudgeQuestion, error: ModelError): ModelError {
  const sizes = Object.entries(data).map(([name, value]) => ({
    name,
    characters: (typeof value === 'string' ? value : JSON.stringify(value)).length,
  }));
  const { name, characters } = sizes.reduce((largest, one) => (one.characters > largest.characters ? one : largest), {
    name: 'instructions',
    characters: instructions.length,
  });
  return tooLongError(
    `The material is too long for the judge, and no part of it is judged alone. Its largest part is the ${name}, with ${grouped(characters)} characters. ${error.message}`,
  );
}
