import { allFound, badInput } from '../../../base/errors.ts';
import { quoted } from '../../../base/words.ts';
import { sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { page } from '../../../graphql/paging.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { type ItemKey, loadCoveredItems } from '../../experiments/outputs.ts';
import type { Comparison as ComparisonShape } from '../compare.ts';
import { compareSideBySide, MAX_CANDIDATES, type SideBySideRow, sideBySideItems } from '../side-by-side.ts';
import { CLUSTER_BY, Comparison } from './comparison.ts';
import { ItemComparison, ItemComparisonFilter } from './items.ts';

const SideBySideItem = builder.objectRef<SideBySideRow>('SideBySideItem').implement({
  description: 'One item, for the baseline and every candidate.',
  fields: (t) => ({
    item: t.loadable({
      type: DatasetItem,
      loaderOptions,
      load: (keys: ItemKey[], { db }) => loadCoveredItems(db, keys).then(allFound),
      resolve: ({ pairs, position }) => ({ experimentId: pairs[0].baselineId, position }),
    }),
    pairs: t.expose('pairs', {
      type: [ItemComparison],
      description: 'One for each candidate that has a score on the item, unchanged, as the baseline has.',
    }),
  }),
});

const SideBySideItemConnection = connectionOf(SideBySideItem, 'SideBySideItem');

const SideBySide = builder.objectRef<{ comparisons: ComparisonShape[] }>('SideBySide').implement({
  description: 'Several candidates, each against one baseline. They are not tested against each other.',
  fields: (t) => ({
    comparisons: t.expose('comparisons', {
      type: [Comparison],
      description: "In the order given. Each metric's `adjustedPValue` allows for every metric of every candidate.",
    }),
    items: t.field({
      type: SideBySideItemConnection,
      description: 'The items that have a pair on a metric, those with the largest change first.',
      args: {
        metric: t.arg.string({ required: true }),
        filter: t.arg({ type: ItemComparisonFilter }),
        ...pageArgs(t.arg),
      },
      resolve({ comparisons }, { metric, filter, ...args }, context) {
        const from = sideBySideItems(comparisons, metric, filter ?? {});
        if (!from) throw badInput(`None of these experiments has the metric ${quoted(metric)}.`);
        return page<SideBySideRow>(context, args, {
          from,
          where: sql`true`,
          parent: comparisons[0]?.baseline.id,
          orderBy: [
            [sql`(-reach)`, 'float8'],
            [sql`position`, 'int'],
          ],
        });
      },
    }),
  }),
});

builder.prismaObjectField(Experiment, 'sideBySide', (t) =>
  t.field({
    type: SideBySide,
    description: `This experiment, as the baseline, against up to ${MAX_CANDIDATES} others on the same dataset.`,
    args: {
      candidateIds: t.arg.globalIDList({ for: Experiment, required: true }),
      clusterBy: t.arg.string({ description: CLUSTER_BY }),
    },
    async resolve(baseline, { candidateIds, clusterBy }, context) {
      const ids = candidateIds.map((id) => idOf(id));
      return { comparisons: await compareSideBySide(context, baseline, ids, clusterBy) };
    },
  }),
);
