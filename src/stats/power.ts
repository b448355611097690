import { Z_95 } from './interval.ts';

/** What a comparison of 0–1 scores observed. A `PairedComparison` fits. */
interface Observed {
  delta: number;
  variance: number;
}

/** Fewer pairs, or clusters, than this say nothing about their own spread. */
export const MIN_UNITS = 5;

const Z_80_POWER = 0.8416212335729143;
/** A gap is seen 80% of the time once its square is this many times its squared standard error. */
export const Z_SQUARED = (Z_95 + Z_80_POWER) ** 2;

/**
 * A change of size d is taken to come from a share d of the items flipping, which brings a variance of d(1 − d) of its
 * own. So the answers stay above zero when no pair differs, and the noise is what the observed change does not explain.
 */
function noise({ delta, variance }: Observed): number {
  const flipped = Math.min(Math.abs(delta), 1);
  return Math.max(0, variance - flipped * (1 - flipped));
}

/** The smallest true change that this many units would show 80% of the time; null under `MIN_UNITS`. */
export function minDetectableDelta(observed: Observed & { units: number }): number | null {
  if (observed.units < MIN_UNITS) return null;
  const size = observed.units + Z_SQUARED;
  return (Z_SQUARED + Math.sqrt(Z_SQUARED ** 2 + 4 * size * Z_SQUARED * noise(observed))) / (2 * size);
}

/** How many units would show a true change of `target`, which is above 0, 80% of the time. */
export function itemsNeeded(observed: Observed, target: number): number {
  return Math.max(MIN_UNITS, Math.ceil((Z_SQUARED * (target + noise(observed))) / target ** 2 - Z_SQUARED));
}
