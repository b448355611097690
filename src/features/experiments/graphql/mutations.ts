import { type Db, rolledBack } from '../../../db/client.ts';
import type { Caller } from '../../../graphql/access.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { ImportedColumn, RECOGNIZED_AS, readOptions } from '../../../graphql/file-types.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { itemsFileFields } from '../../datasets/graphql/changes.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { importItems, notesOf } from '../../datasets/import-items.ts';
import { ITEM_WARNINGS, itemWarningsOf, withItemWarnings } from '../../datasets/item-warnings.ts';
import { insertExperiment, updateExperiment } from '../experiments.ts';
import { type OutputImport as Import, importOutputs } from '../import-outputs.ts';
import { Experiment } from './experiment.ts';
import { provenanceFields } from './provenance.ts';
import { OUTPUT_WARNINGS, OutputImport, outputsFileFields } from './record.ts';

export const ItemSelectionInput = builder.inputType('ItemSelectionInput', {
  description: 'Some of the active items of a version. An item must meet every condition that is given.',
  fields: (t) => ({ keys: t.stringList(), tags: t.stringList({ description: 'Any of these.' }) }),
});

export const ItemsFileInput = builder.inputType('ItemsFileInput', {
  description: 'A file of items.',
  fields: itemsFileFields,
});

const OutputsFileInput = builder.inputType('OutputsFileInput', {
  description: 'A file of outputs.',
  fields: outputsFileFields,
});

export function experimentFields(t: InputFields) {
  return {
    name: t.string({ required: true }),
    description: t.string(),
    metadata: t.field({ type: 'JSON', description: 'An object.' }),
    selection: t.field({ type: ItemSelectionInput, description: 'Every active item unless given.' }),
    trials: t.int({ description: 'From 1 to 100. Unless given: the highest in the file of outputs, or else 1.' }),
    ...provenanceFields(t),
  };
}

const CreateExperimentInput = builder.inputType('CreateExperimentInput', {
  description: 'A new experiment.',
  fields: (t) => ({
    ...experimentFields(t),
    datasetId: t.globalID({ for: Dataset, required: true }),
    datasetVersion: t.int({ description: 'The latest unless given.' }),
    baselineId: t.globalID({ for: Experiment }),
    itemsFile: t.field({
      type: ItemsFileInput,
      description: 'Imported first, so that the experiment is on exactly these items.',
    }),
    outputsFile: t.field({
      type: OutputsFileInput,
      description: 'Imported at once. If it is bad, nothing is created.',
    }),
  }),
});

const UpdateExperimentInput = builder.inputType('UpdateExperimentInput', {
  description: 'Fields that are left out stay as they are, and null clears one.',
  fields: (t) => ({
    id: t.globalID({ for: Experiment, required: true }),
    name: t.string(),
    description: t.string(),
    metadata: t.field({ type: 'JSON' }),
    baselineId: t.globalID({ for: Experiment }),
  }),
});

async function create(
  tx: Db,
  caller: Caller,
  { outputsFile, itemsFile, ...input }: typeof CreateExperimentInput.$inferInput,
): Promise<Import> {
  const keysInFile: string[] = [];
  const itemWarnings: string[] = [];
  if (itemsFile) {
    const onKey = outputsFile?.byPosition ? (key: string) => keysInFile.push(key) : undefined;
    const items = await importItems(tx, caller, idOf(input.datasetId), itemsFile.file, {
      ...itemsFile,
      ...readOptions(itemsFile),
      onKey,
    });
    itemWarnings.push(...notesOf(items));
  }
  const experiment = await insertExperiment(tx, {
    ...input,
    datasetId: idOf(input.datasetId),
    baselineId: idOf(input.baselineId),
    metricsSetId: idOf(input.metricsSetId),
    appConfigId: idOf(input.appConfigId),
  });
  const imported = !outputsFile
    ? { experiment, created: 0, updated: 0, unchanged: 0, columns: [], warnings: [] }
    : await importOutputs(tx, experiment.id, outputsFile.file, {
        ...readOptions(outputsFile),
        byPosition: outputsFile.byPosition,
        keysInFile: itemsFile ? keysInFile : undefined,
        growTrials: input.trials == null,
      });
  const warnings = [...new Set([...itemWarnings, ...imported.warnings])];
  return { ...imported, warnings, experiment: withItemWarnings(imported.experiment, itemWarnings) };
}

builder.prismaObjectField(Experiment, 'itemWarnings', (t) =>
  t.stringList({ description: ITEM_WARNINGS, resolve: itemWarningsOf }),
);

const ExperimentPreview = builder.objectRef<Import>('ExperimentPreview').implement({
  description: 'What an experiment would hold.',
  fields: (t) => {
    const count = (name: 'itemCount' | 'trials' | 'outputCount' | 'failedOutputCount') =>
      t.int({ resolve: ({ experiment }) => experiment[name] });
    return {
      itemCount: count('itemCount'),
      trials: count('trials'),
      outputCount: count('outputCount'),
      failedOutputCount: count('failedOutputCount'),
      columns: t.expose('columns', { type: [ImportedColumn] }),
      recognizedAs: t.exposeString('recognizedAs', { nullable: true, description: RECOGNIZED_AS }),
      warnings: t.exposeStringList('warnings', { description: OUTPUT_WARNINGS }),
    };
  },
});

builder.mutationFields((t) => ({
  createExperiment: t.field({
    type: Experiment,
    description: 'Pins and freezes a version of the dataset.',
    args: { input: t.arg({ type: CreateExperimentInput, required: true }) },
    resolve: async (_, { input }, { db, caller }) =>
      (await db.$transaction((tx) => create(tx, caller, input))).experiment,
  }),
  createExperimentFromFile: t.field({
    type: OutputImport,
    description: 'Does what `createExperiment` does, and also tells how `outputsFile` was read, with any warnings.',
    args: { input: t.arg({ type: CreateExperimentInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => db.$transaction((tx) => create(tx, caller, input)),
  }),
  previewExperiment: t.field({
    type: ExperimentPreview,
    description: 'Checks all that `createExperiment` would, its file too, and writes nothing.',
    args: { input: t.arg({ type: CreateExperimentInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => rolledBack(db, (tx) => create(tx, caller, input)),
  }),
  updateExperiment: t.field({
    type: Experiment,
    description: 'Changes how an experiment is described. What it pinned and recorded stays.',
    args: { input: t.arg({ type: UpdateExperimentInput, required: true }) },
    resolve: (_, { input }, context) =>
      updateExperiment(context, idOf(input.id), { ...input, baselineId: input.baselineId && idOf(input.baselineId) }),
  }),
}));

deletionField('Experiment', Experiment, {
  description:
    'Deletes it with its outputs and results. A CONFLICT while it is a baseline, or an alias or a decision refers to it.',
});
