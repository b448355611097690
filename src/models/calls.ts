import type { Json } from '../base/json.ts';

export interface Message {
  role: 'system' | 'user' | 'assistant';
  content: string;
}

export interface ChatRequest {
  messages: Message[];
  maxTokens?: number;
  temperature?: number;
  seed?: number;
  /** Only the mock reads it: what lets it answer a test case without understanding it. */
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
  finish: 'stop' | 'length' | 'content-filter';
  usage: TokenUsage;
  /** Only the mock states its own. */
  latencyMs?: number;
}

export interface EmbeddingReply {
  vectors: number[][];
  usage: TokenUsage;
}

/** A reply with what it took to get it. The latency is that of the attempt that succeeded. */
export type Billed<Reply> = Reply & { costUsd: number | null; latencyMs: number; attempts: number };
