import { allFound, badInput } from '../../../base/errors.ts';
import { rowsForEach, sql } from '../../../db/sql.ts';
import { builder, loaderOptions } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { Download, FileFormat } from '../../../graphql/file-types.ts';
import { page } from '../../../graphql/paging.ts';
import { DatasetItem } from '../../datasets/graphql/item.ts';
import { itemFilterFields } from '../../datasets/graphql/item-values.ts';
import { checkedFilter } from '../../datasets/item-filter.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { type ItemKey, loadCoveredItems } from '../../experiments/outputs.ts';
import { findStopInForce, partialFile } from '../../experiments/stopped.ts';
import { EvaluationResult } from '../../scoring/graphql/result.ts';
import type { StoredResult } from '../../scoring/results.ts';
import { comparedItemsFile } from '../export-items.ts';
import { comparedRuns, deltasMatching, type ItemDelta, itemDeltas, SCORE_CHANGES } from '../item-deltas.ts';
import { MetricComparison } from './comparison.ts';

export const ScoreChange = builder.enumType('ScoreChange', {
  description: "How an item's score moved from the baseline to the candidate.",
  values: SCORE_CHANGES,
});

export const ItemComparison = builder.objectRef<ItemDelta>('ItemComparison').implement({
  description: 'One item on both sides. Scores are means over its trials.',
  fields: (t) => {
    const results = (side: 'baseline' | 'candidate') =>
      t.loadableList({
        type: EvaluationResult,
        description: `The ${side}'s result for each trial, with its output.${side === 'baseline' ? ' Empty for a pairwise metric: see `EvaluationResult.baselineOutput`.' : ''}`,
        loaderOptions,
        load: (keys: (ItemKey & { runId: number | null })[], { db }) =>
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
      candidate: t.prismaField({
        type: Experiment,
        resolve: (query, { candidateId: id }, _, { db }) =>
          db.experiment.findUniqueOrThrow({ ...query, where: { id } }),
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

export const ItemComparisonFilter = builder.inputType('ItemComparisonFilter', {
  description: 'A pair must meet every condition that is given.',
  fields: (t) => ({
    ...itemFilterFields(t, "the item's key, input or expected output, or either side's output, error or explanation"),
    itemKey: t.string(),
  }),
});

builder.objectFields(MetricComparison, (t) => {
  const view = { change: t.arg({ type: ScoreChange }), filter: t.arg({ type: ItemComparisonFilter }) };
  return {
    items: t.field({
      type: ItemComparisonConnection,
      description: 'The pairs, worst first.',
      args: { ...pageArgs(t.arg), ...view },
      resolve: (metric, { change, filter, ...args }, context) =>
        page<ItemDelta>(context, args, {
          from: itemDeltas(comparedRuns(metric)),
          where: deltasMatching(comparedRuns(metric), { ...filter, change }),
          parent: metric.candidateRun?.id,
          orderBy: [
            [sql`delta`, 'float8'],
            [sql`position`, 'int'],
          ],
        }),
    }),
    exportItems: t.field({
      type: Download,
      description:
        "What `items` lists, as a file with a row for each trial. Scores are the item's means over its trials. It is an error if the metric cannot be compared.",
      args: { format: t.arg({ type: FileFormat, required: true }), ...view },
      async resolve(metric, { format, change, filter }, { db, links }) {
        const { sides, name, explanation } = metric;
        const runs = comparedRuns(metric);
        if (runs.candidateRunId === null) throw badInput(`${name} cannot be compared. ${explanation}`);
        const params = { runs, format, filter: checkedFilter({ ...filter, change }) };
        const { candidate, baseline } = sides;
        const warnings = [
          ...partialFile(candidate, await findStopInForce(db, candidate)),
          ...partialFile(baseline, await findStopInForce(db, baseline)),
        ];
        return comparedItemsFile.link(links, `${candidate.name}-against-${baseline.name}-${name}`, params, warnings);
      },
    }),
  };
});
