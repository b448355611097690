import { counted, quoted } from '../../../base/words.ts';
import type { Db, Experiment } from '../../../db/client.ts';
import { type Amount, type AmountSummary, loadAmounts, summariseAmount } from '../../comparisons/amounts.ts';
import type { Comparison } from '../../comparisons/compare.ts';
import { atLeast, type Check, maximumCheck, maxPercentCheck, percent, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import { unlessFailuresHideSlowness } from './failed-outputs.ts';

interface Measure {
  amount: Amount;
  noun: string;
  subject: string;
  unit: string;
  absoluteCheck: string;
  relativeCheck: string;
}

const LATENCY: Measure = {
  amount: 'latency_ms',
  noun: 'a latency',
  subject: 'The 95th percentile of latency',
  unit: ' ms',
  absoluteCheck: 'latency.p95',
  relativeCheck: 'latency.p95.max_increase_pct',
};

const COST: Measure = {
  amount: 'cost_usd',
  noun: 'a cost',
  subject: 'The mean cost of a request',
  unit: ' USD',
  absoluteCheck: 'cost.max_per_request_usd',
  relativeCheck: 'cost.mean_per_request_usd.max_increase_pct',
};

/** Why one side's figure cannot be used. It is FAILED when that is the application's own doing. */
type Problem = Pick<Check, 'status' | 'reason'>;

function problemOf(
  experiment: Experiment,
  { amount, noun }: Measure,
  summary: AmountSummary,
  minCoverage: number,
): Problem | undefined {
  const { expected, recorded, reported, unreportedFailures, overSucceeded } = summary;
  const name = quoted(experiment.name);
  const unknown = (reason: string): Problem => ({ status: 'UNAVAILABLE', reason });
  // The calls that never came back are the slow ones, so the others' latency proves nothing.
  const lost = expected - recorded + unreportedFailures;
  if (amount === 'latency_ms' && lost > 0)
    return { status: 'FAILED', reason: `${name} has ${counted(lost, 'failed or missing output')} with no latency.` };
  if (reported === 0) return unknown(`No output of ${name} has ${noun}.`);
  if (overSucceeded === null) return unknown(`Every output of ${name} that has ${noun} failed.`);
  // The outputs that do not report the figure may be the slow or expensive ones.
  if (atLeast(reported / expected, minCoverage)) return undefined;
  return unknown(
    `Only ${percent(reported / expected)} of the outputs of ${name} have ${noun}; min_coverage asks for ${percent(minCoverage)}.`,
  );
}

const WITHOUT_FAILURES = ', without the failed outputs,';

/** Failing is often quick and free, so the bound must hold both with the failed outputs and without them. */
function absoluteCheck(measure: Measure, summary: AmountSummary, limit: number): Check {
  const { expected, reported, overAll, overSucceeded } = summary;
  const figure = Math.max(overAll ?? 0, overSucceeded ?? 0);
  const partly = reported < expected ? ` over the ${reported} of ${expected} outputs that report it` : '';
  const subject = `${measure.subject}${partly}${figure === overAll ? '' : WITHOUT_FAILURES}`;
  return maximumCheck(measure.absoluteCheck, figure, limit, (shown) => `${subject} is ${shown}`, measure.unit);
}

/** The rise over the shared items that report the amount on both sides. Undefined when there are none. */
async function riseCheck(
  db: Db,
  comparison: Comparison,
  measure: Measure,
  limit: number,
  { failedToo }: { failedToo: boolean },
): Promise<Check | undefined> {
  const { baseline, candidate } = comparison;
  const items = await loadAmounts(db, comparison, measure.amount, { failedToo });
  const positions = items.flatMap(([position, , after]) => (after === null ? [] : [position]));
  const figureOf = async (side: Experiment): Promise<number | null> =>
    (await summariseAmount(db, side, measure.amount, positions))[failedToo ? 'overAll' : 'overSucceeded'];
  const before = await figureOf(baseline);
  const after = await figureOf(candidate);
  if (before === null || after === null) return undefined;
  const partly = positions.length < Math.max(baseline.itemCount, candidate.itemCount);
  const scope = partly ? ` over ${counted(positions.length, 'shared item')}` : '';
  const subject = `${measure.subject}${scope}${failedToo ? '' : WITHOUT_FAILURES}`;
  return maxPercentCheck(measure.relativeCheck, subject, after - before, before, limit);
}

async function relativeCheck(evidence: Required<Evidence>, measure: Measure, limit: number): Promise<Check> {
  const { db, policy, comparison } = evidence;
  const { baseline, candidate, overlap } = comparison;
  const unknown = (reason: string): Check => unavailable(measure.relativeCheck, limit, reason);
  if (overlap.shared.size === 0) return unknown(`${measure.subject} is not comparable: the two sides share no item.`);
  const before = await summariseAmount(db, baseline, measure.amount, [...overlap.shared]);
  const problem = problemOf(baseline, measure, before, policy.min_coverage);
  // A baseline in which every output failed can still be compared with, and its successor must be able to pass.
  const allFailed = before.reported === before.expected && before.overSucceeded === null;
  if (problem && !allFailed) return unknown(problem.reason);

  const items = await loadAmounts(db, comparison, measure.amount, { failedToo: true });
  const silent = items.filter(([, , after]) => after === null).length;
  const notReported = unknown(
    `${measure.subject} is not comparable: the candidate does not report it for ${counted(silent, 'item')} where the baseline does.`,
  );
  if (silent > 0 && !atLeast(1 - silent / items.length, policy.min_coverage)) return notReported;
  const overAll = await riseCheck(db, comparison, measure, limit, { failedToo: true });
  if (overAll?.status !== 'PASSED' || candidate.failedOutputCount === 0) return overAll ?? notReported;
  const overSucceeded = await riseCheck(db, comparison, measure, limit, { failedToo: false });
  if (overSucceeded?.status === 'FAILED') return overSucceeded;
  if (measure !== LATENCY || before.overAll === null) return overAll;
  return unlessFailuresHideSlowness(evidence, overAll, before.overAll * (1 + limit / 100), [...overlap.shared]);
}

async function measureChecks(
  evidence: Evidence,
  measure: Measure,
  { max, maxIncreasePct }: { max?: number; maxIncreasePct?: number },
): Promise<Check[]> {
  const { db, policy, candidate, comparison } = evidence;
  if (max === undefined && maxIncreasePct === undefined) return [];
  const summary = await summariseAmount(db, candidate, measure.amount);
  const problem = problemOf(candidate, measure, summary, policy.min_coverage);
  const blocked = (name: string, threshold: number): Check | undefined =>
    problem && { name, actual: null, threshold, ...problem };
  const checks: Check[] = [];
  if (max !== undefined) {
    const check = blocked(measure.absoluteCheck, max) ?? absoluteCheck(measure, summary, max);
    checks.push(measure === LATENCY ? await unlessFailuresHideSlowness(evidence, check, max) : check);
  }
  if (maxIncreasePct !== undefined && comparison) {
    checks.push(
      blocked(measure.relativeCheck, maxIncreasePct) ??
        (await relativeCheck({ ...evidence, comparison }, measure, maxIncreasePct)),
    );
  }
  return checks;
}

/** These read the outputs, and need no evaluator. */
export async function usageFindings(evidence: Evidence): Promise<Check[]> {
  const { latency, cost } = evidence.policy;
  return [
    ...(await measureChecks(evidence, LATENCY, {
      max: latency?.p95_max_ms,
      maxIncreasePct: latency?.max_increase_pct,
    })),
    ...(await measureChecks(evidence, COST, {
      max: cost?.max_per_request_usd,
      maxIncreasePct: cost?.max_increase_pct,
    })),
  ];
}
