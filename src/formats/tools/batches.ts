// The requests and results of OpenAI's, Anthropic's, Gemini's, Vertex's and Bedrock's batch APIs. A result's
// response stays whole here, and is read like a response in any other column of outputs.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { readProviderResponse } from '../provider-responses.ts';
import { decoded } from '../read/values.ts';
import { errorOf, objectOf } from '../responses/fields.ts';
import { asMessages, promptOf } from './messages.ts';
import { type Fields, hasAll, type ToolExport, without } from './tool.ts';

const REQUEST_COLUMNS = ['body', 'params', 'request', 'modelInput'];
const ID_COLUMNS = ['custom_id', 'key', 'recordId'];
const OWN_INPUT = /^(inputs?|question|prompt|query|user_input|messages|text)$/i;

const objectIn = (value: Json | undefined): JsonObject => objectOf(decoded(value));
const requestColumn = (row: Fields): string | undefined => REQUEST_COLUMNS.find((name) => isObject(decoded(row[name])));
const idOf = (row: Fields): Json | undefined => ID_COLUMNS.map((name) => row[name]).find((id) => id != null);

/** The system prompt belongs to the application, so it is no part of the input that names an item. */
function inputOf(row: Fields): Json | undefined {
  const request = objectIn(row[requestColumn(row) ?? '']);
  const prompt = request.messages ?? request.contents ?? request.input ?? request.prompt ?? request.inputText;
  // Gemini lets a lone question go without its role.
  const turns = Array.isArray(prompt) ? prompt.map((turn) => ({ role: 'user', ...objectOf(turn) })) : undefined;
  const messages = asMessages(turns)?.filter(({ role }) => role !== 'system');
  return messages ? promptOf(messages) : prompt;
}

interface Result {
  output?: Json;
  error?: string;
}

function batchResults(name: string, shape: (row: Fields) => boolean, own: string[], read: (row: Fields) => Result) {
  return {
    name,
    recognises: (row, { side }) => side === 'outputs' && shape(row),
    converter: () => (row) => {
      const { output, error } = read(row);
      const hasInput = Object.keys(row).some((column) => OWN_INPUT.test(column));
      return {
        ...without(row, ...ID_COLUMNS, ...REQUEST_COLUMNS, ...own, 'error'),
        id: idOf(row) ?? row.id ?? objectOf(row.metadata).key,
        ...(!hasInput && { input: inputOf(row) }),
        output: error === undefined ? (output ?? null) : null,
        error,
      };
    },
  } satisfies ToolExport;
}

const openAi = batchResults(
  'OpenAI batch results',
  (row) =>
    hasAll(row, 'custom_id', 'response') &&
    ('body' in objectIn(row.response) || (row.response == null && isObject(decoded(row.error)))),
  ['response'],
  (row) => {
    const { status_code: status, body } = objectIn(row.response);
    const refused = typeof status === 'number' && status >= 400;
    const error = errorOf(decoded(row.error)) ?? errorOf(objectIn(body).error);
    return { output: decoded(body), error: error ?? (refused ? (errorOf(body) ?? `HTTP ${status}`) : undefined) };
  },
);

const ANTHROPIC_RESULTS = new Set<Json | undefined>(['succeeded', 'errored', 'canceled', 'expired']);

const anthropic = batchResults(
  'Anthropic batch results',
  (row) => hasAll(row, 'custom_id') && ANTHROPIC_RESULTS.has(objectIn(row.result).type),
  ['result'],
  (row) => {
    const { type, message, error } = objectIn(row.result);
    return type === 'succeeded' ? { output: message } : { error: errorOf(error) ?? `The request is ${type}.` };
  },
);

const gemini = batchResults(
  'Gemini or Vertex batch results',
  (row) =>
    hasAll(row, 'processed_time', 'status', 'response') ||
    ((hasAll(row, 'key') || hasAll(row, 'request')) &&
      !hasAll(row, 'output') &&
      readProviderResponse(decoded(row.response)) !== undefined),
  ['response', 'status'],
  (row) => {
    const output = decoded(row.response);
    // Vertex's status is empty unless the request failed, and then its response is an empty object.
    const status = readProviderResponse(output) ? undefined : errorOf(decoded(row.status));
    return { output, error: errorOf(decoded(row.error)) ?? errorOf(objectOf(output).error) ?? status };
  },
);

const bedrock = batchResults(
  'Bedrock batch results',
  (row) => hasAll(row, 'modelInput') && (hasAll(row, 'modelOutput') || hasAll(row, 'error')),
  ['modelOutput'],
  (row) => ({ output: decoded(row.modelOutput), error: errorOf(decoded(row.error)) }),
);

const requests: ToolExport = {
  name: 'batch requests',
  recognises: (row, { side, isMapped }) =>
    side === 'items' &&
    !Object.keys(row).some((column) => OWN_INPUT.test(column)) &&
    !REQUEST_COLUMNS.some(isMapped) &&
    (idOf(row) !== undefined || 'contents' in objectIn(row.request)) &&
    inputOf(row) !== undefined,
  converter: () => (row) => ({
    ...without(row, ...ID_COLUMNS, ...REQUEST_COLUMNS, 'method', 'url', 'response', 'modelOutput', 'processed_time'),
    id: idOf(row) ?? row.id,
    input: inputOf(row),
  }),
};

export const BATCHES: ToolExport[] = [openAi, anthropic, gemini, bedrock, requests];
