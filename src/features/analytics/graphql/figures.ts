import { builder } from '../../../graphql/builder.ts';
import { Interval } from '../../../graphql/values.ts';
import type { Group } from '../groups.ts';
import { type ScoreFigures as Figures, rateInterval, scoreFiguresOf } from '../score-figures.ts';
import { PERCENTILES } from '../totals.ts';

export const ScoreFigures = builder.objectRef<Figures>('ScoreFigures').implement({
  description:
    'One score in one group. Scores of the same trace are not independent, so they are averaged first and count once.',
  fields: (t) => ({
    name: t.exposeString('name'),
    count: t.exposeInt('count', { description: 'The observations behind `mean`, such as the traces with this score.' }),
    scoreCount: t.exposeInt('scoreCount', { description: 'The scores that they have between them.' }),
    mean: t.exposeFloat('mean', { description: 'The pass rate, if the scores have verdicts and no values.' }),
    interval: t.expose('interval', {
      type: Interval,
      nullable: true,
      description: 'The 95% interval of the mean. On a scale other than 0 to 1, it is null until two values differ.',
    }),
    passRate: t.exposeFloat('passRate', { nullable: true, description: 'Null if none says whether it passed.' }),
    passRateInterval: t.expose('passRateInterval', { type: Interval, nullable: true, description: 'At 95%.' }),
  }),
});

export const PERCENTILE_FIELDS = PERCENTILES.map((percent) => `p${percent}DurationMs`);

const scoresOf = ({ scoresByName }: Group): Figures[] => Object.values(scoresByName ?? {}).map(scoreFiguresOf);

export const groupType = (name: string, description: string) =>
  builder.objectRef<Group>(name).implement({
    description,
    fields: (t) => ({
      keys: t.stringList({
        nullable: { list: false, items: true },
        description:
          'Its value for each entry of `by`, or null where there is none. Times are local: `2026-03`, `2026-03-29` or `2026-03-29T14:00+02:00`.',
        resolve: ({ keys }) => keys,
      }),
      start: t.expose('start', {
        type: 'DateTime',
        nullable: true,
        description: 'When its period began. Null unless `by` has a unit of time.',
      }),
      count: t.exposeInt('count'),
      errors: t.exposeInt('errors'),
      errorRate: t.float({ resolve: ({ errors, count }) => errors / count }),
      errorRateInterval: t.field({
        type: Interval,
        description: 'At 95%, if they fail independently.',
        resolve: ({ errors, count }) => rateInterval(count, errors / count),
      }),
      meanDurationMs: t.exposeFloat('meanDurationMs'),
      ...Object.fromEntries(
        PERCENTILE_FIELDS.map((field, at) => [
          field,
          t.float({
            description: 'By nearest rank. Within 1% if `percentilesAreApproximate`, and otherwise exact.',
            resolve: ({ percentiles }) => percentiles?.[at] ?? Number.NaN,
          }),
        ]),
      ),
      percentilesAreApproximate: t.exposeBoolean('approximate', {
        description: 'Rollups were read, so the percentiles are within 1%. Every other figure is always exact.',
      }),
      modelCalls: t.exposeInt('modelCalls', { description: 'Each counts once, however many nested spans report it.' }),
      inputTokens: t.exposeFloat('inputTokens', { nullable: true }),
      outputTokens: t.exposeFloat('outputTokens', { nullable: true }),
      totalTokens: t.float({
        nullable: true,
        resolve: ({ inputTokens, outputTokens }) =>
          (inputTokens ?? outputTokens) === null ? null : (inputTokens ?? 0) + (outputTokens ?? 0),
      }),
      costUsd: t.exposeFloat('costUsd', { nullable: true, description: 'Null when no call has a known price.' }),
      costIsPartial: t.boolean({
        description: 'Some calls have no known price, so the true cost is higher.',
        resolve: ({ unpricedCalls }) => unpricedCalls > 0,
      }),
      unpricedCalls: t.exposeInt('unpricedCalls', { description: 'The model calls that `costUsd` leaves out.' }),
      score: t.field({
        type: ScoreFigures,
        nullable: true,
        description: 'From the current scores of this name. Null if none has a value or a verdict.',
        args: { name: t.arg.string({ required: true }) },
        resolve: (group, args) => scoresOf(group).find((score) => score.name === args.name),
      }),
      scores: t.field({
        type: [ScoreFigures],
        description: 'Every score that has a value or a verdict, by name.',
        resolve: (group) => scoresOf(group).sort((a, b) => (a.name < b.name ? -1 : 1)),
      }),
    }),
  });
