// Takes the answer out of a provider's whole response, where a file holds that as the output.
import type { Json, JsonObject } from '../../../base/json.ts';
import type { OutputContent } from '../../../evaluation/sample.ts';
import { type ProviderResponse, readProviderResponse } from '../../../formats/provider-responses.ts';
import { defined } from '../../../formats/read/rows.ts';
import { decoded } from '../../../formats/read/values.ts';
import { filled } from '../../../formats/tools/tool.ts';

/** A response in a cell is JSON or Python's text of it. Looking for its names first spares parsing other answers. */
const RESPONSE_NAMES = /\b(choices|candidates|stop_reason|stopReason|resp_\w+)["'=]/;

export const responseIn = (output: Json | undefined): ProviderResponse | undefined =>
  readProviderResponse(typeof output === 'string' && RESPONSE_NAMES.test(output) ? decoded(output) : output);

function metadataOf({ model, finishReason, reasoning, tokens }: ProviderResponse): JsonObject {
  const usage = filled({
    cache_read_tokens: tokens.cacheRead || undefined,
    cache_write_tokens: tokens.cacheWrite || undefined,
    reasoning_tokens: tokens.reasoning || undefined,
  });
  return filled({
    model,
    finish_reason: finishReason,
    reasoning,
    usage: Object.keys(usage).length > 0 ? usage : undefined,
  });
}

/** The row with the response's answer as its output. The row's other columns win over what the response says. */
export function withResponse<Row extends OutputContent>(row: Row, response: ProviderResponse): Row {
  const error = row.error ?? response.error;
  const toolCalls = response.toolCalls.map(({ id: _, ...call }) => call);
  const metadata = { ...metadataOf(response), ...row.metadata };
  return defined({
    ...row,
    output: response.text ?? (error ? undefined : ''),
    error,
    toolCalls: row.toolCalls ?? (error ? undefined : toolCalls),
    inputTokens: row.inputTokens ?? response.tokens.input,
    outputTokens: row.outputTokens ?? response.tokens.output,
    totalTokens: row.totalTokens ?? response.tokens.total,
    costUsd: row.costUsd ?? response.costUsd,
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
  });
}
