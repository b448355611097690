import { conflict, Problems } from '../../base/errors.ts';
import { canonicalJson } from '../../base/json.ts';
import { extended } from '../../base/objects.ts';
import { quoted } from '../../base/words.ts';
import type { Dataset, Db } from '../../db/client.ts';
import { writeOverlapped } from '../../db/overlap.ts';
import { type Batches, sql } from '../../db/sql.ts';
import { type CheckedItem, itemChecker } from './check-items.ts';
import { countEmptied } from './emptied-fields.ts';
import type { ItemDraft } from './item-draft.ts';
import {
  activeItems,
  closeRevisions,
  findByKeys,
  type Item,
  insertRevisions,
  type NewRevision,
  type RevisionKey,
} from './revisions.ts';
import { type DatasetChange, DatasetWrite, type WriteOptions } from './versions.ts';

export type ItemReader = (dataset: Dataset, problems: Problems) => Batches<ItemDraft>;
type CurrentRevision = RevisionKey & Pick<Item, 'archived' | 'contentHash' | 'source'>;

/** Leaves out the source's version, so that promoting an item again from a later version is not itself a change. */
const originOf = (source: Item['source']): string =>
  source ? canonicalJson({ ...source, datasetVersion: undefined }) : '';

const latestKeys = ({ id, latestVersion }: Dataset, items: { key: string }[]) =>
  items.map(({ key }) => ({ datasetId: id, number: latestVersion, key }));

async function revise(tx: Db, write: DatasetWrite, replaced: RevisionKey[], revisions: NewRevision[]): Promise<void> {
  if (write.dryRun) return;
  const keys = replaced.map(({ datasetId, position, since }) => ({ datasetId, position, since }));
  await closeRevisions(tx, keys, write.versionNumber);
  await insertRevisions(tx, { datasetId: write.dataset.id, number: write.versionNumber }, revisions);
}

function reviseArchived(tx: Db, write: DatasetWrite, items: Item[], archived: boolean): Promise<void> {
  write.activated += archived ? -items.length : items.length;
  const revisions = items.map((item) => ({ ...item, archived }));
  return revise(tx, write, items, revisions);
}

async function upsertBatch(tx: Db, write: DatasetWrite, items: CheckedItem[]): Promise<void> {
  const keys = latestKeys(write.dataset, items);
  const current =
    write.dataset.lastPosition === 0
      ? []
      : await findByKeys<CurrentRevision>(tx, keys, sql`dataset_id, position, since, archived, content_hash, source`);
  const replaced: { old: CurrentRevision; item: CheckedItem }[] = [];
  const revisions: NewRevision[] = [];
  for (const [at, item] of items.entries()) {
    const old = current[at];
    if (item.expectedContentHash != null && item.expectedContentHash !== old?.contentHash)
      throw conflict(
        `The item ${quoted(item.key)} has changed since it was read. Read it again, then repeat the edit.`,
      );
    const source = item.source ?? old?.source ?? null;
    const same = old?.contentHash === item.contentHash && originOf(old.source) === originOf(source);
    if (old && (write.keepExisting || (same && !old.archived))) {
      write.counts.unchanged++;
      continue;
    }
    if (old) {
      write.counts.updated++;
      if (old.archived) write.activated++;
      replaced.push({ old, item });
    }
    revisions.push(extended(item, { source, archived: false, position: old?.position ?? write.addItem() }));
  }
  await countEmptied(tx, write.emptied, replaced);
  await revise(
    tx,
    write,
    replaced.map(({ old }) => old),
    revisions,
  );
}

async function archiveAllBut(tx: Db, write: DatasetWrite, keep: Set<string>): Promise<void> {
  for await (const items of activeItems(tx, { datasetId: write.dataset.id, number: write.dataset.latestVersion })) {
    const others = items.filter(({ key }) => !keep.has(key));
    write.counts.archived += others.length;
    await reviseArchived(tx, write, others, true);
  }
}

/** Adds or replaces items by key. After the first bad item it only looks for more to report. */
export async function upsertItems(
  tx: Db,
  datasetId: number,
  read: ItemReader,
  options: WriteOptions & { archiveOthers?: boolean | null; onKey?(key: string): void } = {},
): Promise<DatasetChange> {
  const write = await DatasetWrite.begin(tx, datasetId, options);
  const problems = new Problems();
  const check = itemChecker(write.dataset.taskType, problems);
  const named = new Set<string>();
  async function* checked(): AsyncGenerator<CheckedItem[]> {
    for await (const drafts of read(write.dataset, problems)) {
      const items = drafts.flatMap(check);
      if (options.onKey) for (const { key } of items) options.onKey(key);
      if (options.archiveOthers) for (const { key } of items) named.add(key);
      if (!problems.any) yield items;
    }
  }
  await writeOverlapped(checked(), (items) => upsertBatch(tx, write, items));
  problems.throwIfAny();
  if (options.archiveOthers && write.dataset.lastPosition > 0) await archiveAllBut(tx, write, named);
  return write.finish(tx);
}

/** Archiving and restoring are revisions like any other, so earlier versions stay as they were. */
export async function setArchived(
  tx: Db,
  datasetId: number,
  keys: string[],
  archived: boolean,
  options: WriteOptions,
): Promise<DatasetChange> {
  const write = await DatasetWrite.begin(tx, datasetId, options);
  const wanted = keys.map((key) => ({ key }));
  const items = await findByKeys(tx, latestKeys(write.dataset, wanted));
  const problems = new Problems();
  for (const [at, key] of keys.entries()) {
    if (!items[at]) problems.add(`keys[${at}]`, `dataset ${quoted(write.dataset.name)} has no item ${quoted(key)}.`);
  }
  problems.throwIfAny('NOT_FOUND');

  const distinct = [...new Map(items.flatMap((item) => (item ? [[item.key, item]] : []))).values()];
  const changing = distinct.filter((item) => item.archived !== archived);
  write.counts.updated = changing.length;
  write.counts.unchanged = distinct.length - changing.length;
  await reviseArchived(tx, write, changing, archived);
  return write.finish(tx);
}
