import type { Database } from '../../db/client.ts';
import { readItems } from './files/read-items.ts';
import type { ItemDraft } from './item-draft.ts';
import type { DatasetChange, WriteOptions } from './versions.ts';
import { upsertItems } from './write-items.ts';

const PREVIEW_ITEMS = 10;

type ReadOptions = Omit<Parameters<typeof readItems>[1], 'taskType'>;

export interface FileReading {
  columns: { column: string; field: string }[];
  preview: ItemDraft[];
}

export async function importItems(
  db: Database,
  datasetId: number,
  file: File,
  options: ReadOptions & WriteOptions,
): Promise<DatasetChange & { reading: FileReading }> {
  const reading: FileReading = { columns: [], preview: [] };
  const change = await db.$transaction((tx) =>
    upsertItems(
      tx,
      datasetId,
      async function* ({ taskType }, problems) {
        const { batches, columns } = readItems(file, { ...options, taskType }, problems);
        for await (const drafts of batches) {
          reading.preview.push(...drafts.slice(0, PREVIEW_ITEMS - reading.preview.length));
          yield drafts;
        }
        reading.columns = columns();
      },
      options,
    ),
  );
  return { ...change, reading };
}
