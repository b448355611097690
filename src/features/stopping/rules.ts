// Asks every rule of the policy whether the items so far settle it. A rule that cannot be settled says why.
import { counted, quoted } from '../../base/words.ts';
import { unitsOf } from '../../stats/item-order.ts';
import { risksAmong } from '../../stats/settle.ts';
import { loadFacet } from '../experiments/facets.ts';
import { type Check, type ChecksAndNotes, isUsageMetric } from '../releases/checks.ts';
import { boundsOf, needsBaseline } from '../releases/metric-rules.ts';
import { statedMinOverlap } from '../releases/policy.ts';
import { criticalFindings } from '../releases/rules/critical.ts';
import { checkNameOf } from '../releases/rules/measures.ts';
import { comparesItems, OVERLAP, overlapFindings } from '../releases/rules/overlap.ts';
import { isBaselineScored, regressionFindings, whyExempt } from '../releases/rules/regression.ts';
import { usageFindings } from '../releases/rules/usage.ts';
import type { EarlyFinding, OpenCheck, Sample } from './sample.ts';
import { settleMinimumOf, settleRegressionOf } from './score-rules.ts';

/** The gate's own findings, where they are certain already. What is unavailable may yet be mended, so it stops nothing. */
const certain = (findings: ChecksAndNotes): EarlyFinding[] =>
  findings.map((found) =>
    'status' in found && found.status === 'UNAVAILABLE' ? { name: found.name, obstacle: found.reason } : found,
  );

async function settleCritical(sample: Sample): Promise<EarlyFinding[]> {
  const { policy, stop, runs, counted: sofar } = sample;
  if (!policy.critical) return [];
  const findings = await criticalFindings(sample, async (run) => {
    const scores = sofar.scoresOf(run);
    const blank = { weight: 0, score: null, scored: 0, passed: 0, skipped: 0, missing: 0 };
    return stop.positions.map((position) => scores.get(position) ?? { ...blank, position });
  });
  if ([...unitsOf(stop, sofar.items)].length < stop.chosenUnits)
    return findings.map((found) => ('status' in found && found.status !== 'FAILED' ? { name: found.name } : found));
  const pairwise = runs.filter((run) => run.pairwise && (policy.critical?.metrics?.includes(run.name) ?? true));
  return [
    ...certain(findings),
    ...pairwise.map(({ name }) => ({ name: `critical.${name}.failures`, obstacle: `${name} is pairwise` })),
  ];
}

async function settleUsage(sample: Sample): Promise<EarlyFinding[]> {
  if (!sample.stop.follows) return certain(await usageFindings(sample));
  return (['latency', 'cost'] as const).flatMap((name) => {
    const { min, ...bounds } = sample.policy[name] ?? {};
    return Object.keys(bounds).length > 0 ? { name, obstacle: 'one late output can change it by any amount' } : [];
  });
}

function neverSettled({ policy, comparison }: Sample): OpenCheck[] {
  const measures = policy.measures.flatMap((rule) =>
    boundsOf(rule)
      .filter((bound) => comparison || !needsBaseline(bound))
      .map((bound) => ({
        name: checkNameOf(rule, bound),
        obstacle: 'measures and pass rates are read from all items',
      })),
  );
  return [
    ...measures,
    ...(policy.groups ? [{ name: 'groups', obstacle: 'each group needs all of its items' }] : []),
    ...(policy.experiment_metrics ? [{ name: 'experiment_metrics', obstacle: 'they are computed at the end' }] : []),
  ];
}

/** What the gate asks of the baseline and the items, beside the policy's bounds. */
async function settlePreconditions(sample: Sample): Promise<EarlyFinding[]> {
  const { db, policy, candidate, comparison } = sample;
  const findings: EarlyFinding[] = [];
  if (policy.cluster_by !== undefined && (await loadFacet(db, candidate, policy.cluster_by)).size === 0)
    findings.push({ name: 'cluster_by', obstacle: `no item has the metadata field ${quoted(policy.cluster_by)}` });
  if (!comparison) return findings;
  const { baseline, overlap } = comparison;
  if (comparesItems(sample) && baseline.outputCount < baseline.itemCount * baseline.trials)
    findings.push({ name: 'baseline.outputs', obstacle: `${quoted(baseline.name)} lacks some outputs` });
  if (overlap.leftOut.size === 0 || statedMinOverlap(policy) !== undefined)
    return [...findings, ...certain(await overlapFindings(sample))];
  const obstacle = `the candidate leaves out ${counted(overlap.leftOut.size, 'item')} of the baseline`;
  return [...findings, { name: OVERLAP, obstacle }];
}

