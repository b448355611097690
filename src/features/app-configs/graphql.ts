import type { AppConfigAlias as AliasRow, AppConfig as AppConfigRow } from '../../db/client.ts';
import { versionName } from '../../graphql/activity.ts';
import { builder } from '../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../graphql/connections.ts';
import { deletionField } from '../../graphql/deletion.ts';
import { idOf, nodeById } from '../../graphql/global-id.ts';
import { versionGuardFields } from '../../graphql/guards.ts';
import { byName, page } from '../../graphql/paging.ts';
import { findVersioned, VersionedFilter, versionedListing } from '../../graphql/versioned.ts';
import { Project } from '../projects/graphql.ts';
import { createAppConfig, setAppConfigAlias } from './app-configs.ts';

export const AppConfig = builder.prismaNode('AppConfig', {
  ...nodeById,
  description: "An application's prompt, model and retrieval settings. A version never changes.",
  fields: (t) => ({
    project: t.relation('project'),
    name: t.exposeString('name'),
    version: t.exposeInt('version', { description: 'The versions of each name are numbered from 1.' }),
    description: t.exposeString('description', { nullable: true }),
    prompt: t.expose('prompt', { type: 'JSON' }),
    model: t.expose('model', { type: 'JSON' }),
    retrieval: t.expose('retrieval', { type: 'JSON' }),
    contentHash: t.exposeString('contentHash', {
      description: 'SHA-256 of `{model, prompt, retrieval}` as compact JSON with sorted keys.',
    }),
    aliases: t.relation('aliases', { query: { orderBy: { name: 'asc' } } }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

const AppConfigAlias = builder.prismaNode('AppConfigAlias', {
  ...nodeById,
  description: 'A name, such as `production`, that points at one version of an app config.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'Unique in its project.' }),
    appConfig: t.relation('appConfig'),
    updatedAt: t.expose('updatedAt', { type: 'DateTime' }),
  }),
});

const AppConfigConnection = connectionOf(AppConfig, 'AppConfig');
const AppConfigAliasConnection = connectionOf(AppConfigAlias, 'AppConfigAlias');

builder.prismaObjectFields(Project, (t) => ({
  appConfig: t.field({
    type: AppConfig,
    nullable: true,
    description: 'The app config with this name, in its latest version unless one is given.',
    args: { name: t.arg.string({ required: true }), version: t.arg.int() },
    resolve: ({ id }, args, context) => findVersioned<AppConfigRow>(context, 'app_config', id, args),
  }),
  appConfigs: t.field({
    type: AppConfigConnection,
    description: 'Ordered by name, then newest version first.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: VersionedFilter }) },
    resolve: ({ id }, args, context) =>
      page<AppConfigRow>(context, args, versionedListing('app_config', id, args.filter)),
  }),
  appConfigAlias: t.prismaField({
    type: AppConfigAlias,
    nullable: true,
    args: { name: t.arg.string({ required: true }) },
    resolve: (query, { id }, { name }, { db }) =>
      db.appConfigAlias.findUnique({ ...query, where: { projectId_name: { projectId: id, name } } }),
  }),
  appConfigAliases: t.field({
    type: AppConfigAliasConnection,
    description: 'Ordered by name.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) => page<AliasRow>(context, args, byName('app_config_alias', 'project_id', id)),
  }),
}));

const CreateAppConfigInput = builder.inputType('CreateAppConfigInput', {
  description: 'A new app config, or the next version of one. Its three parts are JSON objects of any shape.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    name: t.string({ required: true }),
    description: t.string(),
    prompt: t.field({ type: 'JSON' }),
    model: t.field({ type: 'JSON' }),
    retrieval: t.field({ type: 'JSON' }),
    ...versionGuardFields(t),
    reuse: t.boolean({
      description: 'Returns the latest version of this name, instead of adding one, if it has this content.',
    }),
  }),
});

const SetAppConfigAliasInput = builder.inputType('SetAppConfigAliasInput', {
  description: 'Where an alias should point.',
  fields: (t) => ({ name: t.string({ required: true }), appConfigId: t.globalID({ for: AppConfig, required: true }) }),
});

builder.mutationFields((t) => ({
  createAppConfig: t.field({
    type: AppConfig,
    description: 'Creates an app config. If the name exists, this adds its next version.',
    args: { input: t.arg({ type: CreateAppConfigInput, required: true }) },
    resolve: (_, { input }, { db }) => createAppConfig(db, idOf(input.projectId), input),
  }),
  setAppConfigAlias: t.field({
    type: AppConfigAlias,
    description: 'Creates the alias or moves it. Experiments that were made from it keep their snapshots.',
    args: { input: t.arg({ type: SetAppConfigAliasInput, required: true }) },
    resolve: (_, { input }, context) => setAppConfigAlias(context, input.name, idOf(input.appConfigId)),
  }),
}));

deletionField('AppConfig', AppConfig, {
  description: 'Deletes one version. It fails with CONFLICT while an experiment or an alias uses it.',
});
deletionField('AppConfigAlias', AppConfigAlias, {
  description: 'Deletes an alias, and keeps the app config that it points at.',
  describe: async ({ appConfigId: id }: AliasRow, tx) => ({
    before: { appConfig: versionName(await tx.appConfig.findUniqueOrThrow({ where: { id } })) },
  }),
});
