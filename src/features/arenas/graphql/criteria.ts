import { builder } from '../../../graphql/builder.ts';
import { NamedValue, NamedValueInput } from '../../../graphql/values.ts';
import type { Constraints, Criteria } from '../criteria.ts';

const Normalization = builder.enumType('Normalization', {
  description: 'How a metric is put on a scale from 0 to 1.',
  values: {
    RAW: { description: 'The value is used as it is.' },
    MINMAX: { description: 'From the worst eligible model to the best.' },
    TARGET: { description: 'Its share of the target or, where lower is better, what is left of it.' },
  },
});

const MetricScaleInput = builder.inputType('MetricScaleInput', {
  description:
    'How one metric counts. Shares are RAW unless given, a metric with a target is TARGET, and any other MINMAX.',
  fields: (t) => ({
    name: t.string({ required: true }),
    lowerIsBetter: t.boolean({ description: 'True for cost, latency and tokens unless given.' }),
    normalize: t.field({ type: Normalization }),
    target: t.float(),
    measure: t.string({ description: 'Another metric to read for this weight, as `latency_p95` for `latency`.' }),
  }),
});

const DESCRIPTION = 'What disqualifies a model. Equality passes, and a figure that is not known does not.';

export const ArenaConstraintsInput = builder.inputType('ArenaConstraintsInput', {
  description: DESCRIPTION,
  fields: (t) => ({
    minAccuracy: t.float(),
    maxErrorRate: t.float(),
    maxCostPer1kCallsUsd: t.float(),
    maxLatencyP95Ms: t.float(),
    requiredFeatures: t.stringList(),
    requiredPrivacy: t.stringList(),
    minContextTokens: t.int(),
    allowUnknownCard: t.boolean({ description: 'True unless given.' }),
  }),
});

export const WEIGHTS =
  'By metric: `accuracy`, `pass_rate`, `reliability`, `cost`, `latency`, `latency_p95`, `tokens`, or one that scorers report.';

export const ArenaCriteriaInput = builder.inputType('ArenaCriteriaInput', {
  description: 'What to rank by. Accuracy alone unless given.',
  fields: (t) => ({
    weights: t.field({ type: [NamedValueInput], description: WEIGHTS }),
    scales: t.field({ type: [MetricScaleInput] }),
    constraints: t.field({ type: ArenaConstraintsInput }),
    tieBreaker: t.string({ description: 'The metric that decides a tie. Accuracy unless given.' }),
    confidence: t.float({ description: 'The confidence level of the rank ranges. 0.95 unless given.' }),
  }),
});

const ArenaConstraints = builder.objectRef<Constraints>('ArenaConstraints').implement({
  description: DESCRIPTION,
  fields: (t) => ({
    minAccuracy: t.exposeFloat('minAccuracy', { nullable: true }),
    maxErrorRate: t.exposeFloat('maxErrorRate', { nullable: true }),
    maxCostPer1kCallsUsd: t.exposeFloat('maxCostPer1kCallsUsd', { nullable: true }),
    maxLatencyP95Ms: t.exposeFloat('maxLatencyP95Ms', { nullable: true }),
    requiredFeatures: t.exposeStringList('requiredFeatures', { nullable: true }),
    requiredPrivacy: t.exposeStringList('requiredPrivacy', { nullable: true }),
    minContextTokens: t.exposeInt('minContextTokens', { nullable: true }),
    allowUnknownCard: t.exposeBoolean('allowUnknownCard', { nullable: true }),
  }),
});

export const ArenaCriteria = builder.objectRef<Criteria>('ArenaCriteria').implement({
  description: 'The criteria of a ranking.',
  fields: (t) => ({
    weights: t.expose('weights', { type: [NamedValue], description: 'They add up to 1.' }),
    scales: t.expose('scales', { type: 'JSON', description: 'A list, each as a `MetricScaleInput`.' }),
    constraints: t.expose('constraints', { type: ArenaConstraints }),
    tieBreaker: t.exposeString('tieBreaker'),
    confidence: t.exposeFloat('confidence'),
  }),
});
