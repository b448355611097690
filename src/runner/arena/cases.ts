import { badInput } from '../../base/errors.ts';
import { asText, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { fillTemplate, TemplateError } from '../../base/template.ts';
import { quoted } from '../../base/words.ts';
import type { ChatRequest, Message } from '../../models/calls.ts';

/** A dataset item. Its context is its system prompt, and its metadata may set `params`, `max_tokens` and `temperature`. */
export interface ArenaCase {
  key: string;
  input: Json;
  expectedOutput: Json;
  context: Json;
  metadata: JsonObject | null;
  tags: string[];
  evalType: string | null;
}

export type Prompting = {
  system?: string | null;
  /** The user's message, with {{input}}, {{context}} or a field of the input or the metadata in it. */
  template?: string | null;
  maxTokens?: number | null;
  temperature?: number | null;
};

const numeric = (value: Json | undefined): number | undefined => (typeof value === 'number' ? value : undefined);
const isMessage = (entry: Json): boolean =>
  isObject(entry) && ['system', 'user', 'assistant'].includes(entry.role as string);

/** Throws `badInput` if the template names a variable that the case lacks. */
export function fillFor({ key, input, context, metadata }: ArenaCase, template: string): string {
  const fields = isObject(input) ? input : {};
  // {{input}} is a conversation's question, while {{input.history}} still reaches into the whole.
  const scopes = [{ input: fields.question ?? input, context }, { input }, fields, { metadata }, metadata ?? {}];
  try {
    return fillTemplate(template, scopes);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    throw badInput(`The template does not fit the case ${quoted(key)}: ${error.message}`);
  }
}

function conversationOf(testCase: ArenaCase, template: string | null | undefined): Message[] {
  const { input } = testCase;
  const fields = isObject(input) ? input : {};
  const filled = template == null ? undefined : fillFor(testCase, template);
  const turns = Array.isArray(input) && !template ? input : fields.history;
  const earlier =
    Array.isArray(turns) && turns.every(isMessage)
      ? (turns as JsonObject[]).map(({ role, content }) => ({ role, content: asText(content) }) as Message)
      : [];
  return turns === input && earlier.length > 0
    ? earlier
    : [...earlier, { role: 'user', content: filled ?? asText(fields.question ?? input) }];
}

/** A case's own settings win. */
export function requestOf(testCase: ArenaCase, trial: number, prompting: Prompting, seed?: number): ChatRequest {
  const { key, expectedOutput: reference, context, metadata } = testCase;
  const system = typeof context === 'string' && !prompting.template ? context : prompting.system;
  return {
    messages: [
      ...(system ? [{ role: 'system', content: system } as const] : []),
      ...conversationOf(testCase, prompting.template),
    ],
    maxTokens: numeric(metadata?.max_tokens) ?? prompting.maxTokens ?? undefined,
    temperature: numeric(metadata?.temperature) ?? prompting.temperature ?? undefined,
    // Trials that shared a seed would be copies of each other.
    seed: seed === undefined ? undefined : seed + trial - 1,
    testCase: { key, trial, reference },
  };
}
