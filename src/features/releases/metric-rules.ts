// Reads a policy's block for one metric.
import { badInput } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkShape, type Path } from '../../base/shape.ts';
import { didYouMean } from '../../base/suggest.ts';
import type { MeasureId } from '../comparisons/measures.ts';
import { passRateNamed } from '../scoring/measures.ts';
import { BLOCK_KEYS, type MeasureBounds, MetricBlock, PassRateBounds } from './policy-schema.ts';

export interface MeasureRule extends MeasureId {
  bounds: MeasureBounds;
  /** Where it stands in the policy. Its checks are named after that. */
  path: string[];
}

export type Bound = Exclude<keyof MeasureBounds, 'better_when' | 'min_coverage'>;

export const boundsOf = ({ bounds: { better_when, min_coverage, ...bounds } }: MeasureRule): Bound[] =>
  Object.keys(bounds) as Bound[];

export const needsBaseline = (bound: string): boolean => bound.startsWith('max_') || bound === 'no_regression';

/** The docs name rules as `accuracy.min`, so people type that as a key. Gives the block that was meant. */
function nestedForm(key: string, value: Json): string | undefined {
  const [block = '', ...rest] = key.split('.');
  const last = rest.at(-1);
  if (last === undefined) return undefined;
  const shown = JSON.stringify(value).slice(0, 60);
  const nested = `${block}: ${rest.reduceRight((inner, name) => `{${name}: ${inner}}`, shown)}`;
  if (passRateNamed(rest[0] ?? '') || (rest[0] === 'measures' && rest.length > 1)) return nested;
  if (isObject(value)) return undefined;
  if (block === 'experiment_metrics' && rest.length > 1)
    return `${block}: {${rest.slice(0, -1).join('.')}: {${last}: ${shown}}}`;
  if (BLOCK_KEYS.includes(block)) return nested;
  return last.startsWith('min') ? `${key.slice(0, -last.length - 1)}: {min: ${shown}}` : undefined;
}

/** What to write instead, when a name that is no metric's may be meant as a pass rate or a measure. */
export function adviceOnName(name: string): string | undefined {
  if (passRateNamed(name)) return `It goes in a metric's block, as in "correctness: {${name}: {min: 0.2}}".`;
  const nested = nestedForm(name, { min: 0.2 });
  return nested && `Write it as a block: "${nested}".`;
}

/** What to write instead, when a block looks like a measure's or a pass rate's in the wrong place. */
function misplacedRule(metric: string, rule: JsonObject): string | undefined {
  const keys = Object.keys(rule);
  if (keys.some((key) => /^pass/i.test(key) && !passRateNamed(key)))
    return 'A pass rate is written with its number of trials, as in "pass^4: {min: 0.2}" or "pass@2: {min: 0.9}".';
  if (passRateNamed(metric)) return adviceOnName(metric);
  const isMeasures = metric === 'measures' && !keys.some((key) => key in MetricBlock.shape || passRateNamed(key));
  if (isMeasures || keys.some((key) => /^(max|p95)/.test(key)))
    return 'A score has only a min. A measure is bounded in its metric\'s block, as in "step_limit: {measures: {steps: {max: 6}}}".';
  return undefined;
}

export function readMetricBlock(
  metric: string,
  rule: Json,
  placeOf: (path: Path) => string,
): { min?: number; measures: MeasureRule[] } {
  const refuse = (problem: string): Error => badInput(`${placeOf([metric])}: ${metric} ${problem}`);
  // A metric may have any name, such as "pass@1", so a plain minimum is never taken for a misplaced rule.
  if (isObject(rule) && Object.keys(rule).join() === 'min')
    return { min: checkShape(MetricBlock, rule, placeOf, [metric]).min, measures: [] };
  const nested = nestedForm(metric, rule);
  if (nested) throw refuse(`is not a known key. Write it as a block: "${nested}".`);
  const entries = isObject(rule) ? Object.entries(rule) : [];
  const hasRule = entries.some(([key]) => Object.hasOwn(MetricBlock.shape, key) || passRateNamed(key));
  const meant = hasRule ? '' : didYouMean(metric, BLOCK_KEYS);
  if (meant) throw refuse(`is not a known key.${meant}`);
  if (!isObject(rule) || entries.length === 0) throw refuse(`must be a block, as in "${metric}: {min: 0.8}".`);
  const misplaced = misplacedRule(metric, rule);
  if (misplaced) throw refuse(`cannot be read. ${misplaced}`);

  const fixedKeys = Object.fromEntries(entries.filter(([key]) => !passRateNamed(key)));
  const { min, measures = {} } = checkShape(MetricBlock, fixedKeys, placeOf, [metric]);
  const passRates = entries.flatMap(([name, given]) => {
    const passRate = passRateNamed(name);
    const path = [metric, name];
    return passRate ? [{ metric, name, passRate, path, bounds: checkShape(PassRateBounds, given, placeOf, path) }] : [];
  });
  const reported = Object.entries(measures).map(([name, bounds]) => ({
    metric,
    name,
    path: [metric, 'measures', name],
    bounds,
  }));
  return { min, measures: [...passRates, ...reported] };
}
