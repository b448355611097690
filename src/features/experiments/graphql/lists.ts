import type { Experiment as ExperimentRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { pageArgs } from '../../../graphql/connections.ts';
import { page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { Experiment, ExperimentConnection } from './experiment.ts';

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
    description: 'Newest first.',
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) =>
      page<ExperimentRow>(context, args, {
        select: sql`*`,
        from: sql`experiment`,
        where: sql`project_id = ${id}`,
        parent: id,
        orderBy: [[sql`id`, 'int']],
        descending: true,
      }),
  }),
}));
