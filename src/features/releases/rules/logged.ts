import { quoted } from '../../../base/words.ts';
import type { Db, Experiment } from '../../../db/client.ts';
import { onlyRow } from '../../../db/sql.ts';
import { type LoggedChange, loggedChanges } from '../../comparisons/differences.ts';
import { type Usage, usageOf } from '../../experiments/usage.ts';
import { atLeast, type Check, capped, cappedPercent, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import type { Policy } from '../policy.ts';
import type { LoggedBounds } from '../policy-schema.ts';

function boundCheck(
  { candidate: experiment, comparison }: Evidence,
  logged: LoggedChange,
  bound: keyof LoggedBounds,
  limit: number,
): Check[] {
  const { name: metric, baseline, candidate } = logged;
  const name = `experiment_metrics.${metric}.${bound}`;
  const neverLogged = (side: string): Check[] => [
    unavailable(name, limit, `${metric} was never logged for ${quoted(side)}.`),
  ];
  if (bound !== 'min' && bound !== 'max' && !comparison) return [];
  if (candidate === undefined) return neverLogged(experiment.name);
  if (bound === 'max') return [capped(name, candidate, limit, (figure) => `${metric} is ${figure}`)];
  if (bound === 'min') {
    const passed = atLeast(candidate, limit);
    const reason = `${metric} is ${candidate}, ${passed ? 'which meets' : 'below'} the minimum of ${limit}.`;
    return [{ name, status: passed ? 'PASSED' : 'FAILED', actual: candidate, threshold: limit, reason }];
  }
  if (baseline === undefined) return neverLogged(comparison?.baseline.name ?? '');
  const [moved, verb] = bound.startsWith('max_increase')
    ? [candidate - baseline, 'rose']
    : [baseline - candidate, 'fell'];
  if (bound.endsWith('_pct')) return [cappedPercent(name, metric, moved, baseline, limit, verb)];
  return [capped(name, moved, limit, (figure) => `${metric} ${verb} by ${figure}`)];
}

/** OpenGrade's SDK logs these by itself, so its policies expect them. */
const DERIVED = /^opengrade\.(error_rate|latency_p50_ms|latency_p95_ms)$/;

async function derive(
  db: Db,
  { id, itemCount, trials, outputCount, failedOutputCount }: Experiment,
  name: string,
): Promise<number | undefined> {
  const outputs = itemCount * trials;
  if (name.endsWith('error_rate')) return (outputs - outputCount + failedOutputCount) / outputs;
  const { timedOutputs, p50LatencyMs, p95LatencyMs } = await onlyRow<Usage>(db, usageOf(id));
  return timedOutputs < outputs ? undefined : ((name.includes('p50') ? p50LatencyMs : p95LatencyMs) ?? undefined);
}

/** The values on both sides of the logged metrics that the policy names. */
export async function loadLogged(
  db: Db,
  policy: Policy,
  candidate: Experiment,
  baseline?: Experiment,
): Promise<LoggedChange[]> {
  const bounds = policy.experiment_metrics;
  if (!bounds) return [];
  const logged = await loggedChanges(db, candidate.id, baseline?.id);
  const changes: LoggedChange[] = [];
  for (const name of Object.keys(bounds)) {
    const change = logged.find((known) => known.name === name);
    if (change) changes.push(change);
    else if (DERIVED.test(name))
      changes.push({
        name,
        candidate: await derive(db, candidate, name),
        baseline: baseline && (await derive(db, baseline, name)),
      });
  }
  return changes;
}

/** For a relative bound, `actual` is the movement in the guarded direction, so an improvement is negative. */
export function loggedFindings(evidence: Evidence): Check[] {
  const { policy, logged } = evidence;
  if (!policy.experiment_metrics) return [];
  return Object.entries(policy.experiment_metrics).flatMap(([name, bounds]) =>
    Object.entries(bounds).flatMap(([bound, limit]) =>
      boundCheck(
        evidence,
        logged.find((change) => change.name === name) ?? { name },
        bound as keyof LoggedBounds,
        limit,
      ),
    ),
  );
}
