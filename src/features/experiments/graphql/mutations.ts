import { builder } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { fileFields, readOptions } from '../../../graphql/file-types.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { deleteExperiment, insertExperiment, updateExperiment } from '../experiments.ts';
import { importOutputs } from '../import-outputs.ts';
import { Experiment } from './experiment.ts';
import { OutputColumnMappingInput } from './record.ts';

const ItemSelectionInput = builder.inputType('ItemSelectionInput', {
  description: 'Some of the active items of a version. An item must meet every condition that is given.',
  fields: (t) => ({ keys: t.stringList(), tags: t.stringList({ description: 'Any of these.' }) }),
});

const OutputsFileInput = builder.inputType('OutputsFileInput', {
  description: 'A file of outputs.',
  fields: (t) => ({ ...fileFields(t), columns: t.field({ type: OutputColumnMappingInput }) }),
});

const CreateExperimentInput = builder.inputType('CreateExperimentInput', {
  description: 'A new experiment.',
  fields: (t) => ({
    datasetId: t.globalID({ for: Dataset, required: true }),
    name: t.string({ required: true }),
    description: t.string(),
    metadata: t.field({ type: 'JSON', description: 'An object.' }),
    datasetVersion: t.int({ description: 'The latest unless given.' }),
    selection: t.field({ type: ItemSelectionInput, description: 'Every active item unless given.' }),
    trials: t.int({ description: 'From 1 to 100. Unless given: the highest in `outputsFile`, or else 1.' }),
    baselineId: t.globalID({ for: Experiment }),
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

builder.mutationFields((t) => ({
  createExperiment: t.field({
    type: Experiment,
    description: 'Pins and freezes a version of the dataset.',
    args: { input: t.arg({ type: CreateExperimentInput, required: true }) },
    resolve: (_, { input: { outputsFile, ...input } }, { db }) =>
      db.$transaction(async (tx) => {
        const ids = { datasetId: idOf(input.datasetId), baselineId: idOf(input.baselineId) };
        const experiment = await insertExperiment(tx, { ...input, ...ids });
        if (!outputsFile) return experiment;
        const options = { ...readOptions(outputsFile), growTrials: input.trials == null };
        return (await importOutputs(tx, experiment.id, outputsFile.file, options)).experiment;
      }),
  }),
  updateExperiment: t.field({
    type: Experiment,
    description: 'Changes how an experiment is described. What it pinned and recorded stays.',
    args: { input: t.arg({ type: UpdateExperimentInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      updateExperiment(db, idOf(input.id), { ...input, baselineId: input.baselineId && idOf(input.baselineId) }),
  }),
}));

deletionField('deleteExperiment', Experiment, deleteExperiment, {
  description: 'Deletes it with its outputs and results. A CONFLICT while anything else refers to it.',
});
