// Results seen across groups of items, and across experiments.

import { allFound, badInput } from '../../../base/errors.ts';
import type { EvaluationRun as RunRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { pageArgs } from '../../../graphql/connections.ts';
import { page } from '../../../graphql/paging.ts';
import { Interval } from '../../../graphql/values.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { groupBy, loadKnownGroupFacet } from '../../experiments/facets.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { ExperimentFilter, experimentsMatching } from '../../experiments/graphql/lists.ts';
import { Output, OutputConnection } from '../../experiments/graphql/output.ts';
import { joinSlots, type Slot, slotColumns } from '../../experiments/outputs.ts';
import { Project } from '../../projects/graphql.ts';
import { loadItemScores } from '../item-scores.ts';
import { currentRunsOf } from '../runs.ts';
import { loadStopOf, scoreIntervalOverAll } from '../stopped-runs.ts';
import { type Estimate, estimate } from '../summary.ts';
import { EvaluationRun, EvaluationRunConnection } from './run.ts';

export const GROUP_BY =
  '`tags`, or a metadata field, by name or dotted path. It may make up to 10,000 groups. A field that no item has is an error.';

export function checkWorst(worst: number): number {
  if (worst < 1) throw badInput(`worst must be at least 1, not ${worst}.`);
  return worst;
}

const GroupSummary = builder.objectRef<Estimate & { group: string }>('GroupSummary').implement({
  description: 'A run over the items of one group. An item with a list of values is in each of their groups.',
  fields: (t) => ({
    group: t.exposeString('group', { description: 'The value, or `(none)` for the items that have none.' }),
    items: t.exposeInt('items', { description: 'How many of its items have a score.' }),
    mean: t.exposeFloat('mean', { nullable: true }),
    interval: t.expose('interval', { type: Interval, nullable: true, description: 'The 95% interval of the mean.' }),
    passRate: t.exposeFloat('passRate', { nullable: true }),
  }),
});

builder.prismaObjectField(EvaluationRun, 'groups', (t) =>
  t.field({
    type: [GroupSummary],
    description: 'The results by tag or metadata field. It reads the whole run.',
    args: {
      by: t.arg.string({ required: true, description: GROUP_BY }),
      worst: t.arg.int({ description: 'Only this many groups, lowest mean first. Without it: all, by name.' }),
    },
    select: { experiment: true },
    async resolve(run, { by, worst }, { db }) {
      const groups = groupBy(
        await loadItemScores(db, run),
        ({ position }) => position,
        await loadKnownGroupFacet(db, run.experiment, by),
      );
      const stop = await loadStopOf(db, run);
      const summaries = [...groups].map(([group, items]) => {
        const estimated = estimate(items);
        return {
          group,
          ...estimated,
          ...(stop && estimated.interval && { interval: scoreIntervalOverAll(stop, items) }),
        };
      });
      if (worst == null) return summaries;
      // A group with no score goes after every mean, which is at most 1.
      return summaries.sort((a, b) => (a.mean ?? 2) - (b.mean ?? 2)).slice(0, checkWorst(worst));
    },
  }),
);

builder.prismaObjectField(Project, 'trend', (t) =>
  t.field({
    type: EvaluationRunConnection,
    description:
      "One metric over time: each experiment's current run of it, newest experiment first. Pairwise runs are left out, since each is relative to its own baseline.",
    args: { metric: t.arg.string({ required: true }), filter: t.arg({ type: ExperimentFilter }), ...pageArgs(t.arg) },
    resolve: ({ id }, { metric, filter, ...args }, context) =>
      page<RunRow>(context, args, {
        select: sql`run.*`,
        from: sql`experiment cross join lateral (
          select * from (${currentRunsOf(sql`experiment.id`)}) runs where name = ${metric} and skip_reason is null and not pairwise) run`,
        where: experimentsMatching(id, filter),
        parent: id,
        orderBy: [[sql`experiment.id`, 'int']],
        descending: true,
      }),
  }),
);

builder.objectField(Output, 'experiment', (t) =>
  t.loadable({
    type: Experiment,
    loaderOptions,
    async load(ids: number[], { db }) {
      const found = new Map(
        (await db.experiment.findMany({ where: { id: { in: [...new Set(ids)] } } })).map((row) => [row.id, row]),
      );
      return allFound(ids.map((id) => found.get(id)));
    },
    resolve: ({ experimentId }) => experimentId,
  }),
);

builder.objectField(DatasetItem, 'history', (t) =>
  t.field({
    type: OutputConnection,
    description: 'Its outputs, with their results, in every experiment that covers it, newest experiment first.',
    args: pageArgs(t.arg),
    resolve: ({ datasetId, position }, args, context) =>
      page<Slot>(context, args, {
        select: slotColumns,
        from: sql`experiment cross join lateral (
            select * from experiment_item where experiment_id = experiment.id and position = ${position} limit 1
          ) covered ${joinSlots(sql`experiment.trials`)}`,
        where: sql`experiment.dataset_id = ${datasetId}`,
        parent: position,
        orderBy: [
          [sql`experiment.id`, 'int'],
          [sql`-trial.trial`, 'int'],
        ],
        descending: true,
      }),
  }),
);
