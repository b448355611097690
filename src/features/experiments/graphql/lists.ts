import { badInput } from '../../../base/errors.ts';
import { checkObject } from '../../../base/json.ts';
import type { Experiment as ExperimentRow } from '../../../db/client.ts';
import { allOf, containing, type Sql, sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { pageArgs } from '../../../graphql/connections.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { page, type SortKey } from '../../../graphql/paging.ts';
import { SortDirection } from '../../../graphql/values.ts';
import { AppConfig } from '../../app-configs/graphql.ts';
import { Dataset } from '../../datasets/graphql/dataset.ts';
import { Project } from '../../projects/graphql.ts';
import { Experiment, ExperimentConnection, ExperimentStatus } from './experiment.ts';

export const ExperimentFilter = builder.inputType('ExperimentFilter', {
  description: 'An experiment must meet every condition that is given.',
  fields: (t) => ({
    ids: t.globalIDList({ for: Experiment, description: 'Any of these.' }),
    name: t.string(),
    search: t.string({ description: 'Text in the name, description or version label, in any letter case.' }),
    datasetId: t.globalID({ for: Dataset }),
    appConfigId: t.globalID({ for: AppConfig }),
    baselineId: t.globalID({ for: Experiment, description: 'Its own `baseline` is this one.' }),
    status: t.field({ type: [ExperimentStatus], description: 'Any of these.' }),
    branch: t.string(),
    commit: t.string({ description: 'A commit hash, or the start of one.' }),
    parameters: t.field({ type: 'JSON', description: 'An object that the parameters contain.' }),
    from: t.field({ type: 'DateTime', description: 'Created at this time or later.' }),
    to: t.field({ type: 'DateTime', description: 'Created before this time.' }),
  }),
});

/** Conditions on the table `experiment`. */
export function experimentsMatching(
  projectId: number,
  filter: typeof ExperimentFilter.$inferInput | null | undefined,
): Sql {
  const { ids, name, search, datasetId, appConfigId, baselineId, status, branch, commit, from, to } = filter ?? {};
  const parameters = checkObject(filter?.parameters, 'filter.parameters');
  return allOf(
    sql`experiment.project_id = ${projectId}`,
    ids && sql`experiment.id = any (${ids.map((id) => idOf(id))}::int[])`,
    name != null && sql`experiment.name = ${name}`,
    search && sql`concat_ws(' ', experiment.name, description, version_label) ilike ${containing(search)}`,
    datasetId && sql`dataset_id = ${idOf(datasetId)}`,
    appConfigId && sql`app_config_id = ${idOf(appConfigId)}`,
    baselineId && sql`experiment.baseline_id = ${idOf(baselineId)}`,
    status && sql`experiment.status::text = any (${status}::text[])`,
    branch != null && sql`git_branch = ${branch}`,
    commit != null && sql`starts_with(git_commit, ${commit.toLowerCase()})`,
    parameters && sql`parameters::jsonb @> ${JSON.stringify(parameters)}::jsonb`,
    from && sql`experiment.created_at >= ${from}`,
    to && sql`experiment.created_at < ${to}`,
  );
}

const ExperimentSortField = builder.enumType('ExperimentSortField', {
  description: 'What experiments can be sorted by.',
  values: {
    CREATED_AT: {},
    NAME: {},
    METRIC: { description: "A run's mean, or else a logged metric. Experiments that have neither come last." },
  },
});

const ExperimentOrder = builder.inputType('ExperimentOrder', {
  description: 'How to sort experiments.',
  fields: (t) => ({
    field: t.field({ type: ExperimentSortField, required: true }),
    metric: t.string({ description: "The metric's name, when sorting by METRIC." }),
    direction: t.field({ type: SortDirection, required: true, defaultValue: 'DESC' }),
  }),
});

function sortKeys({ field, metric, direction }: typeof ExperimentOrder.$inferInput): SortKey[] {
  if (field !== 'METRIC') return field === 'NAME' ? [[sql`name`, 'text']] : [];
  if (metric == null) throw badInput('orderBy.metric is missing. Name the metric to sort by.');
  const value = sql`coalesce(
    (select mean from evaluation_run run where experiment_id = experiment.id and run.name = ${metric}
       and run.status = 'COMPLETED' and skip_reason is null and not for_comparison order by run.id desc limit 1),
    (select value from experiment_metric logged where experiment_id = experiment.id and logged.name = ${metric}),
    ${direction === 'DESC' ? sql`-1e308` : sql`1e308`}::float8)`;
  return [[value, 'float8']];
}

builder.prismaObjectFields(Project, (t) => ({
  experiment: t.field({
    type: Experiment,
    nullable: true,
    description: 'The newest experiment of that name.',
    args: { name: t.arg.string({ required: true }) },
    async resolve({ id }, { name }, { batch }) {
      const newest = sql`select * from experiment where project_id = ${id} and name = ${name.trim()} order by id desc limit 1`;
      return (await batch<ExperimentRow>(newest))[0];
    },
  }),
  experiments: t.field({
    type: ExperimentConnection,
    description: 'Newest first unless another order is given.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: ExperimentFilter }), orderBy: t.arg({ type: ExperimentOrder }) },
    resolve: ({ id }, { filter, orderBy, ...args }, context) =>
      page<ExperimentRow>(context, args, {
        from: sql`experiment`,
        where: experimentsMatching(id, filter),
        parent: id,
        orderBy: [...(orderBy ? sortKeys(orderBy) : []), [sql`id`, 'int']],
        descending: orderBy?.direction !== 'ASC',
      }),
  }),
}));
