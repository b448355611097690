// What an arena's owner cares about: weights, scales and hard constraints.

import { badInput, Problems } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { fixed, quoted } from '../../base/words.ts';
import type { EntryMeasures } from './measures.ts';

export type Scale = {
  name: string;
  lowerIsBetter?: boolean | null;
  normalize?: 'RAW' | 'MINMAX' | 'TARGET' | null;
  target?: number | null;
  /** The metric that is read for this weight, if it is another. */
  measure?: string | null;
};

export type Constraints = {
  minAccuracy?: number | null;
  maxErrorRate?: number | null;
  maxCostPer1kCallsUsd?: number | null;
  maxLatencyP95Ms?: number | null;
  requiredFeatures?: string[] | null;
  requiredPrivacy?: string[] | null;
  minContextTokens?: number | null;
  allowUnknownCard?: boolean | null;
};

export type Criteria = {
  weights: { name: string; value: number }[];
  scales: Scale[];
  constraints: Constraints;
  tieBreaker: string;
  confidence: number;
};

const LOWER_IS_BETTER = /^(cost|tokens|latency(_p50|_p95|_max)?)$/;
const SHARES = ['accuracy', 'pass_rate', 'reliability'];

/** Fills in the defaults, and rescales the weights to add up to 1. */
export function checkCriteria(given: { [Field in keyof Criteria]?: Criteria[Field] | null }): Criteria {
  const weights = given.weights ?? [{ name: 'accuracy', value: 1 }];
  const scales = given.scales ?? [];
  const confidence = given.confidence ?? 0.95;
  const problems = new Problems();
  for (const [at, { name, value }] of weights.entries()) {
    if (value < 0) problems.add(`weights[${at}]`, `the weight of ${quoted(name)} cannot be negative.`);
    if (weights.findIndex((other) => other.name === name) < at)
      problems.add(`weights[${at}]`, `${quoted(name)} has two weights.`);
  }
  for (const [at, { name, normalize, target }] of scales.entries()) {
    if (target == null ? normalize === 'TARGET' : target < 0)
      problems.add(`scales[${at}]`, `${quoted(name)} needs a target of 0 or more.`);
  }
  for (const share of ['minAccuracy', 'maxErrorRate'] as const) {
    const bound = given.constraints?.[share] ?? 0;
    if (bound < 0 || bound > 1) problems.add(`constraints.${share}`, `it is ${bound}, and must be from 0 to 1.`);
  }
  problems.throwIfAny();
  const total = weights.reduce((sum, { value }) => sum + value, 0);
  if (!(total > 0 && Number.isFinite(total))) throw badInput('At least one weight must be above 0.');
  if (!(confidence > 0.5 && confidence < 1))
    throw badInput(`confidence is ${confidence}. It must be between 0.5 and 1.`);
  const rescaled = weights.map(({ name, value }) => ({ name, value: value / total }));
  return {
    weights: rescaled,
    scales,
    constraints: given.constraints ?? {},
    tieBreaker: given.tieBreaker ?? 'accuracy',
    confidence,
  };
}

/** A what-if may weigh what is built in, what the arena weighed, and what any of its models measured. */
export function checkWeightNames(weights: Criteria['weights'], own: Criteria, entries: EntryMeasures[]): void {
  const known = new Set([
    ...SHARES,
    'cost',
    'latency',
    'latency_p95',
    'tokens',
    ...own.weights.map(({ name }) => name),
    ...entries.flatMap(({ values }) => Object.keys(values)),
  ]);
  const unknown = weights.find(({ name }) => !known.has(name));
  if (unknown) throw badInput(`The arena has no metric ${quoted(unknown.name)}.${didYouMean(unknown.name, known)}`);
}

