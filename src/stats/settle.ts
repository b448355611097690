// Whether the first items of a shuffled run settle what a rule of the gate would say of all of them.
import { isShownAbove, isShownBelow, type Prefix, spreadBounds } from './confidence-sequence.ts';
import { Z_95 } from './interval.ts';
import { MIN_UNITS } from './power.ts';

/** Undefined while the items so far leave it open. */
export type Settled = 'PASSED' | 'FAILED' | undefined;

/** The chance that the full run would have given the other verdict. */
export const RISK = 0.01;

/** The chances that one rule is wrongly settled, each way. */
export interface Risks {
  fail: number;
  pass: number;
}

/**
 * A full run either passes or fails, so only one kind of mistake is possible, and each kind may have the whole risk.
 * Any rule can fail a run wrongly, so they share it. A wrong pass needs the very rule that fails to pass, so they do not.
 */
export const risksAmong = (rules: number): Risks => ({ fail: RISK / Math.max(rules, 1), pass: RISK });

/** The gate forgives this much floating-point error. */
const TOLERANCE = 1e-9;
/** The part of a risk that goes to bounding the full run's noise. */
const FOR_NOISE = 0.2;
/** The ends of the gate's interval come from 10,000 resamples, so they may lie this far beyond 1.96 standard errors. */
const Z_RESAMPLED = Z_95 + 0.1;
const SIGNIFICANCE_LEVEL = 0.05;

const unitsSeen = ({ draws }: Prefix): number => draws.filter(({ size = 1, weight = size }) => weight > 0).length;

export function settleMinimum(scores: Prefix, min: number, risks: Risks): Settled {
  if (unitsSeen(scores) === 0) return undefined;
  if (isShownBelow(scores, min - TOLERANCE, risks.fail)) return 'FAILED';
  return isShownAbove(scores, min * (1 - TOLERANCE) - Number(min === 0), risks.pass) ? 'PASSED' : undefined;
}

export interface RegressionRule {
  maxDelta?: number;
  margin?: number;
  /** How many metrics Holm's adjustment is for, if the policy asks for it. */
  holmFamily?: number;
  /** The size of the largest unit, seen or not. */
  largestSize?: number;
}

export interface SettledRegression {
  meanScore: Settled;
  /** Always undefined without a margin. */
  nonInferiority: Settled;
}

/**
 * A change fails when it is a clear drop, below the floor or beyond the margin. These tests differ only in their bound,
 * so one is wrong only if the one with the highest bound is, and together they need one share of the risk.
 */
function failures(changes: Prefix, rule: RegressionRule, risk: number): Record<keyof SettledRegression, boolean> {
  const { maxDelta = -Infinity, margin, holmFamily, largestSize } = rule;
  const isBelow = (bound: number): boolean => isShownBelow(changes, bound - TOLERANCE, (1 - FOR_NOISE) * risk);
  // Bounding the noise is the slow part.
  if (!isBelow(Math.max(0, maxDelta))) return { meanScore: false, nonInferiority: false };
  const { standardError, units } = spreadBounds(changes, FOR_NOISE * risk, largestSize);
  // By Hoeffding's inequality, the sign-flip test is significant after Holm's adjustment from this many standard errors.
  const z = holmFamily ? Math.sqrt(2 * Math.log((2 * holmFamily) / SIGNIFICANCE_LEVEL)) : Z_RESAMPLED;
  // One more unit allows for a bootstrap that is skewed, or moves in steps.
  const clearDrop = -z * standardError - 1 / units;
  return {
    meanScore: isBelow(Math.max(clearDrop, maxDelta)),
    // The gate's interval is centred as if there were two more units.
    nonInferiority: margin !== undefined && units > 0 && isBelow(-margin * (1 + 2 / units)),
  };
}

function isWithinMargin(changes: Prefix, margin: number, { largestSize }: RegressionRule, risk: number): boolean {
  const isAbove = (bound: number): boolean => isShownAbove(changes, bound, (1 - FOR_NOISE) * risk);
  if (!isAbove(-margin)) return false;
  const { standardError, units } = spreadBounds(changes, FOR_NOISE * risk, largestSize);
  // The two differences that `guardedInterval` adds widen it by no more than this.
  return isAbove(-margin + Z_95 * Math.hypot(standardError, 2 / units));
}

/** `changes` holds candidate − baseline. A change near 0 may end either way, so only a gain settles `meanScore` as passed. */
export function settleRegression(changes: Prefix, rule: RegressionRule, risks: Risks): SettledRegression {
  const { maxDelta = 0, margin, holmFamily } = rule;
  // With fewer units the gate has no verdict, or under Holm's adjustment none that could be a failure.
  const needed = Math.max(MIN_UNITS, holmFamily ? 1 + Math.log2(holmFamily / SIGNIFICANCE_LEVEL) : 0);
  if (unitsSeen(changes) < needed) return { meanScore: undefined, nonInferiority: undefined };
  const failed = failures(changes, rule, risks.fail);
  const settled = (fails: boolean, passes: () => boolean): Settled =>
    fails ? 'FAILED' : passes() ? 'PASSED' : undefined;
  return {
    meanScore: settled(failed.meanScore, () => isShownAbove(changes, Math.max(0, maxDelta), risks.pass)),
    nonInferiority: settled(
      failed.nonInferiority,
      () => margin !== undefined && isWithinMargin(changes, margin, rule, risks.pass),
    ),
  };
}
