// Makes test cases from production traffic or another dataset. Each is a copy, with a link back to its source.
import { badInput, type Problems } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Dataset, Db } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import type { Document } from '../../plugin/index.ts';
import type { ItemDraft, ItemSource } from '../datasets/item-draft.ts';
import { activeItems, findByKeys, type Item } from '../datasets/revisions.ts';
import { findVersion } from '../datasets/versions.ts';
import type { Turn } from '../live/interactions.ts';
import { findTraces, loadContents, loadSpans } from '../traces/contents.ts';
import { contentOf } from '../traces/conventions/content.ts';
import { documentsOf } from '../traces/conventions/documents.ts';
import { answerIn, questionIn } from '../traces/conversation.ts';

/** What the caller adds to a piece of traffic to make it a test case. */
export interface Promotion {
  place: string;
  key?: string | null;
  input?: Json;
  expectedOutput?: Json;
  useAnswer?: boolean | null;
  expectedDocIds?: string[] | null;
  metadata?: Json;
  tags?: string[] | null;
}

interface Traffic {
  key: string;
  input: Json | undefined;
  context?: Json;
  answer: Json | undefined;
  documents: Document[] | null | undefined;
  source: ItemSource;
}

function inputFor({ taskType }: Dataset, input: Json | undefined): Json | undefined {
  if (input == null || (taskType !== 'RAG_CHAT' && taskType !== 'RAG_QA')) return input;
  const { question, history = [] } = questionIn(input);
  return taskType === 'RAG_CHAT' ? { history, question } : question;
}

function problemOf({ expectedOutput, useAnswer, metadata, input }: Promotion, traffic: Traffic): string | undefined {
  if (metadata != null && !isObject(metadata)) return 'metadata must be a JSON object.';
  if ((input ?? traffic.input) == null) return 'it has no input. Give one as input.';
  if (useAnswer && expectedOutput !== undefined) return 'give expectedOutput or useAnswer, not both.';
  if (useAnswer) return traffic.answer == null ? 'it has no answer to use.' : undefined;
  return expectedOutput === undefined
    ? 'say what is expected: an expectedOutput (null for none), or useAnswer if the production answer was right.'
    : undefined;
}

function draftsOf<Given extends Promotion>(
  dataset: Dataset,
  problems: Problems,
  promotions: Given[],
  trafficOf: (promotion: Given, at: number) => Traffic | string,
): ItemDraft[] {
  return promotions.flatMap((promotion, at) => {
    const { place, key, input, expectedOutput, useAnswer, expectedDocIds, metadata, tags } = promotion;
    const traffic = trafficOf(promotion, at);
    const problem = typeof traffic === 'string' ? traffic : problemOf(promotion, traffic);
    if (problem) problems.add(place, problem);
    if (problem || typeof traffic === 'string') return [];
    const retrieved = traffic.documents?.flatMap(({ id }) => id ?? []) ?? [];
    const answer = dataset.taskType?.startsWith('RAG') ? answerIn(traffic.answer) : traffic.answer;
    return {
      place,
      key: key ?? traffic.key,
      input: input ?? inputFor(dataset, traffic.input),
      expectedOutput: useAnswer ? answer : expectedOutput,
      context: traffic.context,
      metadata: {
        ...(retrieved.length > 0 && { retrieved_doc_ids_at_promotion: retrieved }),
        ...(metadata as JsonObject | null),
        ...(expectedDocIds && { expected_doc_ids: expectedDocIds }),
      },
      tags,
      source: traffic.source,
    };
  });
}

/** A key that the caller chose must not overwrite a case that came from something else. */
async function checkKeyClashes(
  tx: Db,
  dataset: Dataset,
  problems: Problems,
  drafts: ItemDraft[],
): Promise<ItemDraft[]> {
  const origin = (source: ItemSource | null | undefined): string =>
    [source?.traceId ?? source?.liveInteractionId, source?.spanId].join();
  const keys = drafts.map(({ key }) => ({ datasetId: dataset.id, number: dataset.latestVersion, key: key ?? '' }));
  const current = await findByKeys(tx, keys);
  for (const [at, { place, key, source }] of drafts.entries()) {
    const old = current[at];
    if (!old || origin(old.source) === origin(source)) continue;
    problems.add(place, `the item ${quoted(key ?? '')} came from elsewhere. Choose another key.`);
  }
  return drafts;
}

