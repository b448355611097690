import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { ChatRequest, Message } from '../../models/calls.ts';
import { asText } from '../../plugin/text.ts';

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
  /** The user's message, with {{input}}, {{context}} or a field of the input in it. */
  template?: string | null;
  maxTokens?: number | null;
  temperature?: number | null;
};

export const paramsOf = ({ metadata }: ArenaCase): JsonObject => (isObject(metadata?.params) ? metadata.params : {});

const numeric = (value: Json | undefined): number | undefined => (typeof value === 'number' ? value : undefined);
const isMessage = (entry: Json): boolean =>
  isObject(entry) && ['system', 'user', 'assistant'].includes(entry.role as string);

function conversationOf({ input, context }: ArenaCase, template: string | null | undefined): Message[] {
  const fields = isObject(input) ? input : {};
  const slots = new Map(Object.entries({ ...fields, input: fields.question ?? input, context }));
  // One pass, so that text which holds a slot stays text.
  const filled = template?.replace(/\{\{\s*(\w+)\s*\}\}/g, (slot, name: string) =>
    slots.has(name) ? asText(slots.get(name) ?? undefined) : slot,
  );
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
