// Reads a model provider's response object, as it is found in files of outputs and in spans.
import { isObject } from '../base/json.ts';
import { readAnthropic } from './responses/anthropic.ts';
import { readBedrock } from './responses/bedrock.ts';
import { readGemini } from './responses/gemini.ts';
import { readOpenAiChat } from './responses/openai-chat.ts';
import { readOpenAiResponse } from './responses/openai-responses.ts';
import type { ProviderResponse, ResponseReader } from './responses/response.ts';

export type { ProviderResponse, ResponseTokens, ResponseToolCall } from './responses/response.ts';

const READERS: ResponseReader[] = [readOpenAiChat, readOpenAiResponse, readAnthropic, readGemini, readBedrock];

/** Undefined for any other value, such as an application's own structured answer. It never throws. */
export function readProviderResponse(value: unknown): ProviderResponse | undefined {
  if (!isObject(value)) return undefined;
  for (const read of READERS) {
    const response = read(value);
    if (!response) continue;
    const { input, output, total } = response.tokens;
    if (total === undefined && input !== undefined && output !== undefined) response.tokens.total = input + output;
    return response;
  }
  return undefined;
}
