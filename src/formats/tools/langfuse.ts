// Langfuse's dataset items, traces and observations, from its dashboard, its API or its export to blob storage.
import type { Json } from '../../base/json.ts';
import { plainName } from '../read/column-matcher.ts';
import { decoded } from '../read/values.ts';
import { objectOf, textOf } from '../responses/fields.ts';
import { parseArguments } from '../responses/response.ts';
import { replyIn, transcriptIn } from './messages.ts';
import { type Fields, filled, hasAll, millisecondsBetween, seconds, type ToolExport } from './tool.ts';

const READ_AS_FIELDS = /^(id|input|output|metadata|traceid|latency|usage|(input|output|total)tokens|totalcost)$/;

/** The API and the dashboard write camel case, and the export to blob storage snake case. */
const byPlainName = (row: Fields): Fields =>
  Object.fromEntries(Object.entries(row).map(([name, value]) => [plainName(name), value]));

/** Langfuse keeps inputs and outputs as JSON text, and some of its exports write that text, quotes and all. */
const unquoted = (value: Json | undefined): Json | undefined =>
  decoded(typeof value === 'string' && value.startsWith('"') ? parseArguments(value) : value, { python: false });

const isItem = (fields: Fields): boolean => hasAll(fields, 'id', 'input', 'expectedoutput', 'status', 'sourcetraceid');
const isObservation = (fields: Fields): boolean =>
  hasAll(fields, 'id', 'input', 'output', 'traceid', 'type', 'starttime', 'level');
const isTrace = (fields: Fields): boolean =>
  hasAll(fields, 'id', 'input', 'output', 'timestamp') &&
  (hasAll(fields, 'bookmarked') || hasAll(fields, 'htmlpath') || hasAll(fields, 'sessionid', 'userid', 'release'));

function outputOf(row: Fields): Fields {
  const fields = Object.fromEntries(Object.entries(byPlainName(row)).map(([name, value]) => [name, unquoted(value)]));
  const metadata = objectOf(fields.metadata);
  const usage = objectOf(fields.usage);
  const details = objectOf(fields.usagedetails);
  const said = objectOf(fields.output).messages ?? fields.output;
  const reply = replyIn(said);
  const observation = isObservation(fields);
  const rest = Object.entries(row).filter(([name]) => !READ_AS_FIELDS.test(plainName(name)));
  return {
    id: fields.experimentitemid || (metadata.dataset_item_id ?? metadata.experiment_item_id ?? fields.id),
    input: fields.input,
    output: reply?.output ?? fields.output ?? null,
    tool_calls: reply?.toolCalls,
    transcript: transcriptIn(said),
    error: observation && fields.level === 'ERROR' ? (textOf(fields.statusmessage) ?? 'ERROR') : undefined,
    // An observation's own latency is in seconds in some releases and in milliseconds in others.
    latency_ms: observation ? millisecondsBetween(fields.starttime, fields.endtime) : seconds(fields.latency),
    input_tokens: fields.inputtokens ?? fields.inputusage ?? usage.input ?? usage.promptTokens ?? details.input,
    output_tokens:
      fields.outputtokens ?? fields.outputusage ?? usage.output ?? usage.completionTokens ?? details.output,
    total_tokens: fields.totaltokens ?? fields.totalusage ?? usage.total ?? usage.totalTokens ?? details.total,
    cost_usd: fields.totalcost ?? fields.calculatedtotalcost ?? objectOf(fields.costdetails).total,
    trace_id: observation ? fields.traceid : fields.id,
    span_id: observation ? fields.id : undefined,
    metadata: { ...metadata, ...filled({ ...Object.fromEntries(rest), reasoning: reply?.reasoning }) },
  };
}

export const langfuse: ToolExport = {
  name: 'a Langfuse export',
  recognises(row, { side }) {
    const fields = byPlainName(row);
    return isTrace(fields) || isObservation(fields) || (side === 'items' && isItem(fields));
  },
  converter({ side, warn }) {
    if (side === 'outputs') return outputOf;
    return (row) => {
      if (unquoted(row.status) === 'ARCHIVED') {
        warn('the items that are archived in Langfuse are left out.');
        return undefined;
      }
      const entries = Object.entries(row).map(([name, value]) => [
        name,
        /^(id|input|expectedoutput|metadata|tags)$/.test(plainName(name)) ? unquoted(value) : value,
      ]);
      return Object.fromEntries(entries);
    };
  },
};
