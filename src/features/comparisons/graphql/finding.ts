import { badInput } from '../../../base/errors.ts';
import { builder } from '../../../graphql/builder.ts';
import { Interval } from '../../../graphql/values.ts';
import { itemsNeeded, minDetectableDelta } from '../../../stats/power.ts';
import { COMPARISON_STATUSES, type Finding } from '../pairs.ts';

export const ComparisonStatus = builder.enumType('ComparisonStatus', {
  description: 'What the pairs say about a change.',
  values: COMPARISON_STATUSES,
});

export const PairedChange = builder.interfaceRef<Finding>('PairedChange').implement({
  description: 'The change in something that was measured on the same items on both sides.',
  fields: (t) => {
    const figure = (name: 'baselineMean' | 'candidateMean' | 'delta' | 'pValue', description: string) =>
      t.float({
        nullable: true,
        description,
        resolve: ({ statistics, stopped }) =>
          statistics?.units && !(stopped && name === 'pValue') ? statistics[name] : null,
      });
    const count = (name: 'improved' | 'worsened' | 'unchanged', description: string) =>
      t.int({ description, resolve: ({ statistics }) => statistics?.[name] ?? 0 });
    return {
      status: t.expose('status', { type: ComparisonStatus }),
      explanation: t.exposeString('explanation', {
        description: 'The status in plain words, with what it cannot rule out.',
      }),
      pairs: t.exposeInt('pairs'),
      baselineMean: figure('baselineMean', "The baseline's mean over the paired items."),
      candidateMean: figure('candidateMean', "The candidate's mean over the paired items."),
      delta: figure('delta', 'Candidate minus baseline, over the pairs.'),
      interval: t.field({
        type: Interval,
        nullable: true,
        description:
          'The 95% paired percentile bootstrap interval of delta. Null with too few pairs. After an early stop, it is of delta over all items and allows for the stopping.',
        resolve: ({ status, statistics }) => (status === 'INSUFFICIENT_N' ? null : statistics?.interval),
      }),
      guardedInterval: t.field({
        type: Interval,
        nullable: true,
        description: 'A 95% interval of delta that also holds when few items changed. Use it to rule a drop out.',
        resolve: ({ statistics }) => statistics?.guardedInterval,
      }),
      pValue: figure(
        'pValue',
        'Two-sided. Exact for pass/fail scores; otherwise from 10,000 random sign flips. Null after an early stop.',
      ),
      adjustedPValue: t.exposeFloat('adjustedPValue', {
        nullable: true,
        description:
          "Holm's adjustment for the other metrics of the comparison, or for all the metrics and groups of a grouping.",
      }),
      minDetectableDelta: t.float({
        nullable: true,
        description: 'The smallest true change in a score that this many pairs would reveal 80% of the time.',
        resolve: ({ statistics, stopped }) =>
          statistics?.guardedInterval && !stopped ? minDetectableDelta(statistics) : null,
      }),
      itemsNeeded: t.int({
        nullable: true,
        description: 'How many pairs, or clusters, would reveal a true change of `delta` in a score 80% of the time.',
        args: { delta: t.arg.float({ required: true }) },
        resolve({ statistics }, args) {
          const delta = Math.abs(args.delta);
          if (delta < 1e-4 || delta > 1) throw badInput(`delta is ${args.delta}. Its size must be from 0.0001 to 1.`);
          return statistics?.guardedInterval ? itemsNeeded(statistics, delta) : null;
        },
      }),
      better: count('improved', 'Pairs where the candidate did better.'),
      worse: count('worsened', 'Pairs where the candidate did worse.'),
      same: count('unchanged', 'Pairs that did not move.'),
    };
  },
});
