// What a provider's reply says besides its text: that the call failed after all, why it ended, and what it cost.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { objectOf } from '../../formats/responses/fields.ts';
import { UNFINISHED } from '../../formats/responses/openai-responses.ts';
import { costIn } from '../../formats/responses/response.ts';
import type { ChatReply } from '../calls.ts';
import type { HttpFailure } from '../failures.ts';

export function objectIn(text: string): JsonObject {
  try {
    return objectOf(JSON.parse(text));
  } catch {
    // Whoever reads the reply next reports that it is not JSON.
    return {};
  }
}

export const failureInReply = (message: string, more: HttpFailure = {}): Error & HttpFailure =>
  Object.assign(new Error(message), { statusCode: 200, innerStatus: 500, ...more });

/** Gateways send their status before the model has answered, so a later failure can only stand in the body. */
export function throwIfFailed(text: string, responseHeaders: Record<string, string>): void {
  const body = objectIn(text);
  const choice = objectOf(Array.isArray(body.choices) ? body.choices[0] : undefined);
  const error = [body.error, choice.error].find((found) => (isObject(found) ? found.message || found.code : found));
  if (!error) {
    if (UNFINISHED.has(body.status)) throw failureInReply(`its status is "${body.status}".`);
    return;
  }
  const { code, message = error } = objectOf(error);
  const status = Number(code);
  throw failureInReply(typeof message === 'string' ? message : JSON.stringify(message), {
    innerStatus: status >= 400 && status < 600 ? status : 500,
    responseHeaders,
    // The rest of the body is the model's text, whose words must not be read as the error's.
    responseBody: JSON.stringify(error),
  });
}

/** vLLM writes "abort", DeepSeek "insufficient_system_resource", and Gemini "OTHER" or "MALFORMED_…". */
const BROKEN_OFF = /error|abort|cancel|fail|timeout|insufficient|malformed|unexpected|^other$/i;

/** Why a reply ended, from the SDK's reading and the provider's own word. Throws if the model did not end it. */
export function finishOf(text: string, raw: string | undefined, unified = 'other'): ChatReply['finish'] {
  if (unified === 'length' || /length|context_window/.test(raw ?? '')) return 'length';
  if (unified === 'content-filter' || raw === 'sensitive') return 'content-filter';
  if (unified === 'error' || BROKEN_OFF.test(raw ?? '')) throw failureInReply(`it ended with "${raw ?? unified}".`);
  if (unified === 'other' && !raw && !text) throw failureInReply('it has neither text nor a reason for ending.');
  return 'stop';
}

/** OpenRouter and other gateways write `usage.cost`, and LiteLLM a header. */
export function reportedCost(response: { body?: unknown; headers?: Record<string, string> } = {}): number | undefined {
  const cost = costIn(objectOf(objectOf(response.body as Json).usage));
  if (cost !== undefined) return cost;
  // LiteLLM writes 0 for a model whose price it does not know.
  const header = Number(response.headers?.['x-litellm-response-cost']);
  return header > 0 && Number.isFinite(header) ? header : undefined;
}
