// What each convention's file gives. A span may mix several, so none is chosen: each is asked in turn.
import type { Json, JsonObject } from '../../../base/json.ts';
import type { SpanKind } from '../../../db/client.ts';
import type { ChatMessage } from '../../../formats/messages/message.ts';

export type Side = 'input' | 'output';

/** What one attribute can say. For `input` and `output`, only that the span has one. */
export type Field =
  | Side
  | 'responseModel'
  | 'model'
  | 'vendor'
  | 'usage'
  | 'costUsd'
  | 'userId'
  | 'sessionId'
  | 'environment'
  | 'release'
  | 'traceName'
  | 'tags'
  | 'metadata'
  | 'toolName'
  | 'toolCallId'
  | 'documents'
  | 'searchQuery';

/** What a tracer may spread over many attributes with one prefix. */
export type Group = Side | 'usage' | 'costs' | 'metadata' | 'documents';

export interface Convention {
  /** The attributes that hold each field, the best first. */
  keys: Partial<Record<Field, string[]>>;
  /** Without their last dot. */
  prefixes?: Partial<Record<Group, string[]>>;
  kind?(attributes: JsonObject): SpanKind | undefined;
  /** That the span failed, and why, where the tracer says so without setting the span's status. */
  failure?(attributes: JsonObject): { message?: string } | undefined;
  /** What went in or came out, without the tracer's own wrapping. */
  value?(attributes: JsonObject, side: Side): Json | undefined;
  /** The messages, where the tracer records them apart from the value. */
  messages?(attributes: JsonObject, side: Side): ChatMessage[] | undefined;
}

/** Reads a kind from one attribute, in any letter case. */
export function kindAt(key: string, names: Partial<Record<SpanKind, string[]>>): NonNullable<Convention['kind']> {
  const kinds = new Map(
    Object.entries(names).flatMap(([kind, list]) => list.map((name) => [name, kind as SpanKind] as const)),
  );
  return (attributes) => {
    const name = attributes[key];
    return typeof name === 'string' ? kinds.get(name.toLowerCase()) : undefined;
  };
}

/** The tracers borrow each other's names for kinds. */
export const USUAL_KINDS = {
  LLM: ['llm', 'generation', 'chat', 'completion', 'text_completion', 'generate_content'],
  EMBEDDING: ['embedding', 'embeddings'],
  CHAIN: ['chain', 'invoke_workflow', 'workflow', 'task', 'agent_step', 'parser'],
  RETRIEVER: ['retriever', 'retrieval', 'vector_db_retrieve'],
  RERANKER: ['reranker', 'rerank'],
  TOOL: ['tool', 'execute_tool'],
  AGENT: ['agent', 'create_agent', 'invoke_agent'],
  GUARDRAIL: ['guardrail'],
  EVALUATOR: ['evaluator'],
  PROMPT: ['prompt'],
} satisfies Partial<Record<SpanKind, string[]>>;
