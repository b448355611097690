// What is worked out once, when a span arrives: its kind, its usage and what it adds to its trace.
import type { JsonObject } from '../../../base/json.ts';
import type { SpanKind } from '../../../db/client.ts';
import type { Prices } from '../../../models/prices.ts';
import type { RawSpan } from '../otlp/decode.ts';
import { asAmount, asList, asName, asObject, first, under } from './attributes.ts';
import { hasContent, hasDocuments } from './content.ts';

/** Names and ids are indexed, and an index entry has a limit. */
export const MAX_LABEL_LENGTH = 500;

export type Binding = { experiment?: string; itemKey?: string; trial?: number | string };

/** What a trace asks to have done with it. */
export type Requests = { binding?: Binding; live?: boolean; langfuseRun?: boolean };

export type Facts = Requests & {
  traceName?: string;
  environment?: string;
  release?: string;
  userId?: string;
  sessionId?: string;
  tags?: string[];
  metadata?: JsonObject;
  hasInput?: true;
  hasOutput?: true;
  hasDocuments?: true;
};

export interface Description {
  kind: SpanKind;
  model: string | null;
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  facts: Facts;
}

const KINDS = new Map<string, SpanKind>(
  Object.entries<string[]>({
    LLM: ['llm', 'generation', 'chat', 'completion', 'text_completion', 'generate_content'],
    EMBEDDING: ['embedding', 'embeddings'],
    CHAIN: ['chain', 'invoke_workflow'],
    RETRIEVER: ['retriever', 'retrieval'],
    RERANKER: ['reranker'],
    TOOL: ['tool', 'execute_tool'],
    AGENT: ['agent', 'create_agent', 'invoke_agent'],
    GUARDRAIL: ['guardrail'],
    EVALUATOR: ['evaluator'],
    PROMPT: ['prompt'],
  }).flatMap(([kind, names]) => names.map((name) => [name, kind as SpanKind] as const)),
);

export const label = (text: string): string =>
  text.length > MAX_LABEL_LENGTH ? text.slice(0, MAX_LABEL_LENGTH).toWellFormed() : text;

function labelAt(attributes: JsonObject, ...keys: string[]): string | undefined {
  const text = asName(first(attributes, ...keys));
  return text && label(text);
}

function usageOf(attributes: JsonObject, prices: Prices): Omit<Description, 'kind' | 'facts'> {
  const langfuse = asObject(attributes['langfuse.observation.usage_details']);
  const count = (own: string[], ...keys: string[]): number | undefined => {
    const tokens = asAmount(first(attributes, ...keys) ?? first(langfuse, ...own));
    return tokens && Math.round(tokens);
  };
  const model = labelAt(
    attributes,
    'gen_ai.response.model',
    'llm.model_name',
    'gen_ai.request.model',
    'embedding.model_name',
    'langfuse.observation.model.name',
  );
  const inputTokens = count(
    ['input', 'prompt_tokens', 'promptTokens'],
    'gen_ai.usage.input_tokens',
    'llm.token_count.prompt',
    'gen_ai.usage.prompt_tokens',
  );
  const outputTokens = count(
    ['output', 'completion_tokens', 'completionTokens'],
    'gen_ai.usage.output_tokens',
    'llm.token_count.completion',
    'gen_ai.usage.completion_tokens',
  );
  let costUsd =
    asAmount(
      first(attributes, 'llm.cost.total', 'gen_ai.usage.cost', 'llm.cost') ??
        asObject(attributes['langfuse.observation.cost_details']).total,
    ) ?? null;
  if (costUsd === null && model && inputTokens !== undefined) {
    const usage = {
      inputTokens,
      outputTokens: outputTokens ?? (/embed/.test(model) ? 0 : undefined),
      cacheReadTokens: count([], 'gen_ai.usage.cache_read.input_tokens', 'llm.token_count.prompt_details.cache_read'),
      cacheWriteTokens: count(
        [],
        'gen_ai.usage.cache_creation.input_tokens',
        'gen_ai.usage.cache_write.input_tokens',
        'llm.token_count.prompt_details.cache_write',
      ),
    };
    // Tracers often name the framework or the client library as the provider.
    const vendor = labelAt(attributes, 'gen_ai.provider.name', 'llm.provider', 'gen_ai.system', 'llm.system');
    costUsd = (vendor ? prices.costOf({ model, vendor }, usage) : null) ?? prices.costOf({ model }, usage);
  }
  return { model: model ?? null, inputTokens: inputTokens ?? null, outputTokens: outputTokens ?? null, costUsd };
}

function bindingOf(attributes: JsonObject): Binding | undefined {
  const experiment = labelAt(attributes, 'evalgraph.experiment_id', 'evalgraph.experiment', 'opengrade.experiment_id');
  const itemKey = labelAt(attributes, 'evalgraph.item_key', 'evalgraph.dataset_item_id', 'opengrade.dataset_item_id');
  if (experiment === undefined && itemKey === undefined) return undefined;
  const [trial, repeat] = [labelAt(attributes, 'evalgraph.trial'), labelAt(attributes, 'opengrade.repeat')];
  // Repeats count from 0 and trials from 1. What is no number is kept, for the error.
  const typed = trial ?? repeat;
  return {
    experiment,
    itemKey,
    trial: typed && /^\d{1,9}$/.test(typed) ? Number(typed) + Number(trial === undefined) : typed,
  };
}

function factsOf({ attributes, resource }: RawSpan, kind: SpanKind): Facts {
  const anywhere = (...keys: string[]) => labelAt(attributes, ...keys) ?? labelAt(resource, ...keys);
  const tags = asList(first(attributes, 'tag.tags', 'langfuse.trace.tags')).flatMap((tag) => asName(tag) ?? []);
  const metadata = {
    ...asObject(first(attributes, 'metadata', 'langfuse.trace.metadata')),
    ...under(attributes, 'langfuse.trace.metadata'),
  };
  return {
    traceName: labelAt(attributes, 'langfuse.trace.name'),
    environment: anywhere('langfuse.environment', 'deployment.environment.name', 'deployment.environment'),
    release: anywhere('langfuse.release', 'service.version'),
    userId: anywhere('user.id', 'enduser.id', 'langfuse.user.id'),
    sessionId: anywhere('session.id', 'gen_ai.conversation.id', 'langfuse.session.id'),
    tags: tags.length > 0 ? tags : undefined,
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
    hasInput: hasContent(attributes, 'input') || undefined,
    hasOutput: hasContent(attributes, 'output') || undefined,
    hasDocuments: hasDocuments(attributes) || (kind === 'RETRIEVER' && !hasContent(attributes, 'output')) || undefined,
    binding: bindingOf(attributes),
    live: [true, 'true'].includes(first(attributes, 'evalgraph.live', 'opengrade.live') as string) || undefined,
    langfuseRun: 'langfuse.experiment.id' in attributes || undefined,
  };
}

export function describeSpan(span: RawSpan, prices: Prices): Description {
  const { attributes } = span;
  const usage = usageOf(attributes, prices);
  const named = ['openinference.span.kind', 'gen_ai.operation.name', 'langfuse.observation.type'].map((key) =>
    KINDS.get(asName(attributes[key])?.toLowerCase() ?? ''),
  );
  const kind = named.find(Boolean) ?? (usage.model && usage.inputTokens !== null ? 'LLM' : 'SPAN');
  return { kind, ...usage, facts: factsOf(span, kind) };
}
