import { found } from '../../../base/errors.ts';
import type { Dataset as DatasetRow, DatasetVersion as VersionRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { deletionField } from '../../../graphql/deletion.ts';
import { idOf, nodeById } from '../../../graphql/global-id.ts';
import { newestFirst, page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { insertDataset, updateDataset } from '../datasets.ts';
import { DatasetItem } from './item.ts';
import { TaskType } from './task-type.ts';
import { DatasetVersion } from './version.ts';

const DatasetVersionConnection = connectionOf(DatasetVersion, 'DatasetVersion');

export const Dataset = builder.prismaNode('Dataset', {
  ...nodeById,
  description: 'Test cases, with a linear history of versions.',
  fields: (t) => ({
    project: t.relation('project'),
    name: t.exposeString('name', { description: 'Unique in its project.' }),
    description: t.exposeString('description', { nullable: true }),
    metadata: t.expose('metadata', { type: 'JSON', nullable: true }),
    taskType: t.expose('taskType', { type: TaskType, nullable: true }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    updatedAt: t.expose('updatedAt', { type: 'DateTime' }),
    version: t.prismaField({
      type: DatasetVersion,
      nullable: true,
      description: 'The version with this number, or the latest if no number is given.',
      args: { number: t.arg.int() },
      resolve: (query, { id, latestVersion }, { number }, { db }) =>
        db.datasetVersion.findUnique({
          ...query,
          where: { datasetId_number: { datasetId: id, number: number ?? latestVersion } },
        }),
    }),
    versions: t.field({
      type: DatasetVersionConnection,
      description: 'Newest first.',
      args: pageArgs(t.arg),
      resolve: ({ id, latestVersion }, args, context) =>
        page<VersionRow>(context, args, {
          ...newestFirst('dataset_version', 'dataset_id', id),
          orderBy: [[sql`number`, 'int']],
          count: latestVersion,
        }),
    }),
  }),
});

builder.objectField(DatasetItem, 'dataset', (t) =>
  t.field({
    type: Dataset,
    resolve: async ({ datasetId }, _, { batch }) =>
      found((await batch<DatasetRow>(sql`select * from dataset where id = ${datasetId}`))[0], 'dataset'),
  }),
);

const DatasetConnection = connectionOf(Dataset, 'Dataset');

builder.prismaObjectFields(Project, (t) => ({
  dataset: t.prismaField({
    type: Dataset,
    nullable: true,
    description: 'The dataset with this name.',
    args: { name: t.arg.string({ required: true }) },
    resolve: (query, { id }, { name }, { db }) =>
      db.dataset.findUnique({ ...query, where: { projectId_name: { projectId: id, name: name.trim() } } }),
  }),
  datasets: t.field({
    type: DatasetConnection,
    description: 'Newest first.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) => page<DatasetRow>(context, args, newestFirst('dataset', 'project_id', id)),
  }),
}));

const CreateDatasetInput = builder.inputType('CreateDatasetInput', {
  description: 'A new, empty dataset.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    description: t.string(),
    metadata: t.field({ type: 'JSON' }),
    taskType: t.field({
      type: TaskType,
      description: 'It cannot be changed later, since items are checked against it.',
    }),
  }),
});

const UpdateDatasetInput = builder.inputType('UpdateDatasetInput', {
  description: 'Fields that are left out stay as they are.',
  fields: (t) => ({
    id: t.globalID({ for: Dataset, required: true }),
    name: t.string(),
    description: t.string(),
    metadata: t.field({ type: 'JSON' }),
  }),
});

builder.mutationFields((t) => ({
  createDataset: t.field({
    type: Dataset,
    description: 'Creates an empty dataset. It fails with CONFLICT if the name is taken.',
    args: { input: t.arg({ type: CreateDatasetInput, required: true }) },
    resolve: (_, { input }, { db }) => db.$transaction((tx) => insertDataset(tx, idOf(input.projectId), input)),
  }),
  updateDataset: t.field({
    type: Dataset,
    description: "Changes a dataset's name, description or metadata, without making a new version.",
    args: { input: t.arg({ type: UpdateDatasetInput, required: true }) },
    resolve: (_, { input }, context) => updateDataset(context, idOf(input.id), input),
  }),
}));

deletionField('Dataset', Dataset, {
  description: 'Deletes a dataset with all its versions. It fails with CONFLICT while experiments use it.',
});
