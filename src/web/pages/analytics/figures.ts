import { figure } from '../../../base/words.ts';
import { formatCostSum, formatDuration, formatScore } from '../../ui/format.ts';

/** Groups of traces and of spans are two types with the same fields, so they cannot share a fragment. */
export const GROUP_FIELDS = `keys start count errors errorRate errorRateInterval { low high } p50DurationMs p95DurationMs
  percentilesAreApproximate totalTokens costUsd costIsPartial unpricedCalls scores { name count mean interval { low high } passRate passRateInterval { low high } }`;

export const costOf = ({ costUsd, costIsPartial }: { costUsd: number | null; costIsPartial: boolean }): string =>
  formatCostSum(costUsd, costIsPartial);

export const percentileOf = (ms: number, approximate: boolean): string =>
  `${approximate ? '≈ ' : ''}${formatDuration(ms)}`;

/** A score can be on any scale. */
export const formatAnyScore = (value: number | null | undefined): string =>
  value != null && Math.abs(value) > 1 ? figure(value) : formatScore(value);
