import { badInput } from '../../../base/errors.ts';
import { quoted } from '../../../base/words.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { findBaseline } from '../../experiments/baselines.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { HeadToHead } from '../../scoring/graphql/pairwise.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import { rescoringNote } from '../comparability.ts';
import {
  type Comparison as ComparisonShape,
  compareExperiments,
  loadClusters,
  type MetricComparison as MetricShape,
} from '../compare.ts';
import { headlineOf } from '../headline.ts';
import { ComparisonStatus, PairedChange } from './finding.ts';

export const CLUSTER_BY =
  'A metadata field, such as the source document. Items that share its value are resampled together.';

export const MetricComparison = builder.objectRef<MetricShape>('MetricComparison').implement({
  description: 'One metric, over the items that have a score on both sides.',
  interfaces: [PairedChange],
  fields: (t) => ({
    name: t.exposeString('name'),
    pairwise: t.boolean({
      description:
        '`candidateRun` scored the candidate against the baseline. There is no `baselineRun`, `candidateMean` is the win rate and `baselineMean` is 0.5.',
      resolve: ({ pairwise }) => Boolean(pairwise),
    }),
    headToHead: t.expose('headToHead', {
      type: HeadToHead,
      nullable: true,
      description: 'Set for a pairwise metric that was scored against this baseline.',
    }),
    baselineRun: t.expose('baselineRun', { type: EvaluationRun, nullable: true }),
    candidateRun: t.expose('candidateRun', { type: EvaluationRun, nullable: true }),
    rescoringNote: t.string({
      nullable: true,
      description:
        "Set when `baselineRun` is not the baseline's current run, but one that was scored as the candidate's was.",
      resolve: (metric) => rescoringNote(metric.sides.baseline, metric),
    }),
  }),
});

export const Comparison = builder.objectRef<ComparisonShape>('Comparison').implement({
  description: 'A candidate beside a baseline, item by item. The same scores always give the same answer.',
  fields: (t) => ({
    candidate: t.expose('candidate', { type: Experiment }),
    baseline: t.expose('baseline', { type: Experiment }),
    headline: t.string({
      description:
        'The verdict in one sentence. Unless a score got worse, it also names measures that clearly moved. It counts the items for which a side lacks a score, or the baseline an output.',
      resolve: async (comparison, _, { db }) => (await headlineOf(db, comparison)).text,
    }),
    status: t.field({
      type: ComparisonStatus,
      description:
        'The headline in one word. `CHANGED` if only a measure with no direction moved, or one got worse while a score improved.',
      resolve: async (comparison, _, { db }) => (await headlineOf(db, comparison)).status,
    }),
    sharedItems: t.int({
      description: 'Items that both cover, unchanged. Only these are compared.',
      resolve: ({ overlap }) => overlap.shared.size,
    }),
    stoppedEarly: t.boolean({
      description: 'A side stopped early, so only some of the shared items are compared.',
      resolve: ({ method }) => Boolean(method.stopped),
    }),
    changedItems: t.int({
      description: 'Items left out because they differ between the two dataset versions.',
      resolve: ({ overlap }) => overlap.changed,
    }),
    candidateOnlyItems: t.int({
      description: 'Items left out because the baseline does not cover them.',
      resolve: ({ overlap }) => overlap.candidateOnly,
    }),
    baselineOnlyItems: t.int({
      description: 'Items left out because the candidate does not cover them.',
      resolve: ({ overlap }) => overlap.baselineOnly,
    }),
    metrics: t.expose('metrics', { type: [MetricComparison], description: 'Every metric that either side has.' }),
    metric: t.field({
      type: MetricComparison,
      nullable: true,
      args: { name: t.arg.string({ required: true }) },
      resolve: ({ metrics }, { name }) => metrics.find((metric) => metric.name === name),
    }),
  }),
});

builder.prismaObjectField(Experiment, 'comparison', (t) =>
  t.field({
    type: Comparison,
    description: 'This experiment, as the candidate, against another on the same dataset.',
    args: {
      baselineId: t.arg.globalID({ for: Experiment, description: "The default is the experiment's own `baseline`." }),
      clusterBy: t.arg.string({ description: CLUSTER_BY }),
    },
    async resolve(candidate, { baselineId, clusterBy }, context) {
      const baseline = await findBaseline(context.db, candidate, { baselineId: idOf(baselineId) });
      if (!baseline) throw badInput(`A comparison needs a baseline, and ${quoted(candidate.name)} has none. Name one.`);
      const clusters = await loadClusters(context.db, candidate, clusterBy);
      return compareExperiments(context, { candidate, baseline }, clusters);
    },
  }),
);
