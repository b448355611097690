import type { EvaluationRun } from '../../../db/client.ts';
import { builder } from '../../../graphql/builder.ts';
import { Interval, NamedValue, namedValues } from '../../../graphql/values.ts';
import { coverageOf } from '../runs.ts';
import type { Statistics, TrialRate as TrialRateShape } from '../summary.ts';

const TrialRate = builder.objectRef<TrialRateShape>('TrialRate').implement({
  description: 'How reliably items pass when they are tried `k` times.',
  fields: (t) => ({
    k: t.exposeInt('k'),
    passAtK: t.exposeFloat('passAtK', { description: 'pass@k: the chance that at least one of the tries passes.' }),
    passAllK: t.exposeFloat('passAllK', { description: 'pass^k: the chance that all of them pass.' }),
    items: t.exposeInt('items', {
      description: 'How many items have at least `k` scored trials. Only those count here.',
    }),
  }),
});

const HistogramBin = builder.objectRef<{ low: number; high: number; items: number }>('HistogramBin').implement({
  description: 'The items whose score is at least `low` and below `high`. The last bin includes 1.',
  fields: (t) => ({ low: t.exposeFloat('low'), high: t.exposeFloat('high'), items: t.exposeInt('items') }),
});

const statisticsOf = (run: EvaluationRun): Statistics | null => run.statistics as Statistics | null;

export const RunSummary = builder.objectRef<EvaluationRun>('RunSummary').implement({
  description: 'The counts grow while a run goes on. The rest is null or empty until it has completed.',
  fields: (t) => ({
    mean: t.exposeFloat('mean', {
      nullable: true,
      description: "Each item's scored trials are averaged, then the items by weight. Errors and skips are left out.",
    }),
    interval: t.field({
      type: Interval,
      nullable: true,
      description:
        'The 95% interval of the mean. After an early stop, it is of the mean over all items and allows for the stopping.',
      resolve: (run) => statisticsOf(run)?.interval,
    }),
    passed: t.int({
      nullable: true,
      description: 'Scored results that passed.',
      resolve: (run) => statisticsOf(run)?.passed,
    }),
    flakyItems: t.int({
      nullable: true,
      description: 'Items that passed in some trials and failed in others.',
      resolve: (run) => statisticsOf(run)?.flakyItems,
    }),
    trialRates: t.field({
      type: [TrialRate],
      description: 'For each `k` up to the number of trials.',
      resolve: (run) => statisticsOf(run)?.trialRates ?? [],
    }),
    passRate: t.exposeFloat('passRate', {
      nullable: true,
      description: 'The share that passed, averaged over trials and items as `mean` is.',
    }),
    scored: t.exposeInt('scored', { description: 'Results with a score.' }),
    skipped: t.exposeInt('skipped', { description: 'Results where the evaluator does not apply.' }),
    errors: t.exposeInt('errors', { description: 'Results where the evaluator failed.' }),
    missing: t.exposeInt('missing', {
      description: 'Scored results that are 0 because the output failed or is missing.',
    }),
    coverage: t.float({
      nullable: true,
      description: 'The share of outputs that were scored, leaving out the skipped. Null when all were skipped.',
      resolve: (run) => coverageOf(run),
    }),
    items: t.int({
      nullable: true,
      description: 'Items with at least one scored trial.',
      resolve: (run) => statisticsOf(run)?.items,
    }),
    histogram: t.field({
      type: [HistogramBin],
      description: 'Items by score, in ten bins.',
      resolve: (run) =>
        statisticsOf(run)?.histogram.map((items, at, { length }) => ({
          low: at / length,
          high: (at + 1) / length,
          items,
        })) ?? [],
    }),
    metrics: t.field({
      type: [NamedValue],
      description: 'The plain mean of each number that the plugin reported beside its scores.',
      resolve: (run) => namedValues(statisticsOf(run)?.metrics),
    }),
  }),
});
