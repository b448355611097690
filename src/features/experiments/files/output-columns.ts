import { plainNames } from '../../../formats/read/column-matcher.ts';
import { ITEM_COLUMNS } from '../../datasets/files/item-columns.ts';

/** The usual column names for each field of an output, in ranks. docs/files.md lists them. */
export const OUTPUT_COLUMNS = {
  itemKey: ITEM_COLUMNS.key,
  // Not "text", which in a file of outputs is as likely to be the answer.
  input: ITEM_COLUMNS.input.slice(0, -1),
  output: [
    'output actual_output model_output',
    'response prediction completion generation actual actual_answer generated_answer model_answer',
    'answer',
  ],
  trial: ['trial repeat'],
  documents: ['documents retrieved_documents retrieved_docs', 'retrieved_doc_ids retrieved_ids doc_ids'],
  passages: ['retrieved_contexts retrieval_context'],
  toolCalls: ['tool_calls tools_called'],
  transcript: ['transcript'],
  latencyMs: ['latency_ms', 'duration_ms response_time_ms latency_s latency_sec latency_seconds', 'latency'],
  inputTokens: ['input_tokens prompt_tokens'],
  outputTokens: ['output_tokens completion_tokens'],
  totalTokens: ['total_tokens'],
  usage: ['usage token_usage', 'tokens'],
  costUsd: ['cost_usd', 'cost total_cost'],
  attempts: ['attempts'],
  error: ['error', 'error_message'],
  traceId: ['trace_id'],
  spanId: ['span_id'],
  simulation: ['simulated_user'],
  caseHash: ['evalgraph_case'],
  metadata: ['metadata'],
} as const;

export type OutputField = keyof typeof OUTPUT_COLUMNS;

/** What describes the test case and not the output, in a file that serves as both. */
export const DATASET_COLUMNS: ReadonlySet<string> = plainNames([
  ...ITEM_COLUMNS.expectedOutput,
  ...ITEM_COLUMNS.expectedDocIds,
  ...ITEM_COLUMNS.mustContain,
]);
