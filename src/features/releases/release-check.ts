import { badInput } from '../../base/errors.ts';
import { pathText } from '../../base/shape.ts';
import { counted, listed, quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { rescoringNote } from '../comparisons/comparability.ts';
import { type Comparison, compareExperiments } from '../comparisons/compare.ts';
import { findBaseline, type NamedBaseline } from '../experiments/baselines.ts';
import { loadFacet } from '../experiments/facets.ts';
import { stoppedAfter } from '../experiments/stopped.ts';
import { currentRuns } from '../scoring/runs.ts';
import { type Check, type ChecksAndNotes, unavailable } from './checks.ts';
import type { Evidence } from './evidence.ts';
import { loadLogged } from './logged-figures.ts';
import { baselineRules, checkPolicyMetrics, type Policy, statedDirections } from './policy.ts';
import { answerFindings } from './rules/answers.ts';
import { criticalFindings } from './rules/critical.ts';
import { failedOutputFindings } from './rules/failed-outputs.ts';
import { groupFindings } from './rules/groups.ts';
import { loggedFindings } from './rules/logged.ts';
import { measureFindings } from './rules/measures.ts';
import { minimumFindings } from './rules/minimum.ts';
import { OVERLAP, overlapFindings } from './rules/overlap.ts';
import { pairwiseFindings, withoutPairwiseChecks } from './rules/pairwise.ts';
import { regressionFindings } from './rules/regression.ts';
import { unansweredFindings } from './rules/unanswered.ts';
import { ungatedMeasureFindings } from './rules/ungated-measures.ts';
import { usageFindings } from './rules/usage.ts';
import { notStoppedNotes, stoppedFindings } from './stopped.ts';

/** Each has a twin in `stopping/rules.ts`, which does not compile without it. */
const RULES = {
  minimumFindings,
  measureFindings,
  usageFindings,
  failedOutputFindings,
  loggedFindings,
  overlapFindings,
  answerFindings,
  regressionFindings,
  unansweredFindings,
  ungatedMeasureFindings,
  pairwiseFindings,
  criticalFindings,
  groupFindings,
};

export type RuleName = keyof typeof RULES;

export interface BaselineChoice extends NamedBaseline {
  withoutBaseline?: 'ERROR' | 'SKIP' | 'FAIL' | null;
}

export interface ReleaseCheck extends Omit<Evidence, 'db'> {
  passed: boolean;
  headline: string;
  checks: (Check & { experimentId: number })[];
  notes: string[];
  /** It is the verdict that the candidate stopped early for. */
  settledEarly?: boolean;
}

export async function metricsOfProject(db: Db, projectId: number): Promise<string[]> {
  const used = await rows<{ name: string }>(
    db,
    sql`select name from evaluator where project_id = ${projectId}
        union select name from evaluation_run where project_id = ${projectId}
        union select entry.name from metrics_set_entry entry join metrics_set on id = metrics_set_id where project_id = ${projectId}
        order by name`,
  );
  return used.map(({ name }) => name);
}

/** Why there is nothing to compare with. */
interface NoBaseline {
  why: string;
  cause: 'unset alias' | 'none named' | 'other dataset';
}

export async function chooseBaseline(
  db: Db,
  candidate: Experiment,
  choice: BaselineChoice,
): Promise<Experiment | NoBaseline> {
  const { baselineAlias: alias, withoutBaseline } = choice;
  const baseline = await findBaseline(db, candidate, choice);
  if (!baseline) {
    return alias == null
      ? { cause: 'none named', why: `${quoted(candidate.name)} has no baseline` }
      : { cause: 'unset alias', why: `the alias ${quoted(alias)} is not set` };
  }
  const wantsVerdict =
    (withoutBaseline === 'SKIP' || withoutBaseline === 'FAIL') && baseline.projectId === candidate.projectId;
  return wantsVerdict && baseline.datasetId !== candidate.datasetId
    ? { cause: 'other dataset', why: `the baseline ${quoted(baseline.name)} is on another dataset` }
    : baseline;
}

export function findingsWithoutBaseline(
  policy: Policy,
  { why, cause }: NoBaseline,
  { withoutBaseline }: BaselineChoice,
): ChecksAndNotes {
  const wayOut =
    cause === 'other dataset'
      ? ' Name its dataset with --dataset or, to start afresh, move the alias with "evalgraph alias set --force".'
      : '';
  if (withoutBaseline === 'FAIL')
    return [
      { ...unavailable('baseline.required', null, `A baseline is required, but ${why}.${wayOut}`), status: 'FAILED' },
    ];
  if (cause === 'other dataset')
    return [unavailable('baseline.dataset', null, `Nothing was compared, because ${why}.${wayOut}`)];
  const rules = baselineRules(policy);
  const [first] = rules;
  if (!first) return [];
  if (withoutBaseline === 'SKIP' && cause === 'unset alias')
    return [{ note: `Not checked, because ${why}: ${listed(rules.map(pathText))}.` }];
  throw badInput(`${policy.placeOf(first)}: ${pathText(first)} needs a baseline, but ${why}.`);
}

/** An experiment always passes against itself, which is intended only when a pipeline rechecks what it has promoted. */
function findingsOnItself({ name }: Experiment, { baselineAlias }: BaselineChoice): ChecksAndNotes {
  if (baselineAlias != null)
    return [{ note: `${quoted(baselineAlias)} already points at ${quoted(name)}, so it is its own baseline.` }];
  return [
    unavailable(
      'baseline.distinct',
      null,
      `${quoted(name)} is its own baseline. Name another experiment to compare with.`,
    ),
  ];
}

/** A pipeline has nothing to compare with on its first run, and when it rechecks what it has promoted. */
function whyNoBaselineIsMeant(
  candidate: Experiment,
  baseline: Experiment | NoBaseline,
  { baselineAlias, withoutBaseline }: BaselineChoice,
): string | undefined {
  if ('why' in baseline)
    return baseline.cause === 'unset alias' && withoutBaseline === 'SKIP' ? baseline.why : undefined;
  return baseline.id === candidate.id && baselineAlias != null ? 'it is its own baseline' : undefined;
}

/** A pass says nothing of the baseline's items that are gone or edited, and many people read only the headline. */
function caveatOf({ baseline, overlap }: Comparison): string {
  const unpaired = baseline.itemCount - overlap.shared.size;
  return unpaired > 0 ? `; not compared: ${unpaired} of the baseline's ${counted(baseline.itemCount, 'item')}` : '';
}

function headlineOf(passed: boolean, checks: Check[], { candidate, comparison }: Evidence): string {
  const subject = comparison ? `${candidate.name} against ${comparison.baseline.name}` : candidate.name;
  const tally = (status: Check['status'], word: string): string[] => {
    const count = checks.filter((check) => check.status === status).length;
    return count > 0 ? [`${count} ${word}`] : [];
  };
  if (passed)
    return `Gate passed: ${subject}, ${counted(checks.length, 'check')}${comparison ? caveatOf(comparison) : ''}`;
  if (checks.every(({ status }) => status === 'PASSED'))
    return `Gate failed: ${subject}, since nothing could be checked`;
  const failures = [...tally('FAILED', 'failed'), ...tally('UNAVAILABLE', 'unavailable')].join(' and ');
  return `Gate failed: ${subject}, ${failures} of ${counted(checks.length, 'check')}`;
}

function notedCaveats(findings: ChecksAndNotes): string {
  const caveats = findings.flatMap((finding) => ('caveat' in finding && finding.caveat) || []);
  const subjectsOf = (label: string): string[] => caveats.flatMap((one) => (one.label === label ? one.subject : []));
  const labels = new Set(caveats.map(({ label }) => label));
  return [...labels].map((label) => `; ${label}: ${listed(subjectsOf(label))}`).join('');
}

function conclude(findings: ChecksAndNotes, evidence: Evidence): ReleaseCheck {
  const { policy, candidate, runs, logged, comparison } = evidence;
  const checks = findings.filter((finding): finding is Check => 'status' in finding);
  if (checks.every(({ name }) => name === OVERLAP) && findings.some((finding) => 'waived' in finding)) {
    const reason = 'There were too few pairs to decide anything, which the policy allows.';
    checks.push({ name: 'regression.insufficient_n', status: 'PASSED', actual: null, threshold: null, reason });
  }
  // The overlap says nothing of the candidate's outputs, so it passes no gate by itself.
  const passed = checks.some(({ name }) => name !== OVERLAP) && checks.every(({ status }) => status === 'PASSED');
  return {
    passed,
    headline: `${headlineOf(passed, checks, evidence)}${passed ? notedCaveats(findings) : ''}`,
    checks: checks.map((check) => ({ ...check, experimentId: candidate.id })),
    notes: findings.flatMap((finding) => ('note' in finding ? [finding.note] : [])),
    policy,
    candidate,
    runs,
    logged,
    comparison,
  };
}

/** Passes only if there is a check and all pass: what is unknown never does. */
export async function checkRelease(
  services: Services,
  policy: Policy,
  candidate: Experiment,
  choice: BaselineChoice,
): Promise<ReleaseCheck> {
  const { db } = services;
  checkPolicyMetrics(policy, await metricsOfProject(db, candidate.projectId));
  const baseline = await chooseBaseline(db, candidate, choice);
  const findings = 'why' in baseline ? findingsWithoutBaseline(policy, baseline, choice) : [];
  if ('id' in baseline && baseline.id === candidate.id) findings.push(...findingsOnItself(candidate, choice));
  if (policy.ignored.length > 0)
    findings.push({ note: `These keys of the policy have no effect: ${listed(policy.ignored)}.` });

  const clusters = policy.cluster_by === undefined ? undefined : await loadFacet(db, candidate, policy.cluster_by);
  if (clusters?.size === 0)
    findings.push(
      unavailable('cluster_by', null, `No item has the metadata field ${quoted(policy.cluster_by ?? '')}.`),
    );
  const comparison =
    'why' in baseline ? undefined : await compareExperiments(services, { candidate, baseline }, clusters);
  // The comparison's own runs, so that every rule sees the same ones even if a scoring ends meanwhile.
  const runs =
    comparison?.metrics.flatMap(({ candidateRun }) => candidateRun ?? []) ?? (await currentRuns(db, candidate.id));
  for (const metric of comparison?.metrics ?? []) {
    const note = rescoringNote(metric.sides.baseline, metric);
    if (note) findings.push({ note });
    metric.statedDirections = statedDirections(policy, metric.name);
  }
  const logged = await loadLogged(db, policy, candidate, comparison);
  const evidence = { db, policy, candidate, runs, logged, comparison };
  const stopped = await stoppedFindings(evidence);
  if (stopped) {
    const check = conclude([...findings, ...stopped.findings], evidence);
    if (!stopped.settledBy) return check;
    return {
      ...check,
      headline: `${check.headline}; ${stoppedAfter(stopped.settledBy, candidate)}`,
      settledEarly: true,
    };
  }
  for (const rule of [...Object.values(RULES), notStoppedNotes]) findings.push(...(await rule(evidence)));
  const excuse = whyNoBaselineIsMeant(candidate, baseline, choice);
  return conclude(excuse ? withoutPairwiseChecks(findings, evidence, excuse) : findings, evidence);
}
