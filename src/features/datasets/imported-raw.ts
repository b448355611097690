// Notices a dataset that holds another tool's file as it was read column by column, which is how release 0.1.0 read it.
// Reading the file the new way would change those items, and no stored baseline could be compared with them any more.
import { ExpectedError, Problems } from '../../base/errors.ts';
import type { Dataset, Db } from '../../db/client.ts';
import { itemChecker } from './check-items.ts';
import { type ReadItemsOptions, readItems } from './files/read-items.ts';
import type { ItemDraft } from './item-draft.ts';
import { findByKeys } from './revisions.ts';

export const KEPT_RAW =
  "the dataset holds this file's rows column by column, so they are read that way again and stored baselines stay comparable. To read it as the tool meant it, import it into a new dataset.";

async function firstRawBatch(file: File, options: ReadItemsOptions): Promise<ItemDraft[]> {
  try {
    for await (const drafts of readItems(file, { ...options, raw: true }, new Problems()).batches)
      if (drafts.length > 0) return drafts;
  } catch (error) {
    // Many tools' files cannot be read column by column at all.
    if (!(error instanceof ExpectedError)) throw error;
  }
  return [];
}

/** `converted` is the file's first batch, as it is read when its tool is recognised. */
export async function wasImportedRaw(
  tx: Db,
  { id: datasetId, latestVersion: number, taskType }: Dataset,
  file: File,
  options: ReadItemsOptions,
  converted: ItemDraft[],
): Promise<boolean> {
  const checked = (drafts: ItemDraft[]) => drafts.flatMap(itemChecker(taskType, new Problems()));
  const hashes = new Set(checked(converted).map(({ contentHash }) => contentHash));
  const onlyRaw = checked(await firstRawBatch(file, options)).filter(({ contentHash }) => !hashes.has(contentHash));
  const stored = await findByKeys(
    tx,
    onlyRaw.map(({ key }) => ({ datasetId, number, key })),
  );
  return onlyRaw.some(({ contentHash }, at) => stored[at]?.contentHash === contentHash && !stored[at].archived);
}
