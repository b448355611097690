import { counted, listed, quoted } from '../../base/words.ts';
import type { EvaluationRun, Experiment } from '../../db/client.ts';
import { coverageOf, doneOf } from '../scoring/runs.ts';

export type CheckStatus = 'PASSED' | 'FAILED' | 'UNAVAILABLE';

export interface Check {
  name: string;
  status: CheckStatus;
  actual: number | null;
  threshold: number | null;
  reason: string;
}

/** What a rule has to say: checks, and notes on what it did not gate. */
export type Findings = (Check | { note: string })[];

/** Bounds are inclusive, and a mean of 0.8 summed in floating point must still meet 0.8. */
export const atLeast = (actual: number, bound: number): boolean =>
  actual >= bound - 1e-9 * Math.max(1e-3, Math.abs(bound));
export const atMost = (actual: number, bound: number): boolean => atLeast(-actual, -bound);

export const unavailable = (name: string, threshold: number | null | undefined, reason: string): Check => ({
  name,
  status: 'UNAVAILABLE',
  actual: null,
  threshold: threshold ?? null,
  reason,
});

/** With enough digits to tell it from its bound, so that no reason reads "0.800 is below 0.8". */
export function beside(actual: number, bound: number): string {
  const digits = [3, 4, 5, 6, 8].find(
    (count) => Number(actual.toFixed(count)) !== bound && Number(actual.toFixed(count)) !== 0,
  );
  return actual.toFixed(atLeast(actual, bound) && atMost(actual, bound) ? 3 : (digits ?? 3));
}

export const percent = (share: number): string => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

/** Why too little of a run was scored to trust it, if so. */
export function whyUncovered(
  experiment: Experiment,
  run: EvaluationRun,
  minCoverage: number,
  newlySkipped = 0,
): string | undefined {
  const coverage = coverageOf(run, newlySkipped);
  if (coverage === null || atLeast(coverage, minCoverage)) return undefined;
  const lacking = run.total - doneOf(run);
  const causes = [
    run.errors > 0 ? counted(run.errors, 'evaluator error') : '',
    lacking > 0 ? `${counted(lacking, 'output')} without a result` : '',
    newlySkipped > 0 ? `${counted(newlySkipped, 'skip')} where the baseline has a score` : '',
  ].filter(Boolean);
  return `${run.name} covers ${percent(coverage)} of ${quoted(experiment.name)} because of ${listed(causes)}; min_coverage asks for ${percent(minCoverage)}.`;
}
