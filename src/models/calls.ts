import type { Json, JsonObject } from '../base/json.ts';

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface ChatRequest {
  messages: Message[];
  /** For these two, the model's `params` apply when they are absent, and a null sends none. */
  maxTokens?: number | null;
  temperature?: number | null;
  seed?: number;
  /** The JSON Schema that the reply should fit. Servers that have structured output enforce it. */
  schema?: JsonObject;
  /** Only the mock reads this, so that it can answer a test case without understanding it. */
  testCase?: { key: string; trial: number; reference?: Json };
}

/** A count is absent when the provider did not report it. */
export interface TokenUsage {
  /** Includes the two cache counts. */
  inputTokens?: number;
  /** Includes reasoning. */
  outputTokens?: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

export interface ChatReply {
  text: string;
  /** What the model thought, where the provider gives that apart from the text. */
  reasoning?: string;
  finish: 'stop' | 'length' | 'content-filter';
  usage: TokenUsage;
  /** What the provider says that the call cost, in US dollars. */
  reportedCostUsd?: number;
  /** The parameters that were asked for but not sent, because the model does not take them. */
  droppedParams?: string[];
  /** Only the mock reports its own latency. */
  latencyMs?: number;
}

export interface EmbeddingReply {
  vectors: number[][];
  usage: TokenUsage;
  reportedCostUsd?: number;
}

/** A reply with what it took to get it. The latency is that of the attempt that succeeded. */
export type Billed<Reply> = Reply & { costUsd: number | null; latencyMs: number; attempts: number };
