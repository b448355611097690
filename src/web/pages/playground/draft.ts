// A prompt and its model as they are typed, and as an app config or a run holds them.
import { useState } from 'react';
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { MESSAGE_KEYS, messagesOf, type PromptMessage, ROLES } from '../../../base/prompt.ts';
import { useViewer } from '../../api/viewer.ts';
import { parseObjectField } from '../../ui/form.tsx';
import { asText } from '../../ui/format.ts';

export interface ModelDraft {
  model: string;
  provider: string;
  temperature: string;
  maxTokens: string;
  /** The other parameters, as JSON. */
  others: string;
}

/** The app config that a draft began as. A new version keeps the parts of it that the playground does not edit. */
export interface Origin {
  id: string;
  name: string;
  version: number;
  description: string | null;
  prompt: Json;
  model: Json;
  retrieval: Json;
}

export interface Draft extends ModelDraft {
  messages: PromptMessage[];
  origin?: Origin;
}

export const FIRST_MESSAGES: PromptMessage[] = [
  { role: 'system', content: '' },
  { role: 'user', content: '{{input}}' },
];

export const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

export const omit = (object: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));

export const jsonText = (object: JsonObject): string => (Object.keys(object).length > 0 ? asText(object) : '');

/** Whether the editor can show these messages with nothing lost. */
export const arePlainMessages = (messages: Json | undefined): messages is PromptMessage[] =>
  Array.isArray(messages) &&
  messages.every(
    (message) =>
      isObject(message) &&
      Object.keys(message).length === 2 &&
      ROLES.some((role) => role === message.role) &&
      typeof message.content === 'string',
  );

/** A message that was left empty is not sent. */
export const written = (messages: PromptMessage[]): PromptMessage[] => messages.filter(({ content }) => content.trim());

const MODEL_FIELDS = { model: 'string', provider: 'string', temperature: 'number', max_tokens: 'number' };

export function modelDraftOf(model: JsonObject): ModelDraft {
  const shown = Object.entries(MODEL_FIELDS).flatMap(([key, type]) => (typeof model[key] === type ? key : []));
  const text = (key: string): string => (shown.includes(key) ? String(model[key]) : '');
  return {
    model: text('model'),
    provider: text('provider'),
    temperature: text('temperature'),
    maxTokens: text('max_tokens'),
    others: jsonText(omit(model, shown)),
  };
}

/** Throws if the other parameters are not JSON. */
export const modelOf = ({ model, provider, temperature, maxTokens, others }: ModelDraft): JsonObject => ({
  ...parseObjectField('Other parameters', others),
  ...(model.trim() && { model: model.trim() }),
  ...(provider.trim() && { provider: provider.trim() }),
  ...(temperature && { temperature: Number(temperature) }),
  ...(maxTokens && { max_tokens: Number(maxTokens) }),
});

/** Undefined if the prompt has no messages that the editor can show. */
export function draftOf({ prompt, model }: { prompt?: Json; model?: Json }, origin?: Origin): Draft | undefined {
  const messages = messagesOf(objectOf(prompt));
  const { name, ...settings } = objectOf(model);
  const named = typeof name === 'string' ? { model: name, ...settings } : objectOf(model);
  return arePlainMessages(messages) ? { messages, ...modelDraftOf(named), origin } : undefined;
}

export const contentOf = (draft: Draft) => ({
  prompt: { ...omit(objectOf(draft.origin?.prompt), MESSAGE_KEYS), messages: written(draft.messages) },
  model: modelOf(draft),
});

/** The draft stays in this browser, so that a reload or another page loses none of it. Signing out erases it. */
export function useDraft(projectSlug: string): [Draft, (draft: Draft) => void] {
  const key = `evalgraph.draft.${useViewer().user?.id ?? ''} playground ${projectSlug}`;
  const [draft, setDraft] = useState<Draft>(() => ({
    messages: FIRST_MESSAGES,
    ...modelDraftOf({}),
    ...JSON.parse(localStorage.getItem(key) ?? '{}'),
  }));
  function keep(next: Draft): void {
    setDraft(next);
    localStorage.setItem(key, JSON.stringify(next));
  }
  return [draft, keep];
}
