import type { Json, JsonObject } from '../../base/json.ts';
import type { Document, ToolCall } from '../../plugin/sample.ts';

/** What the application did on one item in one trial. Null and absent mean the same. */
export interface OutputContent {
  output?: Json;
  documents?: Document[] | null;
  toolCalls?: ToolCall[] | null;
  latencyMs?: number | null;
  inputTokens?: number | null;
  outputTokens?: number | null;
  totalTokens?: number | null;
  costUsd?: number | null;
  attempts?: number | null;
  error?: string | null;
  metadata?: JsonObject | null;
  traceId?: string | null;
  spanId?: string | null;
}

/** An output on its way in, from a mutation or a file. */
export interface OutputDraft extends OutputContent {
  /** Where the user would look for it: "outputs.csv, row 14" or "outputs[3]". */
  place: string;
  itemKey?: string | null;
  /** Names the item where there is no key. */
  input?: Json;
  /** Counts from 1. */
  trial?: number | null;
}
