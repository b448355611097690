import { counted, quoted } from '../../../base/words.ts';
import type { Experiment } from '../../../db/client.ts';
import { onlyRow } from '../../../db/sql.ts';
import { type Amount, loadAmounts } from '../../comparisons/amounts.ts';
import { type Usage, usageOf } from '../../experiments/usage.ts';
import { atLeast, type Check, capped, cappedPercent, percent, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';

/** One side's figure, or why it has none. `fails` marks a lack that is the application's own doing. */
type Reading = { value: number; over: string } | { problem: string; fails?: boolean };

interface Measure {
  amount: Amount;
  subject: string;
  unit: string;
  names: [absolute: string, relative: string];
  read(experiment: Experiment, usage: Usage, minCoverage: number): Reading;
}

const outputsOf = ({ itemCount, trials }: Experiment): number => itemCount * trials;
const over = (known: number, experiment: Experiment): string =>
  known < outputsOf(experiment) ? ` over the ${known} of ${outputsOf(experiment)} outputs that report it` : '';

/** A figure counts only if enough outputs report it: the silent ones may be the slow or dear ones. */
function covered(
  experiment: Experiment,
  what: string,
  value: number | null,
  known: number,
  minCoverage: number,
): Reading {
  const coverage = known / outputsOf(experiment);
  if (value === null) return { problem: `No output of ${quoted(experiment.name)} has ${what}.` };
  if (atLeast(coverage, minCoverage)) return { value, over: over(known, experiment) };
  return {
    problem: `Only ${percent(coverage)} of the outputs of ${quoted(experiment.name)} have ${what}; min_coverage asks for ${percent(minCoverage)}.`,
  };
}

const LATENCY: Measure = {
  amount: 'latency_ms',
  subject: 'The 95th percentile of latency',
  unit: ' ms',
  names: ['latency.p95', 'latency.p95.max_increase_pct'],
  read(experiment, { p95LatencyMs, timedOutputs, untimedFailures }, minCoverage) {
    // The calls that never came back are the slow ones, so the others' latency proves nothing.
    const lost = outputsOf(experiment) - experiment.outputCount + untimedFailures;
    if (lost > 0)
      return {
        problem: `${quoted(experiment.name)} has ${counted(lost, 'failed or missing output')} with no latency.`,
        fails: true,
      };
    return covered(experiment, 'a latency', p95LatencyMs, timedOutputs, minCoverage);
  },
};

const COST: Measure = {
  amount: 'cost_usd',
  subject: 'The mean cost of a request',
  unit: ' USD',
  names: ['cost.max_per_request_usd', 'cost.mean_per_request_usd.max_increase_pct'],
  read: (experiment, { meanCostUsd, pricedOutputs }, minCoverage) =>
    covered(experiment, 'a cost', meanCostUsd, pricedOutputs, minCoverage),
};

const lacking = (name: string, limit: number, { problem, fails }: { problem: string; fails?: boolean }): Check => ({
  ...unavailable(name, limit, problem),
  ...(fails && { status: 'FAILED' }),
});

async function relativeCheck(
  { db, policy, comparison }: Required<Evidence>,
  measure: Measure,
  after: Reading,
  limit: number,
): Promise<Check> {
  const [, name] = measure.names;
  if ('problem' in after) return lacking(name, limit, after);
  const { baseline } = comparison;
  const before = measure.read(baseline, await onlyRow<Usage>(db, usageOf(baseline.id)), policy.min_coverage);
  if ('problem' in before) return unavailable(name, limit, before.problem);
  const items = await loadAmounts(db, comparison, measure.amount, { failedToo: true });
  const silent = items.filter(([, , candidate]) => candidate === null).length;
  if (silent > 0 && !atLeast(1 - silent / items.length, policy.min_coverage)) {
    return unavailable(
      name,
      limit,
      `${measure.subject} is not comparable: the candidate does not report it for ${counted(silent, 'item')} where the baseline does.`,
    );
  }
  return cappedPercent(name, measure.subject, after.value - before.value, before.value, limit);
}

/** These read the outputs, and need no evaluator. */
export async function usageFindings(evidence: Evidence): Promise<Check[]> {
  const { db, policy, candidate, comparison } = evidence;
  if (!policy.latency && !policy.cost) return [];
  const usage = await onlyRow<Usage>(db, usageOf(candidate.id));
  const checks: Check[] = [];
  for (const [measure, absolute, relative] of [
    [LATENCY, policy.latency?.p95_max_ms, policy.latency?.max_increase_pct],
    [COST, policy.cost?.max_per_request_usd, policy.cost?.max_increase_pct],
  ] as const) {
    const [name] = measure.names;
    const reading = measure.read(candidate, usage, policy.min_coverage);
    if (absolute !== undefined) {
      checks.push(
        'problem' in reading
          ? lacking(name, absolute, reading)
          : capped(
              name,
              reading.value,
              absolute,
              (figure) => `${measure.subject}${reading.over} is ${figure}`,
              measure.unit,
            ),
      );
    }
    if (relative !== undefined && comparison)
      checks.push(await relativeCheck({ ...evidence, comparison }, measure, reading, relative));
  }
  return checks;
}
