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
  /** A few items that count against it, by position in the dataset. */
  positions?: number[];
}

export const ITEMS_SHOWN = 20;
export const SIGNIFICANCE_LEVEL = 0.05;

/** Something that a rule did not gate. */
interface Note {
  note: string;
  /** It stands for a check that the policy allows to be left out. */
  waived?: boolean;
  /** What the headline of a pass must say of it, as "label: subject". */
  caveat?: { label: string; subject: string };
}

export type ChecksAndNotes = (Check | Note)[];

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

/** Formats a score with enough digits to tell it from its bound, so that no reason reads "0.800 is below 0.8". */
export function formatScoreNear(actual: number, bound: number): string {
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

/** Time, money, tokens and steps scored against a cap. Their noise is not the application's quality. */
export const isUsageMetric = ({ kind }: EvaluationRun): boolean =>
  ['latency', 'cost', 'token_usage', 'step_limit'].includes(kind);

/** The same for a figure on any scale. */
const formatFigureNear = (value: number, bound: number): string => {
  const digits = [4, 6, 8, 10].find((count) => Number(value.toPrecision(count)) !== bound);
  return String(Number(value.toPrecision(atMost(value, bound) && atLeast(value, bound) ? 10 : (digits ?? 10))));
};

/** A check of a figure against an upper bound. `says` gives the start of the reason. */
export function maximumCheck(
  name: string,
  actual: number,
  limit: number,
  says: (figure: string) => string,
  unit = '',
): Check {
  const passed = atMost(actual, limit);
  const reason = `${says(`${formatFigureNear(actual, limit)}${unit}`)}, ${passed ? 'within' : 'above'} the limit of ${limit}${unit}.`;
  return { name, status: passed ? 'PASSED' : 'FAILED', actual, threshold: limit, reason };
}

/** The same against a lower bound. */
export function floorCheck(name: string, actual: number, min: number, says: (figure: string) => string): Check {
  const passed = atLeast(actual, min);
  const reason = `${says(formatFigureNear(actual, min))}, ${passed ? 'which meets' : 'below'} the minimum of ${min}.`;
  return { name, status: passed ? 'PASSED' : 'FAILED', actual, threshold: min, reason };
}

/** A check of how far a figure moved in the guarded direction, in percent of where it began. */
export function maxPercentCheck(
  name: string,
  subject: string,
  moved: number,
  from: number,
  limit: number,
  verb = 'rose',
): Check {
  if (from === 0 && moved > 0)
    return { ...unavailable(name, limit, `${subject} ${verb} from 0, which no percentage allows.`), status: 'FAILED' };
  const movedPct = from === 0 ? 0 : (100 * moved) / Math.abs(from);
  return maximumCheck(name, movedPct, limit, (figure) => `${subject} ${verb} by ${figure}`, '%');
}

/** A check of `max_increase`, `max_decrease` or either with `_pct`. Its `actual` is the movement in the guarded direction. */
export function movementCheck(
  name: string,
  subject: string,
  bound: string,
  limit: number,
  { before, after }: { before: number; after: number },
): Check {
  const guardsRise = bound.startsWith('max_increase');
  const moved = guardsRise ? after - before : before - after;
  const verb = guardsRise ? 'rose' : 'fell';
  if (bound.endsWith('_pct')) return maxPercentCheck(name, subject, moved, before, limit, verb);
  return maximumCheck(name, moved, limit, (figure) => `${subject} ${verb} by ${figure}`);
}
