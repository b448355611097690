import type { Json, JsonObject } from '../../base/json.ts';
import { parseJson } from '../json.ts';
import { numberOf, objectOf } from './fields.ts';

export interface ResponseToolCall {
  id?: string;
  name: string;
  arguments?: Json;
}

/** Counted the same way for every provider, whichever way the provider counts. */
export interface ResponseTokens {
  /** Includes `cacheRead` and `cacheWrite`. */
  input?: number;
  /** Includes `reasoning`. */
  output?: number;
  total?: number;
  cacheRead?: number;
  cacheWrite?: number;
  reasoning?: number;
}

/** What a model provider answered to one call. Of several choices, it is the first. */
export interface ProviderResponse {
  /** The answer without the reasoning. Absent if the model said nothing, as when it only called tools. */
  text?: string;
  reasoning?: string;
  toolCalls: ResponseToolCall[];
  tokens: ResponseTokens;
  model?: string;
  /** In the provider's own words, such as "stop", "max_tokens" or "SAFETY". */
  finishReason?: string;
  /** Set if the call failed, or the provider withheld the whole answer. */
  error?: string;
  /** What the provider says that the call cost. */
  costUsd?: number;
}

/** Returns undefined for an object that is not this provider's response. */
export type ResponseReader = (value: JsonObject) => ProviderResponse | undefined;

/** The cost that OpenRouter and other gateways write into a response's `usage`. */
export function costIn(usage: JsonObject): number | undefined {
  const cost = numberOf(usage.cost) ?? numberOf(objectOf(usage.cost).total_cost);
  // With the user's own key at the model's maker, `cost` is only OpenRouter's fee.
  const upstream = usage.is_byok ? numberOf(objectOf(usage.cost_details).upstream_inference_cost) : 0;
  return cost !== undefined && cost >= 0 && upstream !== undefined ? cost + upstream : undefined;
}

/** Arguments that are JSON text are parsed. Malformed ones are what the model did, so they are kept as text. */
export function parseArguments(value: Json | undefined): Json | undefined {
  try {
    return typeof value === 'string' ? parseJson(value) : value;
  } catch {
    return value;
  }
}

/** A list of the one call, or an empty list if it has no name. */
export function toolCall(id: Json | undefined, name: Json | undefined, args: Json | undefined): ResponseToolCall[] {
  if (typeof name !== 'string') return [];
  return [{ ...(typeof id === 'string' && { id }), name, ...(args != null && { arguments: args }) }];
}
