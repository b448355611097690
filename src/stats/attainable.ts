// The strongest result that a paired test can give, which is when every unit that can fall does and no other moves.
import { RESAMPLES } from './paired.ts';

/** The smallest two-sided p-value that `moved` units can give. An estimate from random sign flips has a floor too. */
export const smallestPValue = (moved: number, exact: boolean): number =>
  Math.max(Math.min(1, 2 ** (1 - moved)), exact ? 0 : 1 / (1 + RESAMPLES));

/** The 95% bootstrap interval excludes 0 only if under 2.5% of the resamples draw none of the units that moved. */
export const intervalCanExcludeZero = (moved: number, units: number): boolean => (1 - moved / units) ** units < 0.025;
