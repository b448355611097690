import { badInput } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { checkShape } from '../../base/shape.ts';
import { didYouMean } from '../../base/suggest.ts';
import { WIN_RATE } from '../../runner/arena/matches.ts';
import type { SchemaType } from '../../sdk/graphql.ts';
import { type ArenaConfig, scaleBlock } from './config.ts';

const BUILT_IN = ['accuracy', 'pass_rate', 'reliability', 'cost', 'latency', 'latency_p95', 'tokens'];
const METRICS_KEYS = ['weights', 'tie_breaker', 'directions', 'normalize', 'targets'];
const MODES = { raw: 'RAW', minmax: 'MINMAX', target: 'TARGET', budget: 'TARGET' } as const;

function scalesOf({ metrics, pairwise, placeOf }: ArenaConfig): SchemaType<'MetricScaleInput'>[] {
  const { weights = {}, tie_breaker, directions = {}, normalize = {}, targets = {}, ...blocks } = metrics;
  for (const [name, given] of Object.entries(blocks)) {
    if (
      isObject(given) &&
      (BUILT_IN.includes(name) || (pairwise && name === WIN_RATE) || name in weights || name === tie_breaker)
    )
      continue;
    const advice =
      didYouMean(name, [...METRICS_KEYS, ...BUILT_IN, ...Object.keys(weights)]) ||
      ' A block here is named after a metric that has a weight.';
    throw badInput(`${placeOf(['metrics', name])}: metrics.${name} is not a known key.${advice}`);
  }
  return [...new Set([blocks, directions, normalize, targets].flatMap(Object.keys))].map((name) => {
    const own = checkShape(scaleBlock, blocks[name] ?? {}, placeOf, ['metrics', name]);
    const plain = own.target ?? own.budget ?? own.budget_usd_per_1k_calls;
    const direction = own.direction ?? directions[name];
    const mode = own.normalize ?? normalize[name];
    const target = plain ?? own.target_p95_ms ?? own.target_ms ?? targets[name];
    if (mode && MODES[mode] === 'TARGET' && target === undefined)
      throw badInput(
        `${placeOf(['metrics', name in blocks ? name : 'normalize'])}: ${name} is normalised by a ${mode}, and has none.`,
      );
    const measure =
      name === 'latency' && plain === undefined && own.target_p95_ms !== undefined ? 'latency_p95' : undefined;
    return {
      name,
      lowerIsBetter: direction && (direction === 'min' || direction === 'lower'),
      normalize: mode && MODES[mode],
      target,
      measure,
    };
  });
}

export function criteriaOf(config: ArenaConfig): SchemaType<'ArenaCriteriaInput'> {
  const { metrics, constraints: limits, statistics, pairwise, placeOf } = config;
  const weights = Object.entries(metrics.weights ?? { [pairwise ? WIN_RATE : 'accuracy']: 1 }).map(([name, value]) => ({
    name,
    value,
  }));
  if (!weights.some(({ value }) => value > 0))
    throw badInput(`${placeOf(['metrics', 'weights'])}: at least one weight must be above 0.`);
  for (const { name } of weights) {
    // Any other name may be a scorer's own metric, but one this close to a built-in name is a typo.
    const advice =
      BUILT_IN.includes(name) || /_/.test(name.replace(/^(pass|latency)_/, '')) ? '' : didYouMean(name, BUILT_IN);
    if (advice && !/^latency_(p50|max)$/.test(name))
      throw badInput(`${placeOf(['metrics', 'weights', name])}: there is no metric "${name}".${advice}`);
  }
  const constraints = {
    minAccuracy: limits.min_accuracy,
    maxErrorRate: limits.max_error_rate,
    maxCostPer1kCallsUsd: limits.max_cost_per_1k_calls_usd,
    maxLatencyP95Ms: limits.max_latency_p95_ms,
    requiredFeatures: [...(limits.required_features ?? []), ...(limits.deployment.required_features ?? [])],
    requiredPrivacy: [...(limits.privacy_required ?? []), ...(limits.privacy.required ?? [])],
    minContextTokens: limits.deployment.min_context_tokens ?? limits.min_context_tokens,
    allowUnknownCard: limits.allow_unknown_card,
  };
  return {
    weights,
    scales: scalesOf(config),
    constraints,
    tieBreaker: metrics.tie_breaker,
    confidence: statistics.confidence,
  };
}
