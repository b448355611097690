// What the gate says when a side has stopped early.

import { canonicalJson } from '../../base/json.ts';
import { counted, listed, quoted } from '../../base/words.ts';
import type { EarlyStop, EvaluationRun } from '../../db/client.ts';
import { BY_EVAL_TYPE } from '../../evaluation/by-eval-type.ts';
import { findStopInForce, howToFinish, stoppedAfter } from '../experiments/stopped.ts';
import { type Check, type ChecksAndNotes, unavailable } from './checks.ts';
import type { Evidence } from './evidence.ts';
import { type Policy, parsePolicy } from './policy.ts';
import { gatedMetrics } from './rules/regression.ts';
import { withRunsRead } from './runs-read.ts';

const OPEN_CHECKS_NAMED = 10;

/** What was settled when an experiment stopped, and what that rests on. */
export interface SettledVerdict {
  passed: boolean;
  checks: Check[];
  /** The names of the checks that a failure left unsettled. */
  open: string[];
  notes: string[];
  /** Of both sides. */
  runIds: number[];
  /** The stamps of those that the stopped scoring did not fill itself, by id. */
  stamps: Record<number, string>;
  /** Set when rules have read all outputs. */
  outputCount?: number;
  saved: { results: number; judgeCostUsd: number | null; seconds: number | null };
}

export const verdictOf = ({ verdict }: Pick<EarlyStop, 'verdict'>): SettledVerdict | null =>
  verdict as SettledVerdict | null;

export const runsOfBothSides = ({ runs, comparison }: Evidence) => [
  ...runs,
  ...(comparison?.metrics.flatMap(({ baselineRun }) => baselineRun ?? []) ?? []),
];

/**
 * People's and programs' runs change in place, without going stale. A program only adds results, and even an empty
 * batch renews `finishedAt`. People also correct theirs, which may leave the totals as they were.
 */
export function stampOf({ source, kind, scored, skipped, errors, finishedAt }: EvaluationRun): string {
  const takesLabels = source === 'HUMAN' || kind === BY_EVAL_TYPE;
  return canonicalJson([scored, skipped, errors, takesLabels ? finishedAt?.getTime() : null]);
}

function isForPolicy(stop: Pick<EarlyStop, 'policy'>, policy: Policy): boolean {
  const rulesOf = ({ placeOf, ignored, minimums, measures, ...blocks }: Policy): string =>
    canonicalJson([blocks, [...minimums, ...measures].map(canonicalJson).sort()]);
  return rulesOf(parsePolicy(stop.policy)) === rulesOf(policy);
}

function whyOutdated(stop: EarlyStop, verdict: SettledVerdict, evidence: Evidence): string | undefined {
  const { policy, candidate, comparison } = evidence;
  if (!isForPolicy(stop, policy)) return 'for another policy';
  if (stop.baselineId !== (comparison?.baseline.id ?? null))
    return stop.baselineId === null ? 'with no baseline' : 'against another baseline';
  const runs = runsOfBothSides(withRunsRead(evidence));
  const isAsRead = (run: EvaluationRun): boolean =>
    !run.stale && verdict.runIds.includes(run.id) && (verdict.stamps[run.id] ?? stampOf(run)) === stampOf(run);
  const standing = runs.filter(isAsRead);
  // A metric that was added since cannot mend a failure, but may be one.
  const hasMore =
    verdict.passed && (standing.length < runs.length || gatedMetrics(evidence).some(({ mismatch }) => mismatch));
  const gainedOutputs = (verdict.outputCount ?? candidate.outputCount) !== candidate.outputCount;
  const changed = standing.length < verdict.runIds.length || hasMore || gainedOutputs;
  return changed ? 'and outputs or scores have changed since' : undefined;
}

function settledFindings({ checks, open, notes }: SettledVerdict): ChecksAndNotes {
  const more = open.length - OPEN_CHECKS_NAMED;
  const named = more > 0 ? [...open.slice(0, OPEN_CHECKS_NAMED), counted(more, 'other check')] : open;
  const unsettled = open.length > 0 ? [`Not decided, since a failure was settled first: ${listed(named)}.`] : [];
  return [...checks, ...[...unsettled, ...notes].map((note) => ({ note }))];
}

export interface StoppedFindings {
  findings: ChecksAndNotes;
  /** Set when the findings are the verdict that the candidate stopped for. */
  settledBy?: EarlyStop;
}

/** What takes the place of the rules' findings, which would read the items of a side as if they were all. */
export async function stoppedFindings(evidence: Evidence): Promise<StoppedFindings | undefined> {
  const { db, candidate, comparison } = evidence;
  for (const [role, side] of [
    ['baseline', comparison?.baseline],
    ['candidate', candidate],
  ] as const) {
    const stop = side && (await findStopInForce(db, side));
    if (!stop) continue;
    const verdict = role === 'candidate' && verdictOf(stop);
    const unusable = role === 'baseline' ? 'so it cannot be a baseline' : 'when its arena dropped it';
    const why = verdict ? whyOutdated(stop, verdict, evidence) : unusable;
    if (verdict && !why) return { findings: settledFindings(verdict), settledBy: stop };
    const reason = `${quoted(side.name)} ${stoppedAfter(stop, side)}, ${why}. ${howToFinish(side, stop)}`;
    return { findings: [unavailable(`${role}.finished`, null, reason)] };
  }
  return undefined;
}

/** Why a candidate that was allowed to stop early for this policy did not. */
export async function notStoppedNotes({ db, policy, candidate }: Evidence): Promise<ChecksAndNotes> {
  if (candidate.earlyStopId === null || candidate.status === 'RUNNING') return [];
  const where = { id: candidate.earlyStopId, status: { not: 'STOPPED' } } as const;
  const stop = await db.earlyStop.findUnique({ where, select: { policy: true, notes: true } });
  if (!stop || !isForPolicy(stop, policy)) return [];
  const notes = stop.notes.length > 0 ? stop.notes : ['It did not stop early, since the verdict was open to the end.'];
  return notes.map((note) => ({ note }));
}
