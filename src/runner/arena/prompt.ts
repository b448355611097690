// Reads an app config's `prompt` and `model` as something that can be run.
import { z } from 'zod';
import { badInput } from '../../base/errors.ts';
import { type JsonObject, presentFields } from '../../base/json.ts';
import { messagesOf, type PromptMessage, ROLES } from '../../base/prompt.ts';
import { checkShape } from '../../base/shape.ts';
import { hasVariable } from '../../base/template.ts';
import type { Prompting } from './cases.ts';

const MAX_MESSAGES = 100;

export type PromptContent = { prompt: JsonObject; model: JsonObject };
export type RunnablePrompt = { model: string; provider?: string; params: JsonObject; prompting: Prompting };

const messagesShape = z
  .array(z.strictObject({ role: z.enum(ROLES), content: z.string().min(1) }))
  .min(1)
  .max(MAX_MESSAGES);

/** Only what shapes an answer. Any other parameter could reach another model or price than the one that is recorded. */
const modelShape = z.strictObject({
  model: z.string().trim().min(1),
  provider: z.string().min(1).optional(),
  temperature: z.number().min(0).optional(),
  max_tokens: z.int().min(1).optional(),
  top_p: z.number().min(0).max(1).optional(),
  top_k: z.int().min(0).optional(),
  seed: z.int().optional(),
  stop: z.union([z.string(), z.array(z.string())]).optional(),
  frequency_penalty: z.number().optional(),
  presence_penalty: z.number().optional(),
  reasoning_effort: z.string().optional(),
  verbosity: z.string().optional(),
  response_format: z.record(z.string(), z.json()).optional(),
});

/** Leaves out the keys that `runnablePrompt` would refuse. */
export const knownSettings = (model: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(model).filter(([key]) => key === 'name' || Object.hasOwn(modelShape.shape, key)));

/** `place` names the prompt in errors. */
export function checkMessages(prompt: JsonObject, place: string): { messages: PromptMessage[] } {
  if (prompt.messages !== undefined && typeof (prompt.template ?? prompt.user) === 'string')
    throw badInput(`${place} has both messages and a template, and only one could be sent. Remove the other.`);
  const given = messagesOf(prompt);
  if (given === undefined) throw badInput(`${place} has no messages. Give prompt.messages, each a role and content.`);
  const messages = checkShape(messagesShape, given, () => place, ['prompt', 'messages']);
  if (!messages.some(({ role }) => role === 'user')) throw badInput(`${place} needs a message from the user.`);
  return { messages };
}

export function runnablePrompt(content: PromptContent, place: string): RunnablePrompt {
  const { messages } = checkMessages(content.prompt, place);
  if (!messages.some((message) => hasVariable(message.content)))
    throw badInput(`${place} names no variable, so every item would get the same prompt. Add one, such as {{input}}.`);
  const { name, ...named } = presentFields<JsonObject>(content.model);
  const settings = checkShape(modelShape, { model: name, ...named }, () => place, ['model']);
  const { model, provider, temperature, max_tokens: maxTokens, seed, ...params } = settings;
  return { model, provider, params: presentFields(params), prompting: { messages, temperature, maxTokens, seed } };
}
