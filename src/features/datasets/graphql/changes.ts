import { checkBatch, placed } from '../../../graphql/batch-input.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { COLUMN_MAPPING, fileFields, ImportedColumn, RECOGNIZED_AS, readOptions } from '../../../graphql/file-types.ts';
import { idOf } from '../../../graphql/global-id.ts';
import type { EmptiedField as Emptied } from '../emptied-fields.ts';
import { type FileSummary, type ItemImport, importItems, previewItems, warningsOf } from '../import-items.ts';
import type { ItemDraft } from '../item-draft.ts';
import { logItems } from '../log-items.ts';
import type { DatasetChange as Change } from '../versions.ts';
import { setArchived, upsertItems } from '../write-items.ts';
import { Dataset } from './dataset.ts';
import { ImportSettings } from './import-settings.ts';
import { TaskType } from './task-type.ts';
import { DatasetVersion } from './version.ts';

const WARNINGS = 'Warnings about values in the file that were accepted but are probably mistakes.';

const ItemPreview = builder.objectRef<ItemDraft>('ItemPreview').implement({
  description: 'An item as it was read from a file.',
  fields: (t) => ({
    place: t.exposeString('place', { description: 'Where the item is in the file, as in "cases.csv, row 14".' }),
    key: t.exposeString('key', { nullable: true, description: 'Null when it is made from the input.' }),
    input: t.expose('input', { type: 'JSON', nullable: true }),
    expectedOutput: t.expose('expectedOutput', { type: 'JSON', nullable: true }),
    context: t.expose('context', { type: 'JSON', nullable: true }),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true }),
    tags: t.stringList({ resolve: ({ tags }) => tags ?? [] }),
  }),
});

const EmptiedField = builder.objectRef<Emptied>('EmptiedField').implement({
  description: 'A field that had a value in existing items, and that a write leaves without one.',
  fields: (t) => ({
    field: t.exposeString('field', { description: 'Such as `expectedOutput` or `metadata.topic`.' }),
    count: t.exposeInt('count', { description: 'How many items lose it.' }),
  }),
});

export const DatasetChange = builder.objectRef<Change & Partial<ItemImport>>('DatasetChange').implement({
  description: 'What a write did to a dataset or, in a dry run, would do.',
  fields: (t) => ({
    version: t.expose('version', { type: DatasetVersion, description: 'The latest version after the write.' }),
    forked: t.exposeBoolean('forked', {
      description: 'True if the change needed a new version because the latest was frozen.',
    }),
    dryRun: t.exposeBoolean('dryRun'),
    created: t.exposeInt('created'),
    updated: t.exposeInt('updated', { description: 'How many items were replaced, archived or restored.' }),
    unchanged: t.exposeInt('unchanged'),
    archived: t.exposeInt('archived', { description: 'How many items `archiveOthers` archived.' }),
    columns: t.field({
      type: [ImportedColumn],
      description: 'For an import, where each column went.',
      resolve: ({ summary }) => summary?.columns ?? [],
    }),
    preview: t.field({
      type: [ItemPreview],
      description: "For an import, the file's first ten items.",
      resolve: ({ summary }) => summary?.preview ?? [],
    }),
    recognizedAs: t.string({
      nullable: true,
      description: RECOGNIZED_AS,
      resolve: ({ summary }) => summary?.recognizedAs,
    }),
    settings: t.field({
      type: ImportSettings,
      nullable: true,
      description: 'For an import, the column mapping and options that it used, whether given or remembered.',
      resolve: ({ settings }) => settings?.used,
    }),
    reusedSettings: t.string({
      nullable: true,
      description: 'A sentence that says what an import took from `Dataset.importSettings`. Null if it took nothing.',
      resolve: ({ settings }) => settings?.reused,
    }),
    emptied: t.expose('emptied', { type: [EmptiedField], description: 'Ask in a dry run to learn of them first.' }),
    warnings: t.stringList({
      description: 'What was accepted but is probably a mistake, such as an odd value or a field that is emptied.',
      resolve: warningsOf,
    }),
  }),
});

/** The input fields that every write to a dataset's items has. */
export function writeFields(t: InputFields) {
  return {
    datasetId: t.globalID({ for: Dataset, required: true }),
    dryRun: t.boolean({ description: 'Checks everything and counts what would change, but writes nothing.' }),
    expectedVersion: t.int({ description: 'The write fails with CONFLICT unless this is the latest version.' }),
  };
}

const DatasetItemInput = builder.inputType('DatasetItemInput', {
  description: 'A whole item: what is left out is cleared.',
  fields: (t) => ({
    key: t.string({ description: 'The default is made from the input.' }),
    input: t.field({ type: 'JSON' }),
    expectedOutput: t.field({ type: 'JSON' }),
    context: t.field({ type: 'JSON' }),
    metadata: t.field({ type: 'JSON', description: 'It must be a JSON object.' }),
    tags: t.stringList(),
    weight: t.float({ description: 'How much the item counts in a mean. The default is 1.' }),
    evalType: t.string(),
    sourceTraceId: t.string({
      description: 'The trace that it was taken from. If left out, the source stays as it is.',
    }),
    sourceSpanId: t.string(),
    expectedContentHash: t.string({
      description: "The write fails with CONFLICT unless this is the item's current `contentHash`.",
    }),
  }),
});

