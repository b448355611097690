import type { Dataset as DatasetRow, RemoteTrigger as Row } from '../../db/client.ts';
import { builder } from '../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../graphql/connections.ts';
import { idOf, nodeById } from '../../graphql/global-id.ts';
import { newestFirst, page } from '../../graphql/paging.ts';
import { Dataset } from '../datasets/graphql/dataset.ts';
import { setRemoteExperiment, triggerRemoteExperiment } from './triggers.ts';

export const DeliveryStatus = builder.enumType('DeliveryStatus', {
  description: 'Whether a call reached its webhook and was accepted.',
  values: {
    PENDING: { description: 'Queued, or waiting to be tried again.' },
    DELIVERED: { description: 'The webhook answered with a 2xx status.' },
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
    responseStatus: t.exposeInt('responseStatus', { nullable: true, description: "The last attempt's HTTP status." }),
    error: t.exposeString('error', { nullable: true, description: 'Why the last attempt failed.' }),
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
    resolve: ({ id }, args, context) => page<Row>(context, args, newestFirst('remote_trigger', 'dataset_id', id)),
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
        description: 'The secret that calls are signed with. It is shown only when it is new.',
      }),
    }),
  });

const SetRemoteExperimentInput = builder.inputType('SetRemoteExperimentInput', {
  description: "All the settings of a dataset's webhook. They replace the earlier ones.",
  fields: (t) => ({
    datasetId: t.globalID({ for: Dataset, required: true }),
    url: t.string({
      description: 'Its host must be one that the operator allows. Leaving it out removes the webhook.',
    }),
    payload: t.field({ type: 'JSON' }),
    rotateSecret: t.boolean(),
  }),
});

const TriggerRemoteExperimentInput = builder.inputType('TriggerRemoteExperimentInput', {
  description: 'Which webhook to call.',
  fields: (t) => ({
    datasetId: t.globalID({ for: Dataset, required: true }),
    payload: t.field({ type: 'JSON', description: "The default is the payload stored with the dataset's webhook." }),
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
