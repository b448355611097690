// Each rule of the gate, as the items so far settle it. A rule that cannot be settled says why.
import { counted, listed, quoted } from '../../base/words.ts';
import { unitsOf } from '../../stats/item-order.ts';
import { type Risks, risksAmong } from '../../stats/settle.ts';
import { loadFacet } from '../experiments/facets.ts';
import type { ChecksAndNotes } from '../releases/checks.ts';
import { boundsOf, needsBaseline } from '../releases/metric-rules.ts';
import { type Policy, statedMinOverlap } from '../releases/policy.ts';
import type { RuleName } from '../releases/release-check.ts';
import { decidingMetrics } from '../releases/rules/answers.ts';
import { criticalFindings } from '../releases/rules/critical.ts';
import { failedOutputFindings } from '../releases/rules/failed-outputs.ts';
import { checkNameOf } from '../releases/rules/measures.ts';
import { comparesItems, OVERLAP, overlapFindings } from '../releases/rules/overlap.ts';
import { gatedMetrics, isBaselineScored, regressionFindings } from '../releases/rules/regression.ts';
import { usageFindings } from '../releases/rules/usage.ts';
import { measureNamesOf } from '../scoring/measures.ts';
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

function settleMeasures({ policy, comparison }: Sample): OpenCheck[] {
  return policy.measures.flatMap((rule) =>
    boundsOf(rule)
      .filter((bound) => comparison || !needsBaseline(bound))
      .map((bound) => ({
        name: checkNameOf(rule, bound),
        obstacle: 'measures and pass rates are read from all items',
      })),
  );
}

const neverSettled =
  (name: keyof Policy, obstacle: string) =>
  ({ policy }: Sample): OpenCheck[] =>
    policy[name] ? [{ name, obstacle }] : [];

export async function settleClusters({ db, policy, candidate }: Sample): Promise<OpenCheck[]> {
  if (policy.cluster_by === undefined || (await loadFacet(db, candidate, policy.cluster_by)).size > 0) return [];
  return [{ name: 'cluster_by', obstacle: `no item has the metadata field ${quoted(policy.cluster_by)}` }];
}

function settleUnanswered(sample: Sample): OpenCheck[] {
  const baseline = sample.comparison?.baseline;
  if (!baseline || !comparesItems(sample) || baseline.outputCount === baseline.itemCount * baseline.trials) return [];
  return [{ name: 'baseline.outputs', obstacle: `${quoted(baseline.name)} lacks some outputs` }];
}

async function settleOverlap(sample: Sample): Promise<EarlyFinding[]> {
  const leftOut = sample.comparison?.overlap.leftOut.size ?? 0;
  if (leftOut === 0 || statedMinOverlap(sample.policy) !== undefined) return certain(await overlapFindings(sample));
  return [{ name: OVERLAP, obstacle: `the candidate leaves out ${counted(leftOut, 'item')} of the baseline` }];
}

/** A gated metric passes early only by a gain, which makes it evidence. */
function settleAnswers(sample: Sample): OpenCheck[] {
  const { policy, comparison } = sample;
  if (!policy.regression || !comparison || !isBaselineScored(comparison)) return [];
  const gated = gatedMetrics(sample);
  if (decidingMetrics(policy, comparison).some((metric) => gated.includes(metric))) return [];
  return [{ name: 'regression.answers', obstacle: 'no metric of the answers is compared' }];
}

const risksOf = (sample: Sample): Risks => risksAmong(sample.policy.minimums.length + gatedMetrics(sample).length);

async function settleMinimums(sample: Sample): Promise<EarlyFinding[]> {
  const findings: EarlyFinding[] = [];
  for (const { metric, min } of sample.policy.minimums)
    findings.push(await settleMinimumOf(sample, metric, min, risksOf(sample)));
  return findings;
}

async function settleRegressions(sample: Sample): Promise<EarlyFinding[]> {
  const rule = sample.policy.regression;
  if (!rule) return [];
  const gated = gatedMetrics(sample);
  const findings: EarlyFinding[] = [];
  for (const metric of gated)
    findings.push(
      ...(await settleRegressionOf(sample, metric, rule, { family: gated.length, risks: risksOf(sample) })),
    );
  // What the gate says of metrics that are left out or lacking holds whatever the candidate scores.
  const ofOthers = regressionFindings(sample).filter(
    (found) =>
      'note' in found ||
      !gated.some(({ name }) => found.name.slice(0, found.name.lastIndexOf('.')) === `regression.${name}`),
  );
  return [...findings, ...certain(ofOthers)];
}

/** A full run warns of a measure that got worse behind its score, so silence would read as no change. */
function ungatedMeasureNotes(sample: Sample): EarlyFinding[] {
  const names = gatedMetrics(sample).flatMap(({ name, baselineRun }) =>
    baselineRun && measureNamesOf(baselineRun).length > 0 ? name : [],
  );
  return names.length > 0 ? [{ note: `The measures of ${listed(names)} were not checked for a change.` }] : [];
}

/** An early pass would ignore a rule that is not here, so each has its twin, if only to say that it cannot be settled. */
export const EARLY_RULES: Record<RuleName, (sample: Sample) => EarlyFinding[] | Promise<EarlyFinding[]>> = {
  minimumFindings: settleMinimums,
  measureFindings: settleMeasures,
  usageFindings: settleUsage,
  failedOutputFindings,
  loggedFindings: neverSettled('experiment_metrics', 'they are computed at the end'),
  overlapFindings: settleOverlap,
  answerFindings: settleAnswers,
  regressionFindings: settleRegressions,
  unansweredFindings: settleUnanswered,
  ungatedMeasureFindings: ungatedMeasureNotes,
  // It has only notes, and no rule that reads a pairwise metric passes early.
  pairwiseFindings: () => [],
  criticalFindings: settleCritical,
  groupFindings: neverSettled('groups', 'each group needs all of its items'),
};

type KeysOf<Block extends keyof Policy> = `${Block}.${keyof NonNullable<Policy[Block]> & string}`;
type Among<Known, Key extends Known> = Key;

/** Does not compile once a policy has a new key, until the twins above allow for that key and it is listed here. */
export type SettledKey = Among<
  | 'minimums'
  | 'measures'
  | 'min_coverage'
  | 'min_overlap'
  | 'cluster_by'
  | 'regression'
  | 'latency'
  | 'cost'
  | 'experiment_metrics'
  | 'critical'
  | 'groups'
  | 'ignored'
  | 'placeOf'
  | `regression.${'metrics' | 'exclude' | 'min_overlap' | 'allow_insufficient_n' | 'adjust'}`
  | `regression.${'max_delta' | 'max_detectable_delta' | 'non_inferiority_margin' | 'max_new_failures'}`
  | `critical.${'by' | 'metrics' | 'max_failures'}`,
  keyof Policy | KeysOf<'regression'> | KeysOf<'critical'>
>;
