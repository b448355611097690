import type { OutputContent } from '../../../evaluation/sample.ts';
import type { FileFormat } from '../../../formats/format.ts';
import { plainNames } from '../../../formats/read/column-matcher.ts';
import {
  jsonOnly,
  nameCell,
  numberCell,
  present,
  type RowLayout,
  textCell,
  writeRows,
} from '../../../formats/write/rows.ts';
import { DATASET_COLUMNS, OUTPUT_COLUMNS } from './output-columns.ts';
import { meansNoError } from './output-values.ts';

export interface StoredOutput extends OutputContent {
  itemKey: string;
  trial?: number | null;
}

const LAYOUT: RowLayout<StoredOutput> = {
  fields: {
    id: nameCell,
    trial: numberCell,
    // An empty cell reads as no output beside an error or a transcript, and as the empty answer otherwise.
    output: (value, record) =>
      value === (record.error || record.transcript ? null : '') ? '' : textCell(value, record),
    documents: jsonOnly,
    tool_calls: jsonOnly,
    transcript: jsonOnly,
    latency_ms: numberCell,
    input_tokens: numberCell,
    output_tokens: numberCell,
    total_tokens: numberCell,
    cost_usd: numberCell,
    attempts: numberCell,
    error: (value, record) => (meansNoError(String(value)) ? undefined : textCell(value, record)),
    trace_id: nameCell,
    span_id: nameCell,
    simulated_user: jsonOnly,
  },
  always: ['id', 'output'],
  reserved: new Set([...plainNames(Object.values(OUTPUT_COLUMNS).flat()), ...DATASET_COLUMNS]),
  toRecord: (stored) => ({
    id: stored.itemKey,
    output: stored.output ?? null,
    ...present({
      trial: stored.trial,
      documents: stored.documents,
      tool_calls: stored.toolCalls,
      transcript: stored.transcript,
      latency_ms: stored.latencyMs,
      input_tokens: stored.inputTokens,
      output_tokens: stored.outputTokens,
      total_tokens: stored.totalTokens,
      cost_usd: stored.costUsd,
      attempts: stored.attempts,
      error: stored.error,
      trace_id: stored.traceId,
      span_id: stored.spanId,
      simulated_user: stored.simulation,
      metadata: stored.metadata,
    }),
  }),
};

/** A file that `readOutputs` turns back into the same outputs. `read` may be called twice. */
export function writeOutputs(
  format: FileFormat,
  read: () => AsyncIterable<StoredOutput[]>,
): AsyncIterable<Uint8Array | string> {
  return writeRows(format, LAYOUT, read);
}
