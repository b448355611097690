// What is worked out once, when a span arrives: its kind, its usage and what it adds to its trace.
import type { Json, JsonObject } from '../../../base/json.ts';
import type { SpanKind } from '../../../db/client.ts';
import { asList, asName, asObject, parsed } from '../../../formats/messages/values.ts';
import type { Prices } from '../../../models/prices.ts';
import type { RawSpan } from '../otlp/decode.ts';
import { first } from './attributes.ts';
import type { Field } from './convention.ts';
import { documentsReturned } from './documents.ts';
import { CONVENTIONS, type Fields, has, namedKind, readFields } from './fields.ts';
import { attributesWithEvents } from './genai-events.ts';
import { reportedCost, tokensOf } from './usage.ts';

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
  /** The library that made a model call's span. */
  tracer?: string;
};

export interface Description {
  kind: SpanKind;
  model: string | null;
  inputTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  facts: Facts;
}

export const label = (text: string): string =>
  text.length > MAX_LABEL_LENGTH ? text.slice(0, MAX_LABEL_LENGTH).toWellFormed() : text;

function asLabel(value: Json | undefined): string | undefined {
  const text = asName(value);
  return text ? label(text) : undefined;
}

const labelAt = (attributes: JsonObject, ...keys: string[]): string | undefined => asLabel(first(attributes, ...keys));

function usageOf(fields: Fields, kind: SpanKind | undefined, prices: Prices): Omit<Description, 'kind' | 'facts'> {
  const model = asLabel(fields.values.responseModel ?? fields.values.model);
  const usage = tokensOf(fields, kind === 'LLM');
  const { inputTokens = null, outputTokens = null } = usage;
  let costUsd = reportedCost(fields) ?? null;
  if (costUsd === null && model && inputTokens !== null) {
    if (kind === 'EMBEDDING' || /embed/.test(model)) usage.outputTokens ??= 0;
    // Tracers often name the framework or the client library as the provider.
    const vendor = asLabel(fields.values.vendor);
    costUsd = (vendor ? prices.costOf({ model, vendor }, usage) : null) ?? prices.costOf({ model }, usage);
  }
  return { model: model ?? null, inputTokens, outputTokens, costUsd };
}

function bindingOf(attributes: JsonObject): Binding | undefined {
  const experiment = labelAt(attributes, 'evalgraph.experiment_id', 'evalgraph.experiment', 'opengrade.experiment_id');
  const itemKey = labelAt(attributes, 'evalgraph.item_key', 'evalgraph.dataset_item_id', 'opengrade.dataset_item_id');
  if (experiment === undefined && itemKey === undefined) return undefined;
  const trial = labelAt(attributes, 'evalgraph.trial');
  // Repeats count from 0 and trials from 1. What is no number is kept, for the error.
  const typed = trial ?? labelAt(attributes, 'opengrade.repeat');
  return {
    experiment,
    itemKey,
    trial: typed && /^\d{1,9}$/.test(typed) ? Number(typed) + Number(trial === undefined) : typed,
  };
}

/** What LangChain and LangSmith add to every run for their own use. */
const INTERNAL_METADATA = /^(ls_|lc_|langgraph_|checkpoint_ns$|LANGSMITH_|LANGCHAIN_)/;
const INTERNAL_TAG = /^(seq:step|graph:step|map:key|langsmith):/;

function metadataOf({ values, groups }: Fields): JsonObject | undefined {
  if (!values.metadata && !groups.metadata) return undefined;
  const spread = (groups.metadata ?? []).filter(([key]) => !INTERNAL_METADATA.test(key));
  const metadata = { ...asObject(values.metadata), ...Object.fromEntries(spread) };
  return Object.keys(metadata).length > 0 ? metadata : undefined;
}

function tagsOf({ values }: Fields): string[] | undefined {
  const given = parsed(values.tags);
  const listed = typeof given === 'string' ? given.split(/, */) : asList(given);
  const tags = listed.flatMap((tag) => asName(tag) ?? []).filter((tag) => !INTERNAL_TAG.test(tag));
  return tags.length > 0 ? tags : undefined;
}

/** The spans of one export share their resource, so it is read once. */
const resourceFields = new WeakMap<JsonObject, Fields>();

function fieldsOfResource(resource: JsonObject): Fields {
  const fields = resourceFields.get(resource) ?? readFields(resource);
  resourceFields.set(resource, fields);
  return fields;
}

function retrieves(attributes: JsonObject, fields: Fields, kind: SpanKind): boolean {
  if (has(fields, 'documents')) return true;
  // A retriever that records no output found nothing.
  return kind === 'RETRIEVER' && (!has(fields, 'output') || documentsReturned(attributes) !== undefined);
}

function factsOf(attributes: JsonObject, fields: Fields, resource: Fields, kind: SpanKind): Facts {
  const anywhere = (field: Field) => asLabel(fields.values[field] ?? resource.values[field]);
  const metadata = metadataOf(fields);
  // Most frameworks have no attribute for the user or the session, and their users put these in the metadata.
  const inMetadata = (...keys: string[]) => metadata && labelAt(metadata, ...keys);
  return {
    traceName: asLabel(fields.values.traceName),
    environment: anywhere('environment'),
    release: anywhere('release'),
    userId: anywhere('userId') ?? inMetadata('user_id', 'userId'),
    sessionId:
      anywhere('sessionId') ??
      inMetadata('session_id', 'sessionId', 'thread_id', 'threadId', 'conversation_id', 'conversationId'),
    tags: tagsOf(fields),
    metadata,
    hasInput: has(fields, 'input') || undefined,
    hasOutput: has(fields, 'output') || undefined,
    hasDocuments: retrieves(attributes, fields, kind) || undefined,
    binding: bindingOf(attributes),
    live: [true, 'true'].includes(first(attributes, 'evalgraph.live', 'opengrade.live') as string) || undefined,
    langfuseRun: 'langfuse.experiment.id' in attributes || undefined,
  };
}

function unnamedKind({ values }: Fields, { model, inputTokens }: Omit<Description, 'kind' | 'facts'>): SpanKind {
  if (model && inputTokens !== null) return 'LLM';
  return values.toolName !== undefined && values.toolCallId !== undefined ? 'TOOL' : 'SPAN';
}

/** A span also fails when its attributes say so. */
export function statusOf({ status, statusMessage, attributes }: RawSpan): Pick<RawSpan, 'status' | 'statusMessage'> {
  for (const convention of CONVENTIONS) {
    const failure = convention.failure?.(attributes);
    if (failure) return { status: 'ERROR', statusMessage: statusMessage ?? (failure.message || null) };
  }
  return { status, statusMessage };
}

export function describeSpan(
  span: Pick<RawSpan, 'attributes' | 'events' | 'resource' | 'scope'>,
  prices: Prices,
): Description {
  const attributes = attributesWithEvents(span);
  const fields = readFields(attributes);
  const named = namedKind(attributes);
  const usage = usageOf(fields, named, prices);
  const kind = named ?? unnamedKind(fields, usage);
  const facts = factsOf(attributes, fields, fieldsOfResource(span.resource), kind);
  if (kind === 'LLM' || kind === 'EMBEDDING') facts.tracer = asLabel(span.scope);
  return { kind, ...usage, facts };
}