const draftOf = ({ sourceTraceId: traceId, sourceSpanId: spanId, ...item }: typeof DatasetItemInput.$inferInput) => ({
  ...item,
  source: (traceId ?? spanId) ? { traceId: traceId?.toLowerCase(), spanId: spanId?.toLowerCase() } : undefined,
});

const UpsertDatasetItemsInput = builder.inputType('UpsertDatasetItemsInput', {
  description: 'Up to 5,000 items for one dataset.',
  fields: (t) => ({ ...writeFields(t), items: t.field({ type: [DatasetItemInput], required: true }) }),
});

const ColumnMappingInput = builder.inputType('ColumnMappingInput', {
  description: COLUMN_MAPPING,
  fields: (t) => ({
    key: t.string(),
    input: t.string(),
    expectedOutput: t.string(),
    context: t.string(),
    metadata: t.string(),
    tags: t.string(),
    weight: t.string(),
    evalType: t.string(),
    expectedDocIds: t.string(),
  }),
});

export function itemsFileFields(t: InputFields) {
  return {
    ...fileFields(t),
    columns: t.field({ type: ColumnMappingInput }),
    reuseSettings: t.boolean({
      description:
        'Unless this is false, `Dataset.importSettings` gives the options that are left out, and the mapping if `columns` names none.',
    }),
    archiveOthers: t.boolean({
      description: 'Archives the items that are not in the file, so that the dataset mirrors it.',
    }),
  };
}

const ImportDatasetItemsInput = builder.inputType('ImportDatasetItemsInput', {
  description: 'A file of items for one dataset.',
  fields: (t) => ({ ...writeFields(t), ...itemsFileFields(t) }),
});

const PreviewItemsFileInput = builder.inputType('PreviewItemsFileInput', {
  description: 'A file of items to check without importing it.',
  fields: (t) => ({
    ...fileFields(t),
    columns: t.field({ type: ColumnMappingInput }),
    taskType: t.field({ type: TaskType }),
  }),
});

const ItemsFilePreview = builder.objectRef<FileSummary>('ItemsFilePreview').implement({
  description: 'What an import would read from a file of items.',
  fields: (t) => ({
    items: t.exposeInt('items'),
    columns: t.expose('columns', { type: [ImportedColumn] }),
    preview: t.expose('preview', { type: [ItemPreview], description: "The file's first ten items." }),
    recognizedAs: t.exposeString('recognizedAs', { nullable: true, description: RECOGNIZED_AS }),
    warnings: t.exposeStringList('warnings', { description: WARNINGS }),
  }),
});

builder.mutationFields((t) => ({
  upsertDatasetItems: t.field({
    type: DatasetChange,
    description:
      'Adds or replaces items by key, all or none, and restores any that were archived. Forks the next version when the latest is frozen.',
    args: { input: t.arg({ type: UpsertDatasetItemsInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction((tx) =>
        upsertItems(tx, idOf(input.datasetId), () => [placed(input.items.map(draftOf), 'items') as ItemDraft[]], input),
      ),
  }),
  previewItemsFile: t.field({
    type: ItemsFilePreview,
    description: 'Checks a file as an import into a new dataset would, and writes nothing.',
    extensions: { forProjectKeys: true },
    args: { input: t.arg({ type: PreviewItemsFileInput, required: true }) },
    resolve: (_, { input }) => previewItems(input.file, readOptions(input), input.taskType ?? null),
  }),
  importDatasetItems: t.field({
    type: DatasetChange,
    description: 'Does what `upsertDatasetItems` does, from a file in any `FileFormat`, or an Inspect log.',
    args: { input: t.arg({ type: ImportDatasetItemsInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) =>
        importItems(tx, caller, idOf(input.datasetId), input.file, { ...input, ...readOptions(input) }),
      ),
  }),
}));

for (const [verb, archived, description] of [
  ['Archive', true, 'Leaves items out of new experiments. Earlier versions keep them.'],
  ['Restore', false, 'Makes archived items active again, in their old places.'],
] as const) {
  const Input = builder.inputType(`${verb}DatasetItemsInput`, {
    description: 'Up to 5,000 items of one dataset, by key.',
    fields: (t) => ({ ...writeFields(t), keys: t.stringList({ required: true }) }),
  });
  builder.mutationField(`${verb.toLowerCase()}DatasetItems`, (t) =>
    t.field({
      type: DatasetChange,
      description,
      args: { input: t.arg({ type: Input, required: true }) },
      resolve: (_, { input }, { db, caller }) =>
        db.$transaction(async (tx) => {
          const change = await setArchived(tx, idOf(input.datasetId), checkBatch(input.keys, 'keys'), archived, input);
          await logItems(tx, caller, archived ? 'ARCHIVED' : 'RESTORED', change, { items: change.updated });
          return change;
        }),
    }),
  );
}
