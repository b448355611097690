// A file in which each row is itself a provider's response, perhaps with an id or a question added to it.
import type { JsonObject } from '../../base/json.ts';
import { readProviderResponse } from '../provider-responses.ts';
import { filled, hasAll, type ToolExport } from './tool.ts';

const RESPONSE_ID = /^(chatcmpl|cmpl|resp|msg|gen)[-_]/;
const ADDED = /^(id|key|item_id|item_key|input|question|prompt|query|trial|latency_ms|latency_s|cost_usd)$/;

export const bareResponses: ToolExport = {
  name: "a provider's responses",
  // A row that has a "generation" is already a row of outputs.
  recognises: (row, { side }) =>
    side === 'outputs' && !hasAll(row, 'generation') && readProviderResponse(row) !== undefined,
  converter: () => (row) => {
    if (!readProviderResponse(row)) return row;
    const response: JsonObject = filled(row);
    const added = Object.entries(response).filter(
      ([name, value]) => ADDED.test(name) && !(name === 'id' && RESPONSE_ID.test(String(value))),
    );
    return {
      ...Object.fromEntries(added),
      ...(row.custom_id != null && { id: row.custom_id }),
      output: row as JsonObject,
    };
  },
};
