// Reads an app config's `prompt` and `model` as something that can be run.
import { z } from 'zod';
import { badInput } from '../../base/errors.ts';
import { type JsonObject, presentFields } from '../../base/json.ts';
import { messagesOf, ROLES } from '../../base/prompt.ts';
import { checkShape } from '../../base/shape.ts';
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
  stop: z.array(z.string()).optional(),
  frequency_penalty: z.number().optional(),
  presence_penalty: z.number().optional(),
  reasoning_effort: z.string().optional(),
  verbosity: z.string().optional(),
  response_format: z.record(z.string(), z.json()).optional(),
});

/** `place` names the prompt in errors. */
export function checkMessages(prompt: JsonObject, place: string): Prompting {
  const given = messagesOf(prompt);
  if (given === undefined) throw badInput(`${place} has no messages. Give prompt.messages, each a role and content.`);
  const messages = checkShape(messagesShape, given, () => place, ['prompt', 'messages']);
  if (!messages.some(({ role }) => role === 'user')) throw badInput(`${place} needs a message from the user.`);
  return { messages };
}

export function runnablePrompt(content: PromptContent, place: string): RunnablePrompt {
  const { messages } = checkMessages(content.prompt, place);
  const { name, ...named } = content.model;
  const settings = checkShape(modelShape, { model: name, ...named }, () => place, ['model']);
  const { model, provider, temperature, max_tokens: maxTokens, ...params } = settings;
  return { model, provider, params: presentFields(params), prompting: { messages, temperature, maxTokens } };
}
