import type { Problems } from '../../../base/errors.ts';
import { quoted } from '../../../base/words.ts';
import type { ColumnMapping } from '../../../formats/read/column-matcher.ts';
import { isPath } from '../../../formats/read/paths.ts';
import type { FileOptions } from '../../../formats/read/records.ts';
import { defined, type Row, type Rows, readRows } from '../../../formats/read/rows.ts';
import { asToolCalls } from '../../../formats/read/tool-calls.ts';
import { asMetadata, asName } from '../../../formats/read/values.ts';
import { BadValue } from '../../../formats/record.ts';
import type { Document } from '../../../plugin/sample.ts';
import type { OutputDraft } from '../output-draft.ts';
import { DATASET_COLUMNS, OUTPUT_COLUMNS, type OutputField } from './output-columns.ts';
import {
  asCost,
  asCount,
  asDocuments,
  asError,
  asLatency,
  asPassages,
  asSimulation,
  asTrial,
  asUsage,
} from './output-values.ts';
import { responseIn, withResponse } from './response-values.ts';
import { transcriptIn, unreadCallsWarning } from './transcript-column.ts';

export type OutputColumnMapping = ColumnMapping<Exclude<OutputField, 'passages' | 'usage' | 'caseHash'>>;

export interface ReadOutputsOptions extends FileOptions {
  columns?: OutputColumnMapping | null;
  /** The rows will be paired with the items in order, so they need not name them. */
  byPosition?: boolean | null;
}

const RESULT_FIELDS: OutputField[] = ['output', 'documents', 'passages', 'toolCalls', 'transcript'];
const NAMES_ITEM = {
  anyOf: ['itemKey', 'input'] satisfies OutputField[],
  advice:
    'no column names the item. Name one "id" or "input", choose it with the column mapping, or pair rows with items by position.',
};
const HOLDS_OUTPUT = {
  anyOf: RESULT_FIELDS,
  advice:
    'no column holds the output. Name one "output", or choose it with the column mapping. Name a conversation "transcript".',
};

/** Ids and passages in columns of their own describe the same documents, in the same order. */
function documentsOf(row: Row<OutputField>): Document[] | undefined {
  const documents = row.read('documents', asDocuments);
  const passages = row.read('passages', asPassages);
  if (!documents || !passages) return documents ?? passages;
  if (documents.length === passages.length) return documents.map((document, at) => ({ ...passages[at], ...document }));
  const counts = `${row.column('documents')?.name} has ${documents.length} entries and ${row.column('passages')?.name} has ${passages.length}`;
  throw new BadValue(`${counts}. Give one passage for each document.`);
}

function toOutput(
  row: Row<OutputField>,
  { columns, raw, byPosition }: ReadOutputsOptions,
  warn: (message: string) => void,
): OutputDraft {
  const itemKey = row.read('itemKey', asName) || undefined;
  // Another tool's ids mean something only if the dataset came from that tool too, so the input is kept as well.
  const input = itemKey && !row.isFromTool && !byPosition ? undefined : (row.value('input') ?? undefined);
  if (!itemKey && input === undefined && !byPosition)
    throw new BadValue('the row names no item. Give its id or its input.');
  const error = row.read('error', asError);
  if (!error && columns?.output && isPath(columns.output) && !row.column('output')) {
    throw new BadValue(
      `the row has nothing at ${quoted(columns.output)}, and no error to say that the application failed.`,
    );
  }
  const hasOthers = RESULT_FIELDS.some((field) => field !== 'transcript' && row.column(field));
  const required = Boolean(columns?.transcript) || !(hasOthers || error);
  const { transcript, metadata: otherwise, warning } = transcriptIn(row, { required });
  if (warning) warn(warning);
  if (!error && !hasOthers && transcript === undefined) {
    throw new BadValue('the row has no output. Give one, or an error if the application failed.');
  }
  // Where the application did not fail, an empty cell means that it said, found or called nothing.
  const none = (...fields: OutputField[]): [] | undefined =>
    !error && !(transcript && fields.includes('toolCalls')) && fields.some((field) => row.column(field)?.text)
      ? []
      : undefined;
  const output = row.value('output');
  const usage = row.read('usage', asUsage);
  const simulation = row.read('simulation', asSimulation);

  const draft = defined({
    place: row.place,
    itemKey,
    input,
    caseHash: row.read('caseHash', asName) || undefined,
    trial: row.read('trial', asTrial),
    output: output === undefined && !error && !transcript ? '' : (output ?? undefined),
    documents: documentsOf(row) ?? none('documents', 'passages'),
    toolCalls: row.read('toolCalls', asToolCalls) ?? none('toolCalls'),
    transcript,
    latencyMs: row.read('latencyMs', (value, column) => asLatency(value, column, Boolean(columns?.latencyMs))),
    inputTokens: row.read('inputTokens', asCount) ?? usage?.input,
    outputTokens: row.read('outputTokens', asCount) ?? usage?.output,
    totalTokens: row.read('totalTokens', asCount) ?? usage?.total,
    costUsd: row.read('costUsd', asCost) ?? usage?.cost,
    attempts: row.read('attempts', asCount),
    error,
    traceId: row.read('traceId', asName),
    spanId: row.read('spanId', asName),
    simulation,
    metadata: row.metadata(row.read('metadata', asMetadata), {
      usage: usage?.rest,
      ...otherwise,
      [row.column('simulation')?.name ?? '']: simulation ? undefined : (row.value('simulation') ?? undefined),
    }),
  });
  const unread = transcript || draft.toolCalls ? undefined : unreadCallsWarning(row, draft.metadata);
  if (unread) warn(unread);
  const response = raw ? undefined : responseIn(output);
  if (!response) return draft;
  // A response is only the last step, and the transcript has the calls of them all.
  const answered = withResponse(draft, response);
  return transcript ? { ...answered, toolCalls: draft.toolCalls } : answered;
}

/** A file's rows as outputs. Faults of a row go to `problems`; faults of the whole file are thrown from `batches`. */
export function readOutputs(file: File, options: ReadOutputsOptions, problems: Problems): Rows<OutputDraft> {
  return readRows<OutputField, OutputDraft>(
    file,
    options,
    {
      side: 'outputs',
      names: OUTPUT_COLUMNS,
      ignored: DATASET_COLUMNS,
      required: options.byPosition ? [HOLDS_OUTPUT] : [NAMES_ITEM, HOLDS_OUTPUT],
      labels: { passages: 'documents', usage: 'tokens' },
      toDraft: (row, warn) => toOutput(row, options, warn),
    },
    problems,
  );
}
