import { checkObject } from '../../../base/json.ts';
import { builder } from '../../../graphql/builder.ts';
import { Interval } from '../../../graphql/values.ts';
import { type PairwiseSettings, pairwiseSettingsOf } from '../../../runner/arena/matches.ts';
import { EvaluationRun } from '../../scoring/graphql/run.ts';
import type { Match, Preference as PreferenceShape } from '../preferences.ts';

export const ArenaPairwiseInput = builder.inputType('ArenaPairwiseInput', {
  description:
    'Compares every two of up to 20 models on every case, once they have answered. The figure is `win_rate`, which has all the weight unless weights are given. Cases then need no expected output.',
  fields: (t) => ({
    kind: t.string({ description: 'A pairwise evaluator. The built-in judge `pairwise` unless given.' }),
    config: t.field({ type: 'JSON', description: "The evaluator's config." }),
  }),
});

export function pairwiseOf(
  input: typeof ArenaPairwiseInput.$inferInput | null | undefined,
): PairwiseSettings | undefined {
  return input
    ? pairwiseSettingsOf({ ...input, config: checkObject(input.config, 'pairwise.config') ?? {} })
    : undefined;
}

export const ArenaMatch = builder.objectRef<Match>('ArenaMatch').implement({
  description: 'Two models of an arena, compared on every case.',
  fields: (t) => ({
    candidateKey: t.exposeString('candidateKey'),
    baselineKey: t.exposeString('baselineKey'),
    run: t.expose('run', {
      type: EvaluationRun,
      description: 'A pairwise run, in which a win is one for the candidate.',
    }),
  }),
});

const RatingInterval = builder.objectRef<PreferenceShape['ratingInterval']>('RatingInterval').implement({
  description:
    'A 95% interval of a rating. An end is null where the comparisons set no limit, as when some model won or lost them all.',
  fields: (t) => ({ low: t.exposeFloat('low', { nullable: true }), high: t.exposeFloat('high', { nullable: true }) }),
});

const OpponentRecord = builder.objectRef<PreferenceShape['opponents'][number]>('OpponentRecord').implement({
  description: 'How a model did against one other.',
  fields: (t) => ({
    key: t.exposeString('key', { description: "The other model's key." }),
    wins: t.exposeInt('wins'),
    ties: t.exposeInt('ties'),
    losses: t.exposeInt('losses'),
  }),
});

export const Preference = builder.objectRef<PreferenceShape>('Preference').implement({
  description: "A model's Bradley–Terry rating, from its comparisons with the others. A tie is half a win.",
  fields: (t) => ({
    winRate: t.exposeFloat('winRate', { description: 'The fitted chance of beating another model, chosen at random.' }),
    winRateInterval: t.expose('winRateInterval', { type: Interval, description: 'Its 95% interval, over the cases.' }),
    rating: t.exposeFloat('rating', { description: 'The mean is 1,000, and 400 more make the odds ten to one.' }),
    ratingInterval: t.expose('ratingInterval', { type: RatingInterval }),
    wins: t.exposeInt('wins'),
    ties: t.exposeInt('ties'),
    losses: t.exposeInt('losses'),
    opponents: t.expose('opponents', { type: [OpponentRecord] }),
  }),
});
