import type { Json, JsonObject } from '../base/json.ts';
import type { ChatMessage } from '../formats/messages/message.ts';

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

/** Why a conversation with a simulated user ended. Evaluators are never shown the last two. */
export type Ending =
  'GOAL_REACHED' | 'GAVE_UP' | 'SCRIPT_ENDED' | 'STOP_CONDITION' | 'TURN_LIMIT' | 'APPLICATION_FAILED' | 'USER_FAILED';

/** The simulated user's side of a conversation. Its amounts are no part of the application's. */
export interface Simulation {
  endedBy: Ending;
  /** The user's own reason, or how it failed. */
  reason?: string;
  /** How many messages of the user the application was given. */
  turns: number;
  model?: string;
  modelCalls?: number;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
  durationMs?: number;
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
  /** Present when the conversation was held with a simulated user. */
  simulation?: Simulation;
  /** By start time. They are loaded only for an evaluator that has `spans` in its `needs` or `reads`. */
  spans?: Span[];
  /**
   * The whole conversation, with tool calls and their results. Like `spans`, it is loaded only when asked for.
   * Where none was recorded, it is made of the input, the tool calls and the answer.
   */
  transcript?: ChatMessage[];
  /** The baseline's answer to the same test case. Only an evaluator that has it in its `needs` is given it. */
  baselineOutput?: Json;
}
