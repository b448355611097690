import { ExpectedError, Problems } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Db, TaskType } from '../../db/client.ts';
import type { ReadReport } from '../../formats/read/rows.ts';
import type { Caller } from '../../graphql/access.ts';
import { itemChecker } from './check-items.ts';
import { lockDataset } from './datasets.ts';
import { emptiedWarnings } from './emptied-fields.ts';
import { AssertionWarnings } from './files/promptfoo/warnings.ts';
import { type ReadItemsOptions, readItems } from './files/read-items.ts';
import { type ChosenSettings, chooseSettings, rememberSettings, settingsOf } from './import-settings.ts';
import { KEPT_RAW, wasImportedRaw } from './imported-raw.ts';
import type { ItemDraft } from './item-draft.ts';
import { logItems } from './log-items.ts';
import type { DatasetChange } from './versions.ts';
import { type ItemReader, upsertItems } from './write-items.ts';

const PREVIEW_ITEMS = 10;
const WARNINGS_SHOWN = 3;

type ReadOptions = Omit<ReadItemsOptions, 'taskType'>;

export interface FileSummary extends ReadReport {
  items: number;
  preview: ItemDraft[];
  /** It was read column by column, because the dataset already holds it in that form. */
  keptRaw?: boolean;
}

const emptySummary = (): FileSummary => ({ items: 0, columns: [], preview: [], warnings: [] });

/** An id may hold a comma, so "d1, d2" is kept whole. If two were meant, no document will ever match it. */
function joinedIdWarnings({ place, metadata }: ItemDraft): string[] {
  const id = [metadata?.expected_doc_ids].flat().find((entry) => typeof entry === 'string' && /[,;]/.test(entry));
  if (typeof id !== 'string') return [];
  const meant = quoted(id.replace(/\s*[,;]\s*/g, '|'));
  return [
    `${place}: expected_doc_ids has ${quoted(id)}, which is read as one id. Put "|" between ids, as in ${meant}.`,
  ];
}

const hasAssertions = ({ metadata }: ItemDraft): boolean => metadata?.assert !== undefined;

async function* readInto(
  summary: FileSummary,
  file: File,
  options: ReadItemsOptions,
  problems: Problems,
  keepsRaw?: (firstBatch: ItemDraft[]) => Promise<boolean>,
): AsyncGenerator<ItemDraft[]> {
  const { batches, report } = readItems(file, options, problems);
  let warned = 0;
  const ofAssertions = new AssertionWarnings();
  for await (const drafts of batches) {
    const isConverted = summary.items === 0 && (report().recognizedAs || drafts.some(hasAssertions));
    if (isConverted && drafts.length > 0 && (await keepsRaw?.(drafts))) {
      summary.keptRaw = true;
      summary.warnings.push(`${file.name}: ${KEPT_RAW}`);
      return yield* readInto(summary, file, { ...options, raw: true }, problems);
    }
    if (!options.raw) ofAssertions.add(drafts, report().columns);
    for (const warning of drafts.flatMap(joinedIdWarnings))
      if (++warned <= WARNINGS_SHOWN) summary.warnings.push(warning);
    summary.items += drafts.length;
    summary.preview.push(...drafts.slice(0, PREVIEW_ITEMS - summary.preview.length));
    yield drafts;
  }
  const { columns, recognizedAs, warnings } = report();
  summary.columns = columns;
  summary.recognizedAs = recognizedAs;
  summary.warnings.unshift(...warnings);
  if (warned > WARNINGS_SHOWN)
    summary.warnings.push(`The same goes for ${counted(warned - WARNINGS_SHOWN, 'more item')}.`);
  summary.warnings.push(...ofAssertions.list());
}

export type ItemImport = DatasetChange & { summary: FileSummary; settings: ChosenSettings };

export const warningsOf = (change: DatasetChange): string[] => [...change.warnings, ...emptiedWarnings(change)];

/** For a reply that has no other place to say how the file was read. */
export const notesOf = (change: ItemImport): string[] => [
  ...(change.settings.reused ? [change.settings.reused] : []),
  ...warningsOf(change),
];

/** A file that cannot be read may owe that to a setting which the caller never gave. */
function withSettingsNamed(error: unknown, { reused, warnings }: ChosenSettings): unknown {
  if (!(error instanceof ExpectedError)) return error;
  return new ExpectedError(error.code, [error.message, ...warnings, ...(reused ? [reused] : [])].join('\n'));
}

/** Call it in a transaction. */
export async function importItems(
  tx: Db,
  caller: Caller,
  datasetId: number,
  file: File,
  options: ReadOptions & Parameters<typeof upsertItems>[3] & { reuseSettings?: boolean | null },
): Promise<ItemImport> {
  const summary = emptySummary();
  const target = await lockDataset(tx, datasetId);
  const asked = { ...options, taskType: target.taskType };
  const settings = await chooseSettings(file, asked, options.reuseSettings === false ? null : settingsOf(target));
  const reading = { ...asked, ...settings.used, format: options.format };
  const read: ItemReader = (dataset, problems) => {
    const keepsRaw = async (drafts: ItemDraft[]): Promise<boolean> =>
      reading.raw == null && dataset.lastPosition > 0 && wasImportedRaw(tx, dataset, file, reading, drafts);
    return readInto(summary, file, reading, problems, keepsRaw);
  };
  const change = await upsertItems(tx, datasetId, read, options).catch((error: unknown) => {
    throw withSettingsNamed(error, settings);
  });
  if (!change.dryRun) await rememberSettings(tx, datasetId, settings.kept);
  await logItems(tx, caller, 'ARCHIVED', change, { items: change.archived });
  return { ...change, summary, settings, warnings: [...settings.warnings, ...summary.warnings] };
}

/** Checks a file as an import into a new dataset would. */
export async function previewItems(file: File, options: ReadOptions, taskType: TaskType | null): Promise<FileSummary> {
  const summary = emptySummary();
  const problems = new Problems();
  const check = itemChecker(taskType, problems);
  for await (const drafts of readInto(summary, file, { ...options, taskType }, problems)) drafts.forEach(check);
  problems.throwIfAny();
  return summary;
}
