import { badInput, found } from '../../../base/errors.ts';
import type { Dataset as DatasetRow } from '../../../db/client.ts';
import { builder } from '../../../graphql/builder.ts';
import { encodeGlobalID, idOf } from '../../../graphql/global-id.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { TaskType } from '../../datasets/graphql/task-type.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { experimentFields } from '../../experiments/graphql/mutations.ts';
import { Project } from '../../projects/graphql.ts';
import { type Created, openDataset, openProject, undoCreation } from '../opening.ts';
import { startExperiment } from '../start-experiment.ts';

const MAX_UNDONE = 100;
const CREATED = 'The ids of what this call made. If the command then fails, give them to `undoCreation`.';

const idsOf = ({ projectId, datasetId }: Created): string[] => [
  ...(projectId === undefined ? [] : [encodeGlobalID('Project', projectId)]),
  ...(datasetId === undefined ? [] : [encodeGlobalID('Dataset', datasetId)]),
];

const OpenedProject = builder.objectRef<{ projectId: number; created: Created }>('OpenedProject').implement({
  description: 'A project that was found or made.',
  fields: (t) => ({
    project: t.field({
      type: Project,
      resolve: async ({ projectId: id }, _, { db }) => found(await db.project.findUnique({ where: { id } }), 'project'),
    }),
    createdIds: t.idList({ description: CREATED, resolve: ({ created }) => idsOf(created) }),
  }),
});

const OpenedDataset = builder.objectRef<{ dataset: DatasetRow; created: Created }>('OpenedDataset').implement({
  description: 'A dataset that was found or made.',
  fields: (t) => ({
    dataset: t.expose('dataset', { type: Dataset }),
    createdIds: t.idList({ description: CREATED, resolve: ({ created }) => idsOf(created) }),
  }),
});

const DatasetDetailsInput = builder.inputType('DatasetDetailsInput', {
  description: 'What a dataset is made with, if it does not exist.',
  fields: (t) => ({
    description: t.string(),
    metadata: t.field({ type: 'JSON', description: 'An object.' }),
    taskType: t.field({ type: TaskType }),
  }),
});

const OpenDatasetInput = builder.inputType('OpenDatasetInput', {
  description: 'A dataset by name.',
  fields: (t) => ({
    projectSlug: t.string({ required: true }),
    name: t.string({ required: true }),
    create: t.field({
      type: DatasetDetailsInput,
      description: 'With this, even empty, it is made if it does not exist.',
    }),
    sameTaskType: t.boolean({ description: 'Refuses an existing dataset of another task type than `create` names.' }),
    mirror: t.boolean({
      description:
        'For a dataset that follows a list kept elsewhere. It is made if it does not exist, and refused if it holds cases of its own.',
    }),
  }),
});

const StartExperimentInput = builder.inputType('StartExperimentInput', {
  description: 'An experiment whose tasks a program is about to run.',
  fields: (t) => ({
    ...experimentFields(t),
    projectSlug: t.string({ required: true }),
    dataset: t.string({
      description: 'NAME or NAME@VERSION. With `data`, the dataset that mirrors it: `local-data` unless given.',
    }),
    data: t.field({
      type: 'File',
      description: 'Items as JSON Lines. The dataset gets exactly these, and is made if it does not exist.',
    }),
    baselineId: t.globalID({ for: Experiment }),
    resume: t.boolean({
      description:
        'Gives the newest experiment of this name on the dataset, if there is one. It is a CONFLICT if that differs in its trials, commit, parameters or data.',
    }),
  }),
});

builder.mutationFields((t) => ({
  openProject: t.field({
    type: OpenedProject,
    description: 'Finds the project, or makes it, which takes the admin scope. Safe to repeat.',
    extensions: { scope: 'READ', forProjectKeys: true },
    args: { slug: t.arg.string({ required: true }) },
    resolve: (_, { slug }, context) => openProject(context, slug),
  }),
  openDataset: t.field({
    type: OpenedDataset,
    description: 'Finds the dataset, or makes it and its project, which takes the scopes for that. Safe to repeat.',
    extensions: { scope: 'READ', forProjectKeys: true },
    args: { input: t.arg({ type: OpenDatasetInput, required: true }) },
    resolve: (_, { input }, context) => openDataset(context, input),
  }),
  undoCreation: t.int({
    description:
      'Takes back what a command made before it failed, and says how many objects that were. It leaves an experiment or a dataset that something else refers to, and a project that has a dataset.',
    args: { ids: t.arg.globalIDList({ for: [Project, Dataset, Experiment], required: true }) },
    resolve(_, { ids }, context) {
      const of = (typename: string): number[] => ids.filter((id) => id.typename === typename).map((id) => idOf(id));
      if (ids.length > MAX_UNDONE || of('Project').length > 1 || of('Dataset').length > 1)
        throw badInput(`ids takes one project, one dataset and ${MAX_UNDONE} objects in all.`);
      return undoCreation(context, {
        projectId: of('Project')[0],
        datasetId: of('Dataset')[0],
        experimentIds: of('Experiment'),
      });
    },
  }),
  startExperiment: t.field({
    type: Experiment,
    description: 'Makes the experiment, with its dataset and project if need be. If it fails, nothing is left behind.',
    extensions: { forProjectKeys: true },
    args: { input: t.arg({ type: StartExperimentInput, required: true }) },
    resolve: (_, { input }, context) =>
      startExperiment(context, {
        ...input,
        baselineId: idOf(input.baselineId),
        metricsSetId: idOf(input.metricsSetId),
        appConfigId: idOf(input.appConfigId),
      }),
  }),
}));