/** The parts of `regression` that hold whatever the candidate scores: metrics that are left out, and ones that are lacking. */
function regressionPreconditions(sample: Sample): EarlyFinding[] {
  const { policy, comparison } = sample;
  if (!policy.regression || !comparison) return [];
  if (!isBaselineScored(comparison)) return certain(regressionFindings(sample));
  const gated = comparison.metrics.filter((metric) => !whyExempt(metric, policy));
  const ofOthers = regressionFindings(sample).filter(
    (found) =>
      'note' in found ||
      !gated.some(({ name }) => found.name.slice(0, found.name.lastIndexOf('.')) === `regression.${name}`),
  );
  const quality = comparison.metrics.filter(
    ({ name, candidateRun, baselineRun }) =>
      (policy.regression?.metrics?.includes(name) ?? true) &&
      [candidateRun, baselineRun].some((run) => run && !isUsageMetric(run)),
  );
  const hasEvidence = quality.length > 0 ? quality.some((metric) => gated.includes(metric)) : gated.length > 0;
  const answers = { name: 'regression.answers', obstacle: 'no metric of the answers is compared' };
  return [...certain(ofOthers), ...(hasEvidence ? [] : [answers])];
}

async function settleScores(sample: Sample): Promise<EarlyFinding[]> {
  const { policy, comparison } = sample;
  const rule = policy.regression;
  const gated = (rule && comparison?.metrics.filter((metric) => !whyExempt(metric, policy))) || [];
  const risks = risksAmong(policy.minimums.length + gated.length);
  const findings: EarlyFinding[] = [];
  for (const { metric, min } of policy.minimums) findings.push(await settleMinimumOf(sample, metric, min, risks));
  if (!rule) return findings;
  for (const metric of gated)
    findings.push(...(await settleRegressionOf(sample, metric, rule, { family: gated.length, risks })));
  return findings;
}

export interface Assessment {
  /** Undefined while the run must go on. */
  passed?: boolean;
  checks: Check[];
  open: string[];
  /** The gate's own notes, on what it does not check. */
  notes: string[];
  /** Why a pass cannot stop the run. */
  obstacles: string[];
}

export async function assess(sample: Sample): Promise<Assessment> {
  const { whyNoPass } = sample.stop;
  const statistical = await settleScores(sample);
  const findings = [
    ...statistical,
    ...regressionPreconditions(sample),
    ...(await settleUsage(sample)),
    ...(await settlePreconditions(sample)),
    ...(await settleCritical(sample)),
    ...neverSettled(sample),
  ];
  const settled = findings.filter((found): found is Check => 'status' in found);
  const open = findings.filter((found): found is OpenCheck => 'name' in found && !('status' in found));
  const failed = settled.some(({ status }) => status === 'FAILED');
  const passes = !whyNoPass && open.length === 0 && settled.some(({ name }) => name !== OVERLAP);
  // The risk that is stated covers the verdict, and not each rule that seems to pass beside a failure.
  const likely = failed ? settled.filter((check) => check.status === 'PASSED' && statistical.includes(check)) : [];
  const sentence = (text: string): string => (text.endsWith('.') ? text : `${text}.`);
  return {
    passed: failed ? false : passes || undefined,
    checks: settled.filter((check) => !likely.includes(check)),
    open: [...new Set([...open, ...likely].map(({ name }) => name))],
    notes: findings.flatMap((found) => ('note' in found ? found.note : [])),
    obstacles: [
      ...(whyNoPass ? [`Only a failure stops this run early: if it passes, ${whyNoPass}.`] : []),
      ...open.flatMap(({ name, obstacle }) =>
        obstacle ? `${name} cannot pass early, so only a failure stops this run: ${sentence(obstacle)}` : [],
      ),
    ],
  };
}
