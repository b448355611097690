// The checks that can be made of one metric's pairs.
import { counted, fixed, signed } from '../../../base/words.ts';
import { intervalCanExcludeZero, smallestPValue } from '../../../stats/attainable.ts';
import type { PairedComparison } from '../../../stats/pool.ts';
import { itemsNeeded, minDetectableDelta } from '../../../stats/power.ts';
import type { Finding, Pair } from '../../comparisons/pairs.ts';
import type { ItemScore } from '../../scoring/item-scores.ts';
import {
  atLeast,
  type Check,
  formatScoreNear,
  ITEMS_SHOWN,
  maximumCheck,
  SIGNIFICANCE_LEVEL,
  unavailable,
} from '../checks.ts';
import type { Policy } from '../policy.ts';

export type Rule = NonNullable<Policy['regression']>;

/** Whether the interval would be below 0 if every item fell to 0. */
export const couldShowDrop = ({ statistics, unitsAboveZero = 0 }: Finding): boolean =>
  statistics !== undefined && intervalCanExcludeZero(unitsAboveZero, statistics.units);

/** Why Holm's adjustment would excuse even a fall of `units` pairs or clusters, if it would. */
export function whyHolmCannotFail({ statistics, familySize = 1 }: Finding, units: number): string | undefined {
  const best = Math.min(1, familySize * smallestPValue(units, statistics?.pValueExact ?? true));
  if (best <= SIGNIFICANCE_LEVEL) return undefined;
  return `with ${counted(units, 'item or cluster', 'items or clusters')} that could fall and ${counted(familySize, 'test')}, no outcome has a Holm-adjusted p under ${fixed(best)}. Add items, gate fewer metrics or groups, or remove "adjust: holm"`;
}

export function meanCheck(
  name: string,
  subject: string,
  finding: Finding,
  statistics: PairedComparison,
  rule: Partial<Rule>,
): Check {
  const { delta, interval } = statistics;
  const belowFloor = rule.max_delta !== undefined && !atLeast(delta, rule.max_delta);
  const adjusted = finding.adjustedPValue ?? 0;
  const excused = finding.status === 'REGRESSION' && rule.adjust === 'holm' && adjusted > SIGNIFICANCE_LEVEL;
  const verdict = excused
    ? `which may be chance among this many tests (Holm-adjusted p = ${fixed(adjusted)})`
    : finding.explanation;
  const change = `${subject} changed by ${signed(delta)} [${signed(interval.low)}, ${signed(interval.high)}]`;
  const powerless = excused && !belowFloor && whyHolmCannotFail(finding, finding.unitsAboveZero ?? statistics.units);
  if (powerless) return { ...unavailable(name, rule.max_delta, `${change}, but ${powerless}.`), actual: delta };
  const reason = `${change}, ${belowFloor ? `below the floor of ${rule.max_delta}` : verdict}.`;
  const failed = belowFloor || (finding.status === 'REGRESSION' && !excused);
  return { name, status: failed ? 'FAILED' : 'PASSED', actual: delta, threshold: rule.max_delta ?? null, reason };
}

export function powerCheck(name: string, metric: string, statistics: PairedComparison, limit: number): Check {
  const check = maximumCheck(
    name,
    minDetectableDelta(statistics) ?? 1,
    limit,
    (figure) => `The smallest change in ${metric} that these items would reveal is ${figure}`,
  );
  if (check.status === 'PASSED') return check;
  return { ...check, reason: `${check.reason} About ${counted(itemsNeeded(statistics, limit), 'item')} would do.` };
}

export function nonInferiorityCheck(
  name: string,
  metric: string,
  { guardedInterval }: PairedComparison,
  margin: number,
): Check {
  const low = guardedInterval?.low ?? -1;
  const passed = atLeast(low, -margin);
  const reason = passed
    ? `A drop in ${metric} of more than ${margin} is ruled out.`
    : `A drop in ${metric} of ${formatScoreNear(-low, margin)} is not ruled out, and the margin is ${margin}.`;
  return { name, status: passed ? 'PASSED' : 'FAILED', actual: low, threshold: -margin, reason };
}

const mostlyPasses = ({ passed, scored }: ItemScore): boolean => 2 * passed >= scored;

export function newFailuresCheck(name: string, metric: string, pairs: Pair[], limit: number): Check {
  const broken = pairs.filter(({ baseline, candidate }) => mostlyPasses(baseline) && !mostlyPasses(candidate));
  const check = maximumCheck(
    name,
    broken.length,
    limit,
    () =>
      `${counted(broken.length, 'item')} passed ${metric} in the baseline and no longer ${broken.length === 1 ? 'does' : 'do'}`,
  );
  return { ...check, positions: broken.slice(0, ITEMS_SHOWN).map(({ candidate }) => candidate.position) };
}
