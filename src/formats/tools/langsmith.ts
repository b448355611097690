// LangSmith's datasets, experiment results and runs. It keeps every input and output as an object of named values.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { readProviderResponse } from '../provider-responses.ts';
import { decoded } from '../read/values.ts';
import { objectOf } from '../responses/fields.ts';
import { replyIn, transcriptIn } from './messages.ts';
import {
  type Fields,
  filled,
  hasAll,
  millisecondsBetween,
  partChooser,
  repeatCounter,
  seconds,
  type ToolExport,
  without,
} from './tool.ts';

/** A table has a column for each value: `inputs.question` from the SDK, and `input_question` in a dataset's CSV. */
export const SPREAD_COLUMN = /^(inputs?|outputs?|reference)[._][\p{L}\p{N}_. -]+$/u;

const ANSWER_NAMES = ['output', 'answer', 'response', 'result', 'text', 'generation'];
const EXAMPLE_COLUMN =
  /^(id|inputs|outputs|metadata|split|splits|attachments|attachment_urls|created_at|modified_at|dataset_id|source_run_id|runs|name|(input|output|metadata)_.+)$/;
const RUN_COLUMN =
  /^(id|example_id|reference_example_id|inputs|outputs|reference|reference_outputs|run|error|latency|execution_time|tokens|(prompt|completion|total)_tokens|total_cost|repetition|(inputs?|outputs|reference)\..+)$/;

/** The object under one of the names, or the one that is spread over the columns with that prefix. */
function gathered(row: Fields, names: string[], prefix: RegExp): Json | undefined {
  const whole = names.map((name) => decoded(row[name])).find((value) => value != null);
  const spread = Object.entries(filled(row)).filter(([name]) => prefix.test(name));
  if (whole !== undefined || spread.length === 0) return whole;
  return Object.fromEntries(spread.map(([name, value]) => [name.replace(prefix, ''), decoded(value) ?? null]));
}

const onlyName = (value: Json | undefined): string | undefined =>
  isObject(value) && Object.keys(value).length === 1 ? Object.keys(value)[0] : undefined;

/** `{"answer": "Oslo"}` is the answer "Oslo". */
function expectedOf(reference: Json | undefined): Json | undefined {
  const name = onlyName(reference);
  const value = name === undefined ? reference : objectOf(reference)[name];
  return replyIn(value)?.output ?? (isObject(value) && Object.keys(value).length === 0 ? undefined : value);
}

/** Finds the value that answers the reference. Where that has several values, the outputs are compared whole. */
function answerOf(outputs: Json | undefined, reference: Json | undefined): { answer?: Json; rest: JsonObject } {
  const whole = isObject(expectedOf(reference)) && onlyName(reference) === undefined;
  if (!isObject(outputs) || whole || readProviderResponse(outputs) || replyIn(outputs)) {
    return { answer: outputs, rest: {} };
  }
  if (Array.isArray(outputs.generations)) {
    const first = objectOf(outputs.generations.flat()[0]);
    return { answer: first.message ?? first.text, rest: {} };
  }
  const names = [onlyName(outputs), onlyName(reference), ...ANSWER_NAMES, 'messages'];
  const name = names.find((candidate) => candidate !== undefined && Object.hasOwn(outputs, candidate));
  if (name === undefined) return { answer: Object.keys(outputs).length > 0 ? outputs : null, rest: {} };
  return { answer: outputs[name], rest: filled(without(outputs, name)) };
}

const inputOf = (row: Fields): Json | undefined => gathered(row, ['inputs'], /^inputs?\./);
const referenceOf = (row: Fields): Json | undefined =>
  gathered(row, ['reference_outputs', 'reference'], /^reference\./);
const exampleIdOf = (row: Fields): Json | undefined => row.example_id ?? row.reference_example_id ?? row.id;

function outputOf(row: Fields, trial: number): Fields {
  const run = { ...objectOf(decoded(row.run)), ...filled(row) };
  const { answer, rest } = answerOf(gathered(row, ['outputs'], /^outputs\./), referenceOf(row));
  const reply = replyIn(answer);
  const documents = rest.documents ?? rest.source_documents ?? rest.contexts ?? rest.context;
  const others = Object.entries(row).filter(([name]) => !RUN_COLUMN.test(name));
  return {
    id: exampleIdOf(row),
    input: inputOf(row),
    trial,
    output: reply?.output ?? answer ?? null,
    tool_calls: reply?.toolCalls,
    transcript: transcriptIn(answer) ?? transcriptIn(rest.messages),
    retrieved_contexts: Array.isArray(documents) ? documents : undefined,
    error: row.error,
    latency_ms: seconds(row.latency ?? row.execution_time) ?? millisecondsBetween(run.start_time, run.end_time),
    input_tokens: run.prompt_tokens,
    output_tokens: run.completion_tokens,
    total_tokens: row.tokens ?? run.total_tokens,
    cost_usd: run.total_cost,
    metadata: filled({
      ...Object.fromEntries(others),
      ...rest,
      ...(reply?.reasoning && { reasoning: reply.reasoning }),
    }),
  };
}

const runs: ToolExport = {
  name: "LangSmith's results",
  recognises: (row) =>
    hasAll(row, 'inputs', 'outputs', 'reference_outputs') ||
    hasAll(row, 'inputs', 'outputs', 'run_type') ||
    (hasAll(row, 'example_id', 'execution_time') && inputOf(row) !== undefined),
  converter(context) {
    const isChosen = partChooser('experiment', context);
    const countRepeat = repeatCounter();
    return (row) => {
      if (row.parent_run_id) context.warn('only root runs are read, not the runs inside them.');
      if (row.parent_run_id || !isChosen(row.session_name)) return undefined;
      const id = exampleIdOf(row);
      const trial = id == null ? 1 : countRepeat(id);
      if (context.side === 'outputs') return outputOf(row, trial);
      return trial > 1 ? undefined : { id, input: inputOf(row), expected_output: expectedOf(referenceOf(row)) };
    };
  },
};

/** Not read as outputs, since an example's "outputs" are the expected ones. */
const examples: ToolExport = {
  name: 'a LangSmith dataset',
  recognises(row, { side, isMapped }) {
    const names = Object.keys(row);
    const spread = ['input_', 'output_'].every((prefix) => names.some((name) => name.startsWith(prefix)));
    const whole = isObject(decoded(row.inputs)) && isObject(decoded(row.outputs));
    const isTaken = names.some((name) => /^(inputs?|outputs?)(_|$)/.test(name) && isMapped(name));
    return (
      side === 'items' &&
      (whole || (spread && !hasAll(row, 'inputs'))) &&
      !isTaken &&
      names.every((name) => EXAMPLE_COLUMN.test(name))
    );
  },
  converter: () => (row) => ({
    ...without(row, 'outputs', ...Object.keys(row).filter((name) => /^(input|output)_/.test(name))),
    inputs: gathered(row, ['inputs'], /^input_/),
    expected_output: expectedOf(gathered(row, ['outputs'], /^output_/)),
  }),
};

export const LANGSMITH: ToolExport[] = [runs, examples];
