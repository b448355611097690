import { builder } from '../../../graphql/builder.ts';
import { Interval, NamedValue, namedValues } from '../../../graphql/values.ts';
import type { Drop } from '../measures.ts';
import type { Contribution, Ranking as RankingShape, Standing as StandingShape } from '../ranking.ts';
import { ArenaCriteria } from './criteria.ts';
import { Preference } from './preferences.ts';

const StandingStatus = builder.enumType('StandingStatus', {
  description: 'Whether a model has a rank.',
  values: {
    RANKED: {},
    DROPPED: { description: 'It could no longer win, so an arena with `stopEarly` did not finish it.' },
    DISQUALIFIED: { description: 'It broke a constraint, or stopped early.' },
    NO_DATA: { description: 'It was skipped, or no call of it succeeded.' },
  },
});

const RankRange = builder.objectRef<{ best: number; worst: number }>('RankRange').implement({
  description: 'The ranks that the data allow, given the uncertainty of accuracy and of the win rate.',
  fields: (t) => ({ best: t.exposeInt('best'), worst: t.exposeInt('worst') }),
});

const ArenaDrop = builder.objectRef<Drop>('ArenaDrop').implement({
  description: 'Why a model was dropped, and what that saved.',
  fields: (t) => ({
    reason: t.exposeString('reason'),
    afterCases: t.exposeInt('afterCases', {
      description: 'Its figures are over these first cases of the shuffled order.',
    }),
    savedCalls: t.exposeInt('savedCalls'),
    savedCostUsd: t.exposeFloat('savedCostUsd', {
      nullable: true,
      description: 'An estimate from its own calls, without judges. Null if any of them has no price.',
    }),
  }),
});

const MetricContribution = builder.objectRef<Contribution>('MetricContribution').implement({
  description: 'A composite is the sum of `weight` × `normalized`.',
  fields: (t) => ({
    name: t.exposeString('name'),
    weight: t.exposeFloat('weight'),
    value: t.exposeFloat('value', { nullable: true }),
    normalized: t.exposeFloat('normalized'),
  }),
});

export const Standing = builder.objectRef<StandingShape>('Standing').implement({
  description: "One model's place in a ranking. Every figure but reliability is over its completed calls.",
  fields: (t) => {
    const figure = (name: string, description?: string) =>
      t.float({ nullable: true, description, resolve: ({ values }) => values[name] });
    return {
      key: t.exposeString('key'),
      status: t.expose('status', { type: StandingStatus }),
      drop: t.expose('drop', { type: ArenaDrop, nullable: true, description: 'Null unless it is `DROPPED`.' }),
      rank: t.exposeInt('rank', { nullable: true }),
      rankRange: t.expose('rankRange', { type: RankRange, nullable: true }),
      composite: t.exposeFloat('composite', { nullable: true }),
      contributions: t.expose('contributions', { type: [MetricContribution] }),
      paretoOptimal: t.exposeBoolean('paretoOptimal', {
        description: 'No ranked model is as good on accuracy, win rate, cost and latency and better on one.',
      }),
      accuracy: figure('accuracy'),
      accuracyInterval: t.expose('accuracyInterval', {
        type: Interval,
        nullable: true,
        description:
          'The 95% interval of the accuracy. For a dropped model it is of the accuracy on all the cases, and holds despite the stopping.',
      }),
      preference: t.expose('preference', {
        type: Preference,
        nullable: true,
        description: 'Null unless a pairwise evaluator has compared it with other models.',
      }),
      unjudged: t.int({
        description: 'Its comparisons with other models that have an error or no result.',
        resolve: ({ unjudged = 0 }) => unjudged,
      }),
      reliability: figure('reliability', 'Completed calls as a share of those attempted.'),
      costPer1kCallsUsd: figure('cost', 'Null if any completed call has no price.'),
      meanLatencyMs: figure('latency'),
      p95LatencyMs: figure('latency_p95', 'The 95th percentile, interpolated linearly.'),
      metrics: t.field({
        type: [NamedValue],
        description: 'Every figure that could be measured, by the name that weights use.',
        resolve: ({ values }) => namedValues(values),
      }),
      accuracyByTag: t.expose('byTag', {
        type: [NamedValue],
        description: 'The unweighted accuracy for each of up to 200 tags.',
      }),
      attempted: t.exposeInt('attempted'),
      completed: t.exposeInt('completed'),
      passed: t.exposeInt('passed'),
      unscored: t.exposeInt('unscored', { description: 'Completed calls that the evaluator gave no score.' }),
      flakyCases: t.exposeInt('flakyCases'),
      violations: t.exposeStringList('violations'),
      warnings: t.exposeStringList('warnings'),
    };
  },
});

export const Ranking = builder.objectRef<RankingShape & { hypothetical: boolean }>('Ranking').implement({
  description: "An arena's leaderboard.",
  fields: (t) => ({
    headline: t.exposeString('headline'),
    hypothetical: t.exposeBoolean('hypothetical', {
      description: "True for a what-if, which uses other criteria than the arena's own.",
    }),
    criteria: t.expose('criteria', { type: ArenaCriteria }),
    winner: t.field({
      type: Standing,
      nullable: true,
      resolve: ({ standings }) => standings.find(({ rank, composite }) => rank === 1 && composite !== null),
    }),
    tooClose: t.exposeBoolean('tooClose', { description: 'The data do not show that the winner is first.' }),
    casesNeeded: t.exposeInt('casesNeeded', {
      nullable: true,
      description: 'About how many cases in all would confirm the winner 80% of the time, if the gap is real.',
    }),
    rankedCases: t.exposeInt('rankedCases', {
      description: 'The cases that every model finished, apart from any that were dropped.',
    }),
    standings: t.expose('standings', {
      type: [Standing],
      description: 'By rank, then the dropped, then the disqualified, then those without data.',
    }),
    notes: t.exposeStringList('notes'),
  }),
});
