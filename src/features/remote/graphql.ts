import type { Dataset as DatasetRow, RemoteTrigger as Row } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import { builder } from '../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../graphql/connections.ts';
import { idOf, nodeById } from '../../graphql/global-id.ts';
import { page } from '../../graphql/paging.ts';
import { Dataset } from '../datasets/graphql/dataset.ts';
import { setRemoteExperiment, triggerRemoteExperiment } from './triggers.ts';

const DeliveryStatus = builder.enumType('DeliveryStatus', {
  description: 'Whether a webhook took a call.',
  values: {
    PENDING: { description: 'Queued, or waiting to be tried again.' },
    DELIVERED: { description: 'It answered with a 2xx.' },
    FAILED: {},
  },
});

const RemoteTrigger = builder.prismaNode('RemoteTrigger', {
  ...nodeById,
  description: "One call of a dataset's webhook.",
  fields: (t) => ({
    dataset: t.relation('dataset'),
    url: t.exposeString('url'),
    status: t.expose('status', { type: DeliveryStatus }),
    attempts: t.exposeInt('attempts'),
    responseStatus: t.exposeInt('responseStatus', { nullable: true, description: 'Of the last attempt.' }),
    error: t.exposeString('error', { nullable: true, description: 'Of the last attempt.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    finishedAt: t.expose('finishedAt', { type: 'DateTime', nullable: true }),
  }),
});

const RemoteTriggerConnection = connectionOf(RemoteTrigger, 'RemoteTrigger');

builder.prismaObjectFields(Dataset, (t) => ({
  remoteExperimentUrl: t.exposeString('remoteUrl', { nullable: true }),
  remoteExperimentPayload: t.expose('remotePayload', { type: 'JSON', nullable: true }),
  remoteTriggers: t.field({
    type: RemoteTriggerConnection,
    description: 'Newest first.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) =>
      page<Row>(context, args, {
        select: sql`*`,
        from: sql`remote_trigger`,
        where: sql`dataset_id = ${id}`,
        parent: id,
        orderBy: [[sql`id`, 'int']],
        descending: true,
      }),
  }),
}));

const RemoteExperimentSetting = builder
  .objectRef<{ dataset: DatasetRow; secret: string | null }>('RemoteExperimentSetting')
  .implement({
    description: 'A dataset whose webhook was set.',
    fields: (t) => ({
      dataset: t.expose('dataset', { type: Dataset }),
      secret: t.exposeString('secret', {
        nullable: true,
        description: 'What calls are signed with. It is shown only when it is new.',
      }),
    }),
  });

const SetRemoteExperimentInput = builder.inputType('SetRemoteExperimentInput', {
  description: "A dataset's webhook, whole.",
  fields: (t) => ({
    datasetId: t.globalID({ for: Dataset, required: true }),
    url: t.string({ description: 'On a host that the operator allows. Without one, the webhook is removed.' }),
    payload: t.field({ type: 'JSON' }),
    rotateSecret: t.boolean(),
  }),
});

const TriggerRemoteExperimentInput = builder.inputType('TriggerRemoteExperimentInput', {
  description: 'Which webhook to call.',
  fields: (t) => ({
    datasetId: t.globalID({ for: Dataset, required: true }),
    payload: t.field({ type: 'JSON', description: "The dataset's own unless given." }),
  }),
});

builder.mutationFields((t) => ({
  setRemoteExperiment: t.field({
    type: RemoteExperimentSetting,
    description: 'Sets or removes the webhook that runs an experiment on a dataset.',
    args: { input: t.arg({ type: SetRemoteExperimentInput, required: true }) },
    resolve: (_, { input }, context) => setRemoteExperiment(context, idOf(input.datasetId), input),
  }),
  triggerRemoteExperiment: t.field({
    type: RemoteTrigger,
    description: 'Returns once the call is durably queued. The receiver makes the experiment.',
    args: { input: t.arg({ type: TriggerRemoteExperimentInput, required: true }) },
    resolve: (_, { input }, context) => triggerRemoteExperiment(context, idOf(input.datasetId), input.payload),
  }),
}));
