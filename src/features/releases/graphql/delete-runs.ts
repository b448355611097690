import { builder } from '../../../graphql/builder.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { deleteMetricRuns, deleteRun, describeRun } from '../delete-runs.ts';
import { renameMetric } from '../rename-metric.ts';

deletionField('EvaluationRun', EvaluationRun, {
  description:
    "Deletes it with its results, their reviews and the figures computed from it. The metric's previous run, if any, takes its place. A CONFLICT while a decision or an arena uses it, or it is being scored.",
  remove: deleteRun,
  describe: describeRun,
});

const DeleteMetricRunsInput = builder.inputType('DeleteMetricRunsInput', {
  description: 'A metric of one experiment.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    name: t.string({ required: true, description: "The metric's name." }),
  }),
});

builder.mutationField('deleteMetricRuns', (t) =>
  t.field({
    type: Experiment,
    description:
      'Removes a metric from an experiment by deleting all its runs, as `deleteEvaluationRun` does. If one cannot be deleted, none is.',
    args: { input: t.arg({ type: DeleteMetricRunsInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => deleteMetricRuns(tx, caller, idOf(input.experimentId), input.name)),
  }),
);

const RenameMetricRunsInput = builder.inputType('RenameMetricRunsInput', {
  description: 'A metric of one experiment, and its new name.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    name: t.string({ required: true }),
    newName: t.string({ required: true }),
  }),
});

builder.mutationField('renameMetricRuns', (t) =>
  t.field({
    type: Experiment,
    description:
      "Renames all of a metric's runs in one experiment, and deletes the figures computed from them. Comparisons and policies go by the name. A CONFLICT if the runs could not be deleted, hold people's labels, or the experiment is stopped early.",
    args: { input: t.arg({ type: RenameMetricRunsInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      db.$transaction((tx) => renameMetric(tx, caller, idOf(input.experimentId), input)),
  }),
);
