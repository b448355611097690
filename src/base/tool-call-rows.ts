// Reads what the tool_calls evaluator recorded of expected and actual calls. Pages and reports show it as it is.
import { isObject, type Json } from './json.ts';

const LABELS = {
  matched: 'Matched',
  extra: 'Extra',
  different: 'Differs',
  missing: 'Missing',
  unexpected: 'Not expected',
  out_of_order: 'Out of order',
  unparsable: 'Not JSON',
} as const;

type Status = keyof typeof LABELS;

export interface ShownCall {
  name: string;
  /** Absent where an expectation gives only the name. */
  arguments?: Json;
  /** Its place among the application's calls, from 1. */
  number?: number;
}

export interface CallRow {
  status: Status;
  label: string;
  /** An allowed extra call has no tone. */
  tone?: 'good' | 'bad';
  isFirstDifference: boolean;
  expected?: ShownCall;
  actual?: ShownCall;
  /** Which argument differs, and how. */
  detail?: string;
}

export interface CallRows {
  rows: CallRow[];
  /** How many rows the result left out, on each side of these. */
  before: number;
  after: number;
}

const numberOf = (value: Json | undefined): number | undefined => (typeof value === 'number' ? value : undefined);
const isStatus = (value: Json | undefined): value is Status =>
  typeof value === 'string' && Object.hasOwn(LABELS, value);

function callOf(given: Json | undefined): ShownCall | undefined {
  if (!isObject(given) || typeof given.name !== 'string') return undefined;
  return { name: given.name, arguments: given.arguments, number: numberOf(given.number) };
}

/** Undefined unless the metadata holds some rows. Any plugin may write metadata, so nothing in it is taken on trust. */
export function callRowsIn(metadata: Json | undefined): CallRows | undefined {
  const record = isObject(metadata) ? metadata.tool_call_comparison : undefined;
  if (!isObject(record) || !Array.isArray(record.rows)) return undefined;
  const rows = record.rows.flatMap((row, at): CallRow | [] => {
    if (!isObject(row) || !isStatus(row.status)) return [];
    const { status, detail } = row;
    return {
      status,
      label: LABELS[status],
      tone: status === 'extra' ? undefined : status === 'matched' ? 'good' : 'bad',
      isFirstDifference: at === record.first_difference,
      expected: callOf(row.expected),
      actual: callOf(row.actual),
      detail: typeof detail === 'string' ? detail : undefined,
    };
  });
  if (rows.length === 0) return undefined;
  return { rows, before: numberOf(record.rows_before) ?? 0, after: numberOf(record.rows_after) ?? 0 };
}
