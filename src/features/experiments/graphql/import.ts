import { builder } from '../../../graphql/builder.ts';
import { readOptions } from '../../../graphql/file-types.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { DatasetChange } from '../../datasets/graphql/changes.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { type ExperimentsImport as Import, type ImportedExperiment, importExperiments } from '../import-experiments.ts';
import { Experiment } from './experiment.ts';
import { experimentFields, ItemsFileInput } from './mutations.ts';
import { OUTPUT_WARNINGS, outputsFileFields } from './record.ts';

const ImportedExperimentInput = builder.inputType('ImportedExperimentInput', {
  description: 'A new experiment with its file of outputs.',
  fields: (t) => ({
    ...experimentFields(t),
    ...outputsFileFields(t),
    file: t.field({
      type: 'File',
      description: 'Unless given, the outputs are columns of `itemsFile`, which is read in the same way for both.',
    }),
  }),
});

const ImportExperimentsInput = builder.inputType('ImportExperimentsInput', {
  description: 'A file of items, and the outputs of one or two experiments on them.',
  fields: (t) => ({
    datasetId: t.globalID({ for: Dataset, required: true }),
    itemsFile: t.field({ type: ItemsFileInput, required: true }),
    candidate: t.field({ type: ImportedExperimentInput, required: true }),
    baseline: t.field({ type: ImportedExperimentInput, description: "Becomes the candidate's own baseline." }),
  }),
});

const ExperimentsImport = builder.objectRef<Import>('ExperimentsImport').implement({
  description: 'What `importExperiments` made.',
  fields: (t) => ({
    items: t.expose('items', { type: DatasetChange }),
    candidate: t.expose('candidate', { type: Experiment }),
    baseline: t.expose('baseline', { type: Experiment, nullable: true }),
    warnings: t.exposeStringList('warnings', { description: `About the files of outputs. ${OUTPUT_WARNINGS}` }),
  }),
});

const sideOf = (input: typeof ImportedExperimentInput.$inferInput): ImportedExperiment => ({
  ...input,
  metricsSetId: idOf(input.metricsSetId),
  appConfigId: idOf(input.appConfigId),
  outputs: { file: input.file, byPosition: input.byPosition, ...readOptions(input) },
});

builder.mutationField('importExperiments', (t) =>
  t.field({
    type: ExperimentsImport,
    description:
      'Imports items and makes experiments on exactly that version, whoever else writes to the dataset. If any file is bad, nothing changes.',
    args: { input: t.arg({ type: ImportExperimentsInput, required: true }) },
    resolve(_, { input: { datasetId, itemsFile, candidate, baseline } }, { db, caller }) {
      const items = { ...itemsFile, ...readOptions(itemsFile) };
      const sides = { candidate: sideOf(candidate), baseline: baseline ? sideOf(baseline) : undefined };
      return db.$transaction((tx) => importExperiments(tx, caller, idOf(datasetId), items, sides));
    },
  }),
);
