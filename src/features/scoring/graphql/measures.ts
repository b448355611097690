import { builder } from '../../../graphql/builder.ts';
import { Interval } from '../../../graphql/values.ts';
import { nearestRank } from '../../../stats/nearest-rank.ts';
import { MIN_UNITS } from '../../../stats/power.ts';
import { type Direction, directionOf, loadMeasure, type Measure, meanOf, measureNamesOf } from '../measures.ts';
import { RunSummary } from './summary.ts';

export const MeasureDirection = builder.enumType('MeasureDirection', {
  description: 'Which way a measure moves when the application improves.',
  values: { LOWER: { value: 'lower' }, HIGHER: { value: 'higher' } } as const,
});

export const MeasureDirectionInput = builder.inputType('MeasureDirectionInput', {
  description: 'Which way one measure is better.',
  fields: (t) => ({
    name: t.string({ required: true }),
    direction: t.field({ type: MeasureDirection, required: true }),
  }),
});

const MeasureSummary = builder
  .objectRef<Measure & { name: string; betterWhen?: Direction }>('MeasureSummary')
  .implement({
    description: 'A number that an evaluator reported beside its scores, such as steps, over one run.',
    fields: (t) => {
      const rank = (share: number, description: string) =>
        t.float({ nullable: true, description, resolve: ({ values }) => nearestRank(values, share) });
      return {
        name: t.exposeString('name'),
        betterWhen: t.expose('betterWhen', {
          type: MeasureDirection,
          nullable: true,
          description: 'Null unless the evaluator says.',
        }),
        mean: t.float({
          nullable: true,
          description: "Each item's trials are averaged, then the items by weight.",
          resolve: meanOf,
        }),
        interval: t.field({
          type: Interval,
          nullable: true,
          description: `The 95% percentile bootstrap interval of the mean. Null with under ${MIN_UNITS} items.`,
          async resolve({ items }, _, { stats }) {
            if (items.length < MIN_UNITS) return null;
            // The mean is the change from a baseline of zeros.
            const { units, interval } = await stats.comparePairs({
              baseline: new Float64Array(items.length),
              candidate: Float64Array.from(items, ({ value }) => value),
              weights: Float64Array.from(items, ({ weight }) => weight),
              bounded: false,
            });
            return units < MIN_UNITS ? null : interval;
          },
        }),
        min: rank(0, 'The lowest value of any output.'),
        median: rank(0.5, 'Over the outputs, by nearest rank.'),
        p95: rank(0.95, 'Over the outputs, by nearest rank.'),
        max: rank(1, 'The highest value of any output.'),
        reported: t.int({ description: 'The results that have it.', resolve: ({ values }) => values.length }),
        unreported: t.int({
          description: 'The scored results that lack it, such as those of failed outputs.',
          resolve: ({ values, expected }) => expected - values.length,
        }),
      };
    },
  });

builder.objectField(RunSummary, 'measures', (t) =>
  t.field({
    type: [MeasureSummary],
    description: "The numbers in the results' `metrics`: the 100 that most results have. It reads the results.",
    async resolve(run, _, { db }) {
      const summaries = [];
      for (const name of measureNamesOf(run).sort())
        summaries.push({ name, betterWhen: directionOf(run, name), ...(await loadMeasure(db, run, { name })) });
      return summaries;
    },
  }),
);
