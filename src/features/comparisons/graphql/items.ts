import { allFound } from '../../../base/errors.ts';
import { allOf, rowsForEach, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { page } from '../../../graphql/paging.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { type ItemKey, loadCoveredItems } from '../../experiments/outputs.ts';
import { EvaluationResult } from '../../scoring/graphql/result.ts';
import type { StoredResult } from '../../scoring/results.ts';
import { type ItemDelta, itemDeltas, SCORE_CHANGES } from '../item-deltas.ts';
import { MetricComparison } from './comparison.ts';

const ScoreChange = builder.enumType('ScoreChange', {
  description: "How an item's score moved from the baseline to the candidate.",
  values: SCORE_CHANGES,
});

const ItemComparison = builder.objectRef<ItemDelta>('ItemComparison').implement({
  description: 'One item on both sides. Scores are means over its trials.',
  fields: (t) => {
    const results = (side: 'baseline' | 'candidate') =>
      t.loadableList({
        type: EvaluationResult,
        description: `The ${side}'s result for each trial, with its output.`,
        loaderOptions,
        load: (keys: (ItemKey & { runId: number })[], { db }) =>
          rowsForEach<StoredResult>(
            db,
            keys,
            '"experimentId" int, "runId" int, position int',
            sql`select *, k."experimentId" as experiment_id from evaluation_result
                where (run_id, position) = (k."runId", k.position) order by trial`,
          ),
        resolve: (item) => ({ experimentId: item[`${side}Id`], runId: item[`${side}RunId`], position: item.position }),
      });
    return {
      item: t.loadable({
        type: DatasetItem,
        loaderOptions,
        load: (keys: ItemKey[], { db }) => loadCoveredItems(db, keys).then(allFound),
        resolve: ({ candidateId, position }) => ({ experimentId: candidateId, position }),
      }),
      baselineScore: t.exposeFloat('baselineScore'),
      candidateScore: t.exposeFloat('candidateScore'),
      delta: t.exposeFloat('delta', { description: 'Candidate minus baseline.' }),
      change: t.expose('change', { type: ScoreChange }),
      baselineResults: results('baseline'),
      candidateResults: results('candidate'),
    };
  },
});

const ItemComparisonConnection = connectionOf(ItemComparison, 'ItemComparison');

builder.objectField(MetricComparison, 'items', (t) =>
  t.field({
    type: ItemComparisonConnection,
    description: 'The pairs, worst first.',
    args: { ...pageArgs(t.arg), change: t.arg({ type: ScoreChange }) },
    resolve: (metric, { change, ...args }, context) =>
      page<ItemDelta>(context, args, {
        from: itemDeltas(metric),
        where: allOf(change && sql`change = ${change}`),
        parent: metric.candidateRun?.id,
        orderBy: [
          [sql`delta`, 'float8'],
          [sql`position`, 'int'],
        ],
      }),
  }),
);
