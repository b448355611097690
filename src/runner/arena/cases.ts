import { badInput } from '../../base/errors.ts';
import { asText, isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { PromptMessage } from '../../base/prompt.ts';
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
  /** The whole prompt, with the same variables in each message. It takes the place of `system` and `template`. */
  messages?: PromptMessage[];
  maxTokens?: number | null;
  temperature?: number | null;
  /** For the first trial. It takes the place of the arena's. */
  seed?: number;
};

const numeric = (value: Json | undefined): number | undefined => (typeof value === 'number' ? value : undefined);
const isMessage = (entry: Json): boolean =>
  isObject(entry) && ['system', 'user', 'assistant'].includes(entry.role as string);

function scopesOf({ input, context, metadata }: ArenaCase): JsonObject[] {
  const fields = isObject(input) ? input : {};
  // {{input}} is a conversation's question, while {{input.history}} still reaches into the whole.
  return [{ input: fields.question ?? input, context }, { input }, fields, { metadata }, metadata ?? {}];
}

/** The variables that have a value for this case, without the fields inside them. */
export function variablesOf(testCase: ArenaCase): string[] {
  const entries = scopesOf(testCase).flatMap((scope) => Object.entries(scope));
  return [...new Set(entries.flatMap(([name, value]) => (value === null || name === 'metadata' ? [] : name)))];
}

/** Throws `badInput` if the template names a variable that the case lacks. */
export function fillFor(testCase: ArenaCase, template: string, scopes = scopesOf(testCase)): string {
  try {
    return fillTemplate(template, scopes);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    throw badInput(`The template does not fit the case ${quoted(testCase.key)}: ${error.message}`);
  }
}

const turnsIn = (turns: Json | undefined): Message[] =>
  Array.isArray(turns) && turns.every(isMessage)
    ? (turns as JsonObject[]).map(({ role, content }) => ({ role, content: asText(content) }) as Message)
    : [];

/** A conversation's earlier turns go before the last message from the user, and its last turn is {{input}}. */
function filledMessages(testCase: ArenaCase, messages: PromptMessage[]): Message[] {
  const { input, context } = testCase;
  const turns = turnsIn(input);
  const last = turns.pop();
  const earlier = isObject(input) ? turnsIn(input.history) : turns;
  const [first = {}, ...others] = scopesOf(testCase);
  // An item without a context lacks that variable, or the prompt would be scored with a hole in it.
  const scopes = [{ input: last?.content ?? first.input ?? null, ...(context !== null && { context }) }, ...others];
  const filled = messages.map(({ role, content }) => ({ role, content: fillFor(testCase, content, scopes) }));
  const question = filled.findLastIndex(({ role }) => role === 'user');
  return filled.toSpliced(question, 0, ...earlier);
}

function conversationOf(testCase: ArenaCase, template: string | null | undefined): Message[] {
  const { input } = testCase;
  const fields = isObject(input) ? input : {};
  const filled = template == null ? undefined : fillFor(testCase, template);
  const turns = Array.isArray(input) && !template ? input : fields.history;
  const earlier = turnsIn(turns);
  return turns === input && earlier.length > 0
    ? earlier
    : [...earlier, { role: 'user', content: filled ?? asText(fields.question ?? input) }];
}

function messagesFor(testCase: ArenaCase, { messages, system: own, template }: Prompting): Message[] {
  if (messages) return filledMessages(testCase, messages);
  const { context } = testCase;
  const system = typeof context === 'string' && !template ? context : own;
  return [...(system ? [{ role: 'system', content: system } as const] : []), ...conversationOf(testCase, template)];
}

/** A case's own settings win, except over a prompt of messages, which is sent exactly as it was written. */
export function requestOf(testCase: ArenaCase, trial: number, prompting: Prompting, arenaSeed?: number): ChatRequest {
  const seed = prompting.seed ?? arenaSeed;
  const { key, expectedOutput: reference } = testCase;
  const metadata = prompting.messages ? null : testCase.metadata;
  return {
    messages: messagesFor(testCase, prompting),
    maxTokens: numeric(metadata?.max_tokens) ?? prompting.maxTokens ?? undefined,
    temperature: numeric(metadata?.temperature) ?? prompting.temperature ?? undefined,
    // Trials that shared a seed would be copies of each other.
    seed: seed === undefined ? undefined : seed + trial - 1,
    testCase: { key, trial, reference },
  };
}