export async function* fromInteractions(
  tx: Db,
  dataset: Dataset,
  problems: Problems,
  promotions: (Promotion & { id: number })[],
): AsyncGenerator<ItemDraft[]> {
  const found = await tx.liveInteraction.findMany({
    where: { projectId: dataset.projectId, id: { in: promotions.map(({ id }) => id) } },
  });
  const byId = new Map(found.map((interaction) => [interaction.id, interaction]));
  const drafts = draftsOf(dataset, problems, promotions, ({ id }) => {
    const interaction = byId.get(id);
    if (!interaction) return "the dataset's project has no such live interaction.";
    const { key, question, answer, history, traceId } = interaction;
    return {
      // One that was taken from a trace has the key that promoting the trace would give.
      key: key === `trace:${traceId}` ? key : `live:${id}`,
      input: history ? { history: history as Turn[], question } : question,
      answer,
      documents: interaction.documents as Document[] | null,
      source: { liveInteractionId: id, traceId: traceId ?? undefined },
    };
  });
  yield await checkKeyClashes(tx, dataset, problems, drafts);
}

export async function* fromTraces(
  tx: Db,
  dataset: Dataset,
  problems: Problems,
  promotions: (Promotion & { traceId: string; spanId?: string | null })[],
): AsyncGenerator<ItemDraft[]> {
  const traceKeys = promotions.map(({ traceId }) => ({ projectId: dataset.projectId, traceId }));
  const traces = await findTraces(tx, traceKeys);
  const present = traces.filter((trace) => trace !== null);
  const contents = new Map((await loadContents(tx, present)).map((content, at) => [present[at], content]));
  const spanKeys = promotions.map(({ spanId }, at) => ({
    traceRowId: traces[at]?.id ?? null,
    spanId: spanId?.toLowerCase() ?? null,
  }));
  const spans = await loadSpans(tx, spanKeys);
  const drafts = draftsOf(dataset, problems, promotions, (promotion, at) => {
    const trace = traces[at];
    if (!trace) return `the dataset's project has no trace ${quoted(promotion.traceId)}.`;
    const { traceId } = trace;
    if (promotion.spanId == null) {
      const { input, output, documents } = contents.get(trace) ?? {};
      return { key: `trace:${traceId}`, input, answer: output, documents, source: { traceId } };
    }
    const span = spans[at];
    if (!span) return `the trace has no span ${quoted(promotion.spanId)}.`;
    const { spanId } = span;
    return {
      key: `span:${traceId}:${spanId}`,
      input: contentOf(span, 'input'),
      answer: contentOf(span, 'output'),
      documents: documentsOf(span),
      source: { traceId, spanId },
    };
  });
  yield await checkKeyClashes(tx, dataset, problems, drafts);
}

/** For what a later feature has kept its own copy of. */
export type CopiedPromotion = Promotion & { traffic: Traffic };

export function fromCopies(
  tx: Db,
  dataset: Dataset,
  problems: Problems,
  promotions: CopiedPromotion[],
): Promise<ItemDraft[]> {
  return checkKeyClashes(
    tx,
    dataset,
    problems,
    draftsOf(dataset, problems, promotions, ({ traffic }) => traffic),
  );
}

export interface ItemChoice {
  datasetId: number;
  version?: number | null;
  keys?: string[] | null;
  tags?: string[] | null;
}

export async function* fromDataset(
  tx: Db,
  target: Dataset,
  problems: Problems,
  { datasetId, version, keys, tags }: ItemChoice,
): AsyncGenerator<ItemDraft[]> {
  if (datasetId === target.id) throw badInput('A dataset cannot be promoted into itself.');
  const origin = await holdRow<Dataset>(tx, 'dataset', datasetId, target.projectId);
  const { number } = await findVersion(tx, origin, version ?? undefined);
  const copies = (items: Item[]): ItemDraft[] =>
    items
      .filter((item) => !tags || item.tags.some((tag) => tags.includes(tag)))
      .map((item) => ({
        ...item,
        place: `item ${quoted(item.key)}`,
        source: { ...item.source, datasetId, datasetVersion: number },
      }));
  if (!keys) {
    for await (const items of activeItems(tx, { datasetId, number })) yield copies(items);
    return;
  }
  const versionKeys = keys.map((key) => ({ datasetId, number, key }));
  const items = await findByKeys(tx, versionKeys);
  for (const [at, key] of keys.entries()) {
    if (items[at]?.archived !== false)
      problems.add(`keys[${at}]`, `version ${number} of ${quoted(origin.name)} has no active item ${quoted(key)}.`);
  }
  yield copies(items.filter((item) => item !== null));
}
