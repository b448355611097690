// The `params` of providers and models: how layers of them combine, and which belong in which request.
import { isObject, type Json, type JsonObject } from '../base/json.ts';

/** Later layers win. Objects are merged key by key, and anything else is replaced. */
export function mergeParams(...layers: (JsonObject | undefined)[]): JsonObject {
  const merged = new Map<string, Json>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const earlier = merged.get(key);
    merged.set(key, isObject(earlier) && isObject(value) ? mergeParams(earlier, value) : value);
  }
  return Object.fromEntries(merged);
}

/** Puts parameters into a request's body. A null removes its key, at any depth. */
export function applyParams(body: JsonObject, params: JsonObject): JsonObject {
  const applied = new Map(Object.entries(body));
  for (const [key, value] of Object.entries(params)) {
    const earlier = applied.get(key);
    if (value === null) applied.delete(key);
    else applied.set(key, isObject(value) ? applyParams(isObject(earlier) ? earlier : {}, value) : value);
  }
  return Object.fromEntries(applied);
}

export const withoutKeys = (params: JsonObject, keys: readonly string[]): JsonObject =>
  Object.fromEntries(Object.entries(params).filter(([key]) => !keys.includes(key)));

/** These tune how tokens are drawn, so a request still makes sense without them. */
export const SAMPLING_PARAMS = [
  'temperature',
  'top_p',
  'top_k',
  'min_p',
  'seed',
  'stop',
  'frequency_penalty',
  'presence_penalty',
  'repetition_penalty',
  'repeat_penalty',
  'logit_bias',
  'logprobs',
  'top_logprobs',
];

const CHAT_PARAMS = [
  ...SAMPLING_PARAMS,
  ...['max_tokens', 'max_completion_tokens', 'max_output_tokens', 'n', 'stop_sequences', 'verbosity', 'store'],
  ...['reasoning', 'reasoning_effort', 'thinking', 'think', 'enable_thinking', 'chat_template_kwargs'],
  ...['response_format', 'format', 'text', 'output_config', 'tools', 'tool_choice', 'parallel_tool_calls'],
  ...['service_tier', 'prompt_cache_key', 'generationConfig', 'safetySettings'],
];

/** One provider often serves both the judge and embeddings, and an embedding endpoint refuses chat parameters. */
export const embeddingParams = (params: JsonObject): JsonObject => withoutKeys(params, CHAT_PARAMS);
