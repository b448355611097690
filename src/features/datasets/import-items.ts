import { Problems } from '../../base/errors.ts';
import type { Database, TaskType } from '../../db/client.ts';
import { itemChecker } from './check-items.ts';
import { type ReadItemsOptions, readItems } from './files/read-items.ts';
import type { ItemDraft } from './item-draft.ts';
import type { DatasetChange } from './versions.ts';
import { upsertItems } from './write-items.ts';

const PREVIEW_ITEMS = 10;

type ReadOptions = Omit<ReadItemsOptions, 'taskType'>;

export interface FileReading {
  items: number;
  columns: { column: string; field: string }[];
  preview: ItemDraft[];
}

async function* readInto(
  reading: FileReading,
  file: File,
  options: ReadItemsOptions,
  problems: Problems,
): AsyncGenerator<ItemDraft[]> {
  const { batches, columns } = readItems(file, options, problems);
  for await (const drafts of batches) {
    reading.items += drafts.length;
    reading.preview.push(...drafts.slice(0, PREVIEW_ITEMS - reading.preview.length));
    yield drafts;
  }
  reading.columns = columns();
}

export async function importItems(
  db: Database,
  datasetId: number,
  file: File,
  options: ReadOptions & Parameters<typeof upsertItems>[3],
): Promise<DatasetChange & { reading: FileReading }> {
  const reading: FileReading = { items: 0, columns: [], preview: [] };
  const change = await db.$transaction((tx) =>
    upsertItems(
      tx,
      datasetId,
      ({ taskType }, problems) => readInto(reading, file, { ...options, taskType }, problems),
      options,
    ),
  );
  return { ...change, reading };
}

/** Checks a file as an import into a new dataset would. */
export async function previewItems(file: File, options: ReadOptions, taskType: TaskType | null): Promise<FileReading> {
  const reading: FileReading = { items: 0, columns: [], preview: [] };
  const problems = new Problems();
  const check = itemChecker(taskType, problems);
  for await (const drafts of readInto(reading, file, { ...options, taskType }, problems)) drafts.forEach(check);
  problems.throwIfAny();
  return reading;
}