export function scaleOf({ scales }: Criteria, name: string): { [Field in keyof Scale]-?: NonNullable<Scale[Field]> } {
  const { lowerIsBetter, normalize, target, measure } = scales.find((scale) => scale.name === name) ?? {};
  const usual = target != null ? 'TARGET' : SHARES.includes(name) ? 'RAW' : 'MINMAX';
  return {
    name,
    lowerIsBetter: lowerIsBetter ?? LOWER_IS_BETTER.test(name),
    normalize: normalize ?? usual,
    target: target ?? 0,
    measure: measure ?? name,
  };
}

export const figureOf = ({ values }: EntryMeasures, name: string): number | undefined =>
  Object.hasOwn(values, name) ? values[name] : undefined;

const SYNONYMS = new Map(
  Object.entries({
    tools: 'function_calling',
    tool_use: 'function_calling',
    json_mode: 'structured_outputs',
    no_training: 'training_opt_out',
    zdr: 'zero_data_retention',
    self_hosted: 'on_prem',
  }),
);
const plain = (name: string): string => SYNONYMS.get(name.toLowerCase()) ?? name.toLowerCase();
const lacking = (wanted: string[] | null | undefined, has: string[]): string[] =>
  wanted?.filter((name) => !has.map(plain).includes(plain(name))) ?? [];

function cardFindings(
  { card }: EntryMeasures,
  { requiredFeatures, requiredPrivacy, minContextTokens, allowUnknownCard }: Constraints,
) {
  if (!card) {
    const unchecked = Boolean(requiredFeatures?.length || requiredPrivacy?.length || minContextTokens);
    if (allowUnknownCard === false)
      return { violations: ['It has no model card, and unknown cards are not allowed.'], warnings: [] };
    return {
      violations: [],
      warnings: unchecked ? ['It has no model card, so its features, privacy and context size were not checked.'] : [],
    };
  }
  const { features = [], privacy = [], context_tokens: context } = card;
  const privacyTerms = Array.isArray(privacy) ? privacy : Object.keys(privacy).filter((name) => privacy[name]);
  const violations = [
    ...lacking(requiredFeatures, features).map((name) => `Its card does not list the feature ${name}.`),
    ...lacking(requiredPrivacy, privacyTerms).map((name) => `Its card does not promise ${name}.`),
    ...(minContextTokens && context && context < minContextTokens
      ? [`Its context of ${context} tokens is under ${minContextTokens}.`]
      : []),
  ];
  return { violations, warnings: minContextTokens && !context ? ['Its context size is not known.'] : [] };
}

/** Equality passes, and what could not be measured does not. */
export function findingsOn(
  entry: EntryMeasures,
  constraints: Constraints,
): { violations: string[]; warnings: string[] } {
  const { minAccuracy, maxErrorRate, maxCostPer1kCallsUsd, maxLatencyP95Ms } = constraints;
  const { lowestAccuracy, unscored, attempted, completed, values } = entry;
  type Figure = number | null | undefined;
  const bounds: [what: string, value: Figure, bound: Figure, side: 'under' | 'over', unit?: string][] = [
    [unscored > 0 ? 'accuracy, counting unscored results as 0,' : 'accuracy', lowestAccuracy, minAccuracy, 'under'],
    ['error rate', 1 - completed / attempted, maxErrorRate, 'over'],
    ['cost for 1,000 calls', values.cost, maxCostPer1kCallsUsd, 'over', ' USD'],
    ['p95 latency', values.latency_p95, maxLatencyP95Ms, 'over', ' ms'],
  ];
  const broken = bounds.flatMap(([what, value, bound, side, unit = '']) => {
    if (bound == null) return [];
    if (value == null) return `Its ${what} is not known, and must not be ${side} ${bound}${unit}.`;
    return (side === 'under' ? bound - value : value - bound) > 1e-9
      ? `Its ${what} is ${fixed(value)}${unit}, ${side} ${bound}${unit}.`
      : [];
  });
  const { violations, warnings } = cardFindings(entry, constraints);
  return {
    violations: [...(entry.droppedOut ? [`It stopped early. ${entry.stopReason}`] : []), ...broken, ...violations],
    warnings,
  };
}
