// Makes test cases from production traffic or another dataset. Each is a copy, with a link back to its source.
import { badInput, type Problems } from '../../base/errors.ts';
import { canonicalJson, isObject, type Json, type JsonObject } from '../../base/json.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Dataset, Db } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import type { Batches } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import type { ItemDraft, ItemSource } from '../datasets/item-draft.ts';
import { logItems } from '../datasets/log-items.ts';
import { activeItems, findByKeys, type Item } from '../datasets/revisions.ts';
import { type DatasetChange, findVersion, type WriteOptions } from '../datasets/versions.ts';
import { upsertItems } from '../datasets/write-items.ts';
import { answerIn, questionIn } from '../traces/conversation.ts';
import { addHistory, hasHistory } from './history.ts';
import { findHistories, type Traffic } from './traffic.ts';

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
  /** The expected output is only a guess, so one that the item already has stays. */
  keepsExpected?: boolean;
}

/** One write of promotions. */
export interface Promoting {
  tx: Db;
  dataset: Dataset;
  problems: Problems;
  withHistory?: boolean | null;
  keepExisting?: boolean | null;
  onExisting?(item: Item): void;
  counts: PromotionCounts;
}

/** What the caller is warned of. */
class PromotionCounts {
  /** Items whose expected output gives way to another. */
  replaced = 0;
  /** Later turns of a conversation that are stored without the earlier ones. */
  withoutHistory = 0;

  warnings(dryRun: boolean): string[] {
    const { replaced, withoutHistory } = this;
    const verb = dryRun ? 'would be' : 'was';
    return [
      replaced > 0 && `expectedOutput ${verb} replaced in ${counted(replaced, 'item')} promoted before.`,
      withoutHistory > 0 &&
        `The history of earlier turns ${verb} left out of ${counted(withoutHistory, 'item')}. To keep it, pass withHistory. A RAG_QA dataset holds no history.`,
    ].filter((warning) => warning !== false);
  }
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

function draftOf(
  { dataset, withHistory, counts }: Promoting,
  promotion: Promotion,
  traffic: Traffic,
  old?: Item | null,
): ItemDraft {
  const { place, key, expectedOutput, useAnswer, expectedDocIds, metadata, tags } = promotion;
  // History changes the shape of the input, which the tasks of an existing pipeline may not expect.
  const whole = addHistory(traffic.input, traffic.history);
  const made = inputFor(dataset, (withHistory ?? dataset.taskType === 'RAG_CHAT') ? whole : traffic.input);
  const isNew = (promotion.input ?? old?.input) == null;
  if (isNew && withHistory !== false && hasHistory(whole) && !hasHistory(made)) counts.withoutHistory++;

  const retrieved = traffic.documents?.flatMap(({ id }) => id ?? []) ?? [];
  const answer = dataset.taskType?.startsWith('RAG') ? answerIn(traffic.answer) : traffic.answer;
  const given = useAnswer ? answer : expectedOutput;
  const stored = old?.expectedOutput;
  const keepsStored = stored != null && (given == null || given === '' || promotion.keepsExpected);
  if (stored != null && !keepsStored && canonicalJson(stored) !== canonicalJson(given ?? null)) counts.replaced++;
  // What people have edited in an item outlasts another promotion, unless that gives a value in its place.
  return {
    place,
    key: key ?? traffic.key,
    input: promotion.input ?? old?.input ?? made,
    expectedOutput: keepsStored ? stored : given,
    context: old?.context ?? traffic.context,
    metadata: {
      ...old?.metadata,
      ...(retrieved.length > 0 && { retrieved_doc_ids_at_promotion: retrieved }),
      ...(metadata as JsonObject | null),
      ...(expectedDocIds && (expectedDocIds.length > 0 || !old) && { expected_doc_ids: expectedDocIds }),
    },
    tags: [...(old?.tags ?? []), ...(tags ?? [])],
    weight: old?.weight,
    evalType: old?.evalType,
    source: traffic.source,
  };
}

const originOf = (source: ItemSource | null): string =>
  [source?.traceId ?? source?.liveInteractionId, source?.spanId].join();

/** `traffic` has an entry for each promotion: its source, or why there is none. */
export async function fromTraffic(
  promoting: Promoting,
  promotions: Promotion[],
  traffic: (Traffic | string)[],
): Promise<ItemDraft[]> {
  const { tx, dataset, problems, withHistory, keepExisting } = promoting;
  const valid = promotions.flatMap((promotion, at) => {
    const own = traffic[at] as Traffic | string;
    const problem = typeof own === 'string' ? own : problemOf(promotion, own);
    if (problem) problems.add(promotion.place, problem);
    return problem || typeof own === 'string' ? [] : { promotion, own, key: promotion.key ?? own.key };
  });
  const current = await findByKeys(
    tx,
    valid.map(({ key }) => ({ datasetId: dataset.id, number: dataset.latestVersion, key })),
  );
  const fresh = valid.filter(({ promotion }, at) => !current[at] && promotion.input == null).map(({ own }) => own);
  if (withHistory !== false) await findHistories(tx, dataset.projectId, fresh);
  return valid.flatMap(({ promotion, own, key }, at) => {
    const old = current[at];
    // A key that the caller chose must not overwrite a case that came from something else.
    if (old && originOf(old.source) !== originOf(own.source)) {
      problems.add(promotion.place, `the item ${quoted(key)} came from elsewhere. Choose another key.`);
      return [];
    }
    if (old) promoting.onExisting?.(old);
    return old && keepExisting ? { ...old, place: promotion.place } : draftOf(promoting, promotion, own, old);
  });
}

export interface PromotionOptions extends WriteOptions {
  withHistory?: boolean | null;
  /** Called with each item that was promoted before, as it stands before this write. */
  onExisting?(item: Item): void;
}

/** Call it in a transaction. `from` names the source in the activity log. */
export async function promote(
  tx: Db,
  caller: Caller,
  { datasetId, from, ...options }: PromotionOptions & { datasetId: number; from: string },
  read: (promoting: Promoting) => Batches<ItemDraft>,
): Promise<DatasetChange> {
  const counts = new PromotionCounts();
  const change = await upsertItems(
    tx,
    datasetId,
    (dataset, problems) => read({ ...options, tx, dataset, problems, counts }),
    options,
  );
  await logItems(tx, caller, 'PROMOTED', change, { items: change.created + change.updated, from });
  return { ...change, warnings: counts.warnings(change.dryRun) };
}

export interface ItemChoice {
  datasetId: number;
  version?: number | null;
  keys?: string[] | null;
  tags?: string[] | null;
}

export async function* fromDataset(
  { tx, dataset: target, problems }: Promoting,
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
