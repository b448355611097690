import type { MetricsSet as SetRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { configProblem, configWarnings } from '../../../evaluation/warnings.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { nodeById } from '../../../graphql/global-id.ts';
import { REVISION } from '../../../graphql/guards.ts';
import { page } from '../../../graphql/paging.ts';
import { findVersioned, VersionedFilter, versionedListing } from '../../../graphql/versioned.ts';
import { PROBLEM, THRESHOLD, WARNINGS } from '../../evaluators/graphql/evaluator.ts';
import { Project } from '../../projects/graphql.ts';
import { defaultSet } from '../default-set.ts';
import { revisionOf } from '../entries.ts';
import { labelOf } from '../metrics-sets.ts';

builder.prismaObject('MetricsSetEntry', {
  description: 'One metric of a set.',
  fields: (t) => ({
    name: t.exposeString('name', { description: "The metric's name, unique in its set." }),
    kind: t.exposeString('kind'),
    config: t.expose('config', {
      type: 'JSON',
      description: "The entry's own config, merged over that of the evaluator it was made from.",
    }),
    warnings: t.stringList({
      description: WARNINGS,
      resolve: (entry, _, { plugins }) => configWarnings(plugins, entry),
    }),
    revision: t.string({ description: REVISION, resolve: revisionOf }),
    problem: t.string({
      nullable: true,
      description: PROBLEM,
      resolve: (entry, _, { plugins }) => configProblem(plugins, entry),
    }),
    threshold: t.exposeFloat('threshold', { nullable: true, description: THRESHOLD }),
    enabled: t.exposeBoolean('enabled'),
    evaluator: t.relation('evaluator', {
      nullable: true,
      description: 'The evaluator it was made from. Null if it names only a kind.',
    }),
    isDefault: t.exposeBoolean('isDefault', {
      description:
        'True for the eight entries that the default set starts with. They cannot be removed once that set has been used.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
  }),
});

export const MetricsSet = builder.prismaNode('MetricsSet', {
  ...nodeById,
  description: 'An ordered list of metrics to score with. It can be edited until an experiment pins it.',
  fields: (t) => ({
    project: t.relation('project'),
    name: t.exposeString('name'),
    version: t.exposeInt('version', { description: 'The versions of each name are numbered from 1.' }),
    label: t.string({ description: 'Name and version, as in "Default v1".', resolve: labelOf }),
    description: t.exposeString('description', { nullable: true }),
    isProjectDefault: t.exposeBoolean('isProjectDefault'),
    pinned: t.boolean({
      description: 'True if an experiment pins the set, which then cannot be edited.',
      resolve: async ({ id }, _, { batch }) =>
        (await batch(sql`select from experiment where metrics_set_id = ${id} limit 1`)).length > 0,
    }),
    entries: t.relation('entries', { query: { orderBy: { position: 'asc' } } }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    updatedAt: t.expose('updatedAt', { type: 'DateTime' }),
  }),
});

const MetricsSetConnection = connectionOf(MetricsSet, 'MetricsSet');

async function projectDefault(projectId: number, { db, batch }: Context): Promise<SetRow> {
  const [existing] = await batch<SetRow>(
    sql`select * from metrics_set where project_id = ${projectId} and is_project_default`,
  );
  return existing ?? defaultSet(db, projectId);
}

builder.prismaObjectFields(Project, (t) => ({
  defaultMetricsSet: t.field({
    type: MetricsSet,
    description: 'The set that a scoring uses when neither it nor its experiment names a set.',
    resolve: ({ id }, _, context) => projectDefault(id, context),
  }),
  metricsPack: t.field({
    type: MetricsSet,
    description: 'Another name for `defaultMetricsSet`.',
    resolve: ({ id }, _, context) => projectDefault(id, context),
  }),
  metricsSet: t.field({
    type: MetricsSet,
    nullable: true,
    description: 'The set with this name, in its latest version unless one is given.',
    args: { name: t.arg.string({ required: true }), version: t.arg.int() },
    async resolve({ id }, args, context) {
      await projectDefault(id, context);
      return findVersioned<SetRow>(context, 'metrics_set', id, args);
    },
  }),
  metricsSets: t.field({
    type: MetricsSetConnection,
    description: 'Ordered by name, then newest version first.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: VersionedFilter }) },
    async resolve({ id }, args, context) {
      await projectDefault(id, context);
      return page<SetRow>(context, args, versionedListing('metrics_set', id, args.filter));
    },
  }),
}));
