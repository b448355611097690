// DeepEval's test runs, in camel case, and its saved datasets, in snake case. Most of their names are usual ones.
import type { Json, JsonObject } from '../../base/json.ts';
import { messagesOfCall } from '../messages/exchange.ts';
import { decoded } from '../read/values.ts';
import { objectOf, objectsOf } from '../responses/fields.ts';
import { asMessages, promptOf, transcriptIn } from './messages.ts';
import { type Fields, filled, hasAll, seconds, type ToolExport, without } from './tool.ts';

const AMOUNTS = new Map(
  Object.entries({
    tokenCost: 'cost_usd',
    token_cost: 'cost_usd',
    inputTokenCount: 'input_tokens',
    input_token_count: 'input_tokens',
    outputTokenCount: 'output_tokens',
    output_token_count: 'output_tokens',
  }),
);
const SOURCED_PASSAGE = /^deepeval_source=(.*?),deepeval_context=(.*)$/s;

/** A conversation is a test of its last answer. */
function fromConversation(row: Fields): Fields {
  const turns = asMessages(decoded(row.turns));
  if (!turns || row.input !== undefined) return row;
  const answer = turns.at(-1)?.role === 'assistant' ? turns.pop() : undefined;
  return {
    ...without(row, 'turns', 'expectedOutcome', 'expected_outcome'),
    input: promptOf(turns),
    expected_output: row.expectedOutcome ?? row.expected_outcome,
    actual_output: answer?.content ?? null,
    retrieval_context: answer?.retrievalContext ?? answer?.retrieval_context,
    tools_called: answer?.toolsCalled ?? answer?.tools_called,
  };
}

/** A turn lists the tools that were called on the way to it, each with its result. */
function messagesOfTurn({ role = null, content = null, ...turn }: JsonObject, at: number): Json[] {
  const calls = objectsOf(turn.toolsCalled ?? turn.tools_called).flatMap((call, nth) => {
    const given = call.inputParameters ?? call.input_parameters ?? undefined;
    const result = call.output ?? undefined;
    return messagesOfCall({ name: String(call.name), arguments: given, result }, `call-${at + 1}-${nth + 1}`);
  });
  return [...calls, { role, content }];
}

/** The tool calls stay those of the last turn, which is the one under test. */
function withTranscript(row: Fields): Fields {
  const output = fromConversation(row);
  const transcript = output === row ? undefined : transcriptIn(asMessages(decoded(row.turns))?.flatMap(messagesOfTurn));
  return transcript ? { transcript, ...output, tools_called: output.tools_called ?? [] } : output;
}

/** In CSV and JSON Lines, DeepEval joins the passages with a bar. */
function passagesOf(value: Json): Json {
  const list = decoded(value);
  return (Array.isArray(list) ? list : String(value).split('|').filter(Boolean)).map((passage) => {
    const [, id, text] = (typeof passage === 'string' && SOURCED_PASSAGE.exec(passage)) || [];
    return id === undefined ? passage : filled({ id, text });
  });
}

function outputOf(row: Fields): Fields {
  const entries = Object.entries(row).map(([name, value]) => {
    if (value == null) return [name, value];
    if (name === 'retrieval_context' || name === 'retrievalContext') return [name, passagesOf(value)];
    // `runDuration` is how long the metrics took, so it is not the latency.
    if (name === 'completionTime') return ['latency_ms', seconds(value)];
    return [AMOUNTS.get(name) ?? name, value];
  });
  return Object.fromEntries(entries);
}

export const deepEval: ToolExport = {
  name: 'a DeepEval file',
  rowsIn(document) {
    const run = objectOf(document.testRunData ?? document);
    if (!hasAll(run, 'testCases', 'conversationalTestCases')) return undefined;
    return [...objectsOf(run.testCases), ...objectsOf(run.conversationalTestCases)];
  },
  recognises: (row) =>
    (hasAll(row, 'name', 'success') && (hasAll(row, 'metricsData') || hasAll(row, 'runDuration'))) ||
    hasAll(row, 'input', 'actual_output', 'retrieval_context', 'source_file') ||
    hasAll(row, 'scenario', 'turns', 'expected_outcome'),
  converter: ({ side }) => (side === 'items' ? fromConversation : (row) => outputOf(withTranscript(row))),
};
