import { Problems } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { counted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { type Comparison, compareExperiments, noBaseline } from '../comparisons/compare.ts';
import { currentRuns } from '../scoring/runs.ts';
import type { Check, Findings } from './checks.ts';
import type { Policy } from './policy.ts';
import { minimumChecks } from './rules/minimum.ts';
import { regressionFindings } from './rules/regression.ts';

export interface ReleaseCheck {
  passed: boolean;
  headline: string;
  checks: Check[];
  notes: string[];
  candidate: Experiment;
  comparison?: Comparison;
}

async function metricsOfProject(db: Db, projectId: number): Promise<string[]> {
  const used = await rows<{ name: string }>(
    db,
    sql`select name from evaluator where project_id = ${projectId}
        union select name from evaluation_run where project_id = ${projectId} order by name`,
  );
  return used.map(({ name }) => name);
}

/** A name that was never used is a slip of the keyboard, not a metric that is missing this time. */
export function checkPolicyMetrics(policy: Policy, known: string[]): void {
  const problems = new Problems();
  for (const { metric } of policy.minimums) {
    if (known.includes(metric)) continue;
    const help =
      didYouMean(metric, known) || (known.length > 0 ? ` The metrics are: ${known.slice(0, 20).join(', ')}.` : '');
    problems.add(policy.placeOf([metric]), `${metric} is neither a policy key nor a known metric.${help}`);
  }
  problems.throwIfAny();
}

function headlineOf(passed: boolean, checks: Check[], candidate: Experiment, baseline: Experiment | undefined): string {
  const subject = baseline ? `${candidate.name} against ${baseline.name}` : candidate.name;
  const tally = (status: Check['status'], word: string): string[] => {
    const count = checks.filter((check) => check.status === status).length;
    return count > 0 ? [`${count} ${word}`] : [];
  };
  if (passed) return `Gate passed: ${subject}, ${counted(checks.length, 'check')}`;
  if (checks.length === 0) return `Gate failed: ${subject}, since nothing could be checked`;
  const failures = [...tally('FAILED', 'failed'), ...tally('UNAVAILABLE', 'unavailable')].join(' and ');
  return `Gate failed: ${subject}, ${failures} of ${counted(checks.length, 'check')}`;
}

/** Passes only if there is a check and all pass: what is unknown never does. */
export async function checkRelease(
  services: Services,
  policy: Policy,
  candidate: Experiment,
  baseline: Experiment | undefined,
): Promise<ReleaseCheck> {
  const { db } = services;
  checkPolicyMetrics(policy, await metricsOfProject(db, candidate.projectId));
  if (policy.regression && !baseline) throw noBaseline(candidate, `${policy.placeOf(['regression'])}: regression`);
  const comparison = baseline && (await compareExperiments(services, { candidate, baseline }));
  const findings: Findings = [
    ...minimumChecks(policy, candidate, await currentRuns(db, candidate.id)),
    ...(policy.regression && comparison ? regressionFindings(policy.regression, policy.min_coverage, comparison) : []),
  ];
  const checks = findings.filter((finding): finding is Check => 'status' in finding);
  const notes = findings.flatMap((finding) => ('note' in finding ? [finding.note] : []));
  const passed = checks.length > 0 && checks.every(({ status }) => status === 'PASSED');
  return { passed, headline: headlineOf(passed, checks, candidate, baseline), checks, notes, candidate, comparison };
}
