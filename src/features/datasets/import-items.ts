import { Problems } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, TaskType } from '../../db/client.ts';
import { itemChecker } from './check-items.ts';
import { type ReadItemsOptions, readItems } from './files/read-items.ts';
import type { ItemDraft } from './item-draft.ts';
import type { DatasetChange } from './versions.ts';
import { upsertItems } from './write-items.ts';

const PREVIEW_ITEMS = 10;
const WARNINGS_SHOWN = 3;

type ReadOptions = Omit<ReadItemsOptions, 'taskType'>;

export interface FileReading {
  items: number;
  columns: { column: string; field: string }[];
  preview: ItemDraft[];
  warnings: string[];
}

const emptyReading = (): FileReading => ({ items: 0, columns: [], preview: [], warnings: [] });

/** An id may hold a comma, so "d1, d2" is kept whole. If two were meant, no document will ever match it. */
function joinedIdWarnings({ place, metadata }: ItemDraft): string[] {
  const id = [metadata?.expected_doc_ids].flat().find((entry) => typeof entry === 'string' && /[,;]/.test(entry));
  if (typeof id !== 'string') return [];
  const meant = quoted(id.replace(/\s*[,;]\s*/g, '|'));
  return [
    `${place}: expected_doc_ids has ${quoted(id)}, which is read as one id. Put "|" between ids, as in ${meant}.`,
  ];
}

async function* readInto(
  reading: FileReading,
  file: File,
  options: ReadItemsOptions,
  problems: Problems,
): AsyncGenerator<ItemDraft[]> {
  const { batches, columns } = readItems(file, options, problems);
  let warned = 0;
  for await (const drafts of batches) {
    for (const warning of drafts.flatMap(joinedIdWarnings))
      if (++warned <= WARNINGS_SHOWN) reading.warnings.push(warning);
    reading.items += drafts.length;
    reading.preview.push(...drafts.slice(0, PREVIEW_ITEMS - reading.preview.length));
    yield drafts;
  }
  reading.columns = columns();
  if (warned > WARNINGS_SHOWN)
    reading.warnings.push(`The same goes for ${counted(warned - WARNINGS_SHOWN, 'more item')}.`);
}

export type ItemImport = DatasetChange & { reading: FileReading };

/** Call it in a transaction. */
export async function importItems(
  tx: Db,
  datasetId: number,
  file: File,
  options: ReadOptions & Parameters<typeof upsertItems>[3],
): Promise<ItemImport> {
  const reading = emptyReading();
  const change = await upsertItems(
    tx,
    datasetId,
    ({ taskType }, problems) => readInto(reading, file, { ...options, taskType }, problems),
    options,
  );
  return { ...change, reading };
}

/** Checks a file as an import into a new dataset would. */
export async function previewItems(file: File, options: ReadOptions, taskType: TaskType | null): Promise<FileReading> {
  const reading = emptyReading();
  const problems = new Problems();
  const check = itemChecker(taskType, problems);
  for await (const drafts of readInto(reading, file, { ...options, taskType }, problems)) drafts.forEach(check);
  problems.throwIfAny();
  return reading;
}
