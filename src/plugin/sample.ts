import type { Json, JsonObject } from '../base/json.ts';

/** Something the application retrieved. */
export interface Document {
  id?: string;
  text?: string;
  title?: string;
  score?: number;
  metadata?: JsonObject;
}

export interface ToolCall {
  name: string;
  arguments?: Json;
  result?: Json;
  /** Absent when the application did not say. */
  success?: boolean;
}

/** One step of a trace. */
export interface Span {
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  name: string;
  /** Such as `LLM`, `TOOL` or `RETRIEVER`. */
  kind: string;
  status: 'UNSET' | 'OK' | 'ERROR';
  /** Milliseconds since 1970. */
  startMs: number;
  durationMs: number;
  model?: string;
  input?: Json;
  output?: Json;
  attributes: JsonObject;
}

export interface Tokens {
  input?: number;
  output?: number;
  total?: number;
}

/** One test case with what the application did on it. A field that was not recorded is `undefined`. */
export interface Sample {
  key: string;
  /** Counts from 1. */
  trial: number;
  input?: Json;
  expectedOutput?: Json;
  context?: Json;
  /** The test case's metadata. */
  metadata: JsonObject;
  tags: string[];
  /** The kind of evaluator that the test case asks for. */
  evalType?: string;
  /** The answer, without any reasoning that the model wrote on the way to it. */
  output?: Json;
  /** What the model thought before it answered, such as the text of a `<think>` block. */
  reasoning?: string;
  /** The output as it was recorded. Present only when reasoning was taken out of it. */
  rawOutput?: Json;
  /** Whatever else was recorded with the output. */
  outputMetadata: JsonObject;
  /** Best first. */
  documents?: Document[];
  toolCalls?: ToolCall[];
  latencyMs?: number;
  tokens?: Tokens;
  costUsd?: number;
  /** By start time. They are loaded only for an evaluator that has `spans` in its `needs`. */
  spans?: Span[];
}
