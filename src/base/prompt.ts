// The messages in an app config's `prompt`, for the server that sends them and the pages that edit them.
import type { Json, JsonObject } from './json.ts';

export const ROLES = ['system', 'user', 'assistant'] as const;

export type PromptMessage = { role: (typeof ROLES)[number]; content: string };

/** The keys of a prompt that hold its messages, in either way of writing them. */
export const MESSAGE_KEYS = ['messages', 'system', 'template', 'user'];

/** The prompt's `system` text, and then its `messages`, unchecked, or else its `template`. Undefined if it has none. */
export function messagesOf({ messages, system, template, user }: JsonObject): Json | undefined {
  // The system text has no variables, so its braces must stay as they are.
  const before =
    typeof system === 'string' && system ? [{ role: 'system', content: system.replaceAll('{{', '{{ "{{" }}') }] : [];
  if (messages !== undefined) return Array.isArray(messages) ? [...before, ...messages] : messages;
  const question = [template, user].find((text) => typeof text === 'string');
  if (before.length === 0 && question === undefined) return undefined;
  return [...before, { role: 'user', content: question ?? '{{input}}' }];
}
