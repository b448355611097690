// Which of a baseline's runs can be compared with a candidate's.

import { counted, listed, quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import type { Runtime } from '../../evaluation/pin.ts';
import { asEvaluator, firstAlike, type Settings, settingDifferences } from '../evaluators/settings.ts';
import { asksModels } from '../scoring/chunks.ts';
import { coversItemsOf, currentRuns, doneOf, isByCallersPlugin } from '../scoring/runs.ts';
import { matchPairwise } from './pairwise.ts';
import type { Sides } from './shared-items.ts';

/** Why an experiment's run of a metric cannot be used, if it cannot. */
export function whyUnusable(
  experiment: Experiment,
  metric: string,
  run: EvaluationRun | undefined,
): string | undefined {
  if (!run) {
    const yet = experiment.status === 'RUNNING' ? ' yet; a scoring is still under way' : '';
    return `${quoted(experiment.name)} has not been scored on ${metric}${yet}.`;
  }
  if (run.skipReason) return `${metric} could not run on ${quoted(experiment.name)}. ${run.skipReason}`;
  if (run.stale) return `${quoted(experiment.name)} gained outputs after it was scored on ${metric}. Score it again.`;
  return undefined;
}

export interface MatchedRuns {
  name: string;
  /** `candidateRun` compares the two sides by itself, so there is no `baselineRun`. */
  pairwise?: boolean;
  candidateRun?: EvaluationRun;
  /** The baseline's run that was scored as the candidate's was, or else its current one. */
  baselineRun?: EvaluationRun;
  /** The baseline's current run, when `baselineRun` is another. */
  replacedRun?: EvaluationRun;
  /** How the baseline's current run and the candidate's were scored differently. */
  settingDifferences: string[];
  /** Why the two runs cannot be compared, and what to do. */
  mismatch?: string;
}

/** Leaves out the zeros of failed outputs, which the evaluator never saw. */
const evaluatedCount = ({ scored, missing }: EvaluationRun): number => scored - missing;

/** The newest finished run of the same metric and experiment as `current` that was scored as `wanted`. */
export async function findRunLike(
  db: Db,
  runtime: Runtime,
  current: EvaluationRun,
  wanted: Settings,
): Promise<EvaluationRun | undefined> {
  const { experimentId, name } = current;
  const runs = await db.evaluationRun.findMany({
    where: { experimentId, name, threshold: wanted.threshold, status: 'COMPLETED', stale: false, skipReason: null },
    orderBy: { id: 'desc' },
  });
  // A program's run counts as completed from its first batch, even if the program then stopped.
  const finished = runs.filter(
    (run) =>
      coversItemsOf(current, run) &&
      (run.source === 'SERVER' || isByCallersPlugin(run) || doneOf(run) >= doneOf(current)),
  );
  // Nothing retries the errors of a run that the experiment's own has replaced.
  const usable = finished.filter((run) => run.errors === 0 || run.forComparison || run.id === current.id);
  return firstAlike(runtime, usable, wanted);
}

export const NEEDS_WRITE =
  'Run "evalgraph check" with a key that may write, which scores the stored outputs again, or do so from the compare page.';

export const NEEDS_PLUGIN = 'Check it where that plugin is, with --plugins';

export const OWN_NAME = 'A win rate cannot be compared with scores. Give the new metric a name of its own.';

export function remedyFor(baseline: EvaluationRun, candidate: EvaluationRun): string {
  const { kind } = asEvaluator(candidate);
  if (baseline.pairwise !== candidate.pairwise) return OWN_NAME;
  if (asEvaluator(baseline).kind !== kind || candidate.source === 'HUMAN') return 'Score both with the same evaluator.';
  if (isByCallersPlugin(candidate)) return `${NEEDS_PLUGIN}${asksModels(candidate) ? ', and --rescore-judges' : ''}.`;
  if (kind === 'client')
    return 'Score the baseline again from the program that has the evaluator, as runExperiment does.';
  return asksModels(candidate)
    ? 'Scoring again asks a model, so pass --rescore-judges (rescoreJudges in the SDK), with a key that may write.'
    : NEEDS_WRITE;
}

async function matchBaseline(
  db: Db,
  runtime: Runtime,
  current: EvaluationRun,
  candidateRun: EvaluationRun,
): Promise<Omit<MatchedRuns, 'name'>> {
  const differences = await settingDifferences(runtime, current, candidateRun);
  const own = { candidateRun, baselineRun: current, settingDifferences: differences };
  if (differences.length === 0) return own;
  const differently = `The two sides were scored differently: ${listed(differences)}.`;
  const alike = await findRunLike(db, runtime, current, candidateRun);
  if (!alike) return { ...own, mismatch: `${differently} ${remedyFor(current, candidateRun)}` };
  // A metric that scored no item of the baseline is not gated, so such a run would take it out of the gate.
  if (evaluatedCount(alike) === 0 && evaluatedCount(current) > 0) {
    const lost =
      alike.errors > 0
        ? `Scoring the baseline again gave no score, and ${counted(alike.errors, 'error')}. ${remedyFor(current, candidateRun)}`
        : `Scored as the candidate was, it skips all ${counted(evaluatedCount(current), 'output')} that it had scored in the baseline. Mend the evaluator, or add the metric to regression.exclude.`;
    return { ...own, mismatch: `${differently} ${lost}` };
  }
  return { ...own, baselineRun: alike, replacedRun: current };
}

/**
 * The two runs to compare for every metric that either side has. The baseline's is chosen to fit the candidate's,
 * so branches with different evaluators can share a baseline.
 */
export async function matchRuns(
  db: Db,
  runtime: Runtime,
  sides: Sides,
  ofCandidate?: EvaluationRun[],
): Promise<MatchedRuns[]> {
  const candidateRuns = ofCandidate ?? (await currentRuns(db, sides.candidate.id));
  const baselineRuns = await currentRuns(db, sides.baseline.id);
  const matched: MatchedRuns[] = [];
  for (const name of new Set([...candidateRuns, ...baselineRuns].map((run) => run.name))) {
    const baselineRun = baselineRuns.find((run) => run.name === name);
    const candidateRun = candidateRuns.find((run) => run.name === name);
    // The baseline's own pairwise run is against some earlier baseline, and says nothing here.
    if (candidateRun?.pairwise && (!baselineRun || baselineRun.pairwise || baselineRun.skipReason)) {
      const against = await matchPairwise(db, runtime, sides, candidateRun);
      matched.push({ name, pairwise: true, settingDifferences: [], ...against });
      continue;
    }
    // A pull request's new evaluator scores the baseline for comparison only, or other branches would lack its metric.
    if (candidateRun && isByCallersPlugin(candidateRun) && (!baselineRun || baselineRun.skipReason)) {
      const alike = await findRunLike(db, runtime, { ...candidateRun, experimentId: sides.baseline.id }, candidateRun);
      matched.push({ name, baselineRun: alike ?? baselineRun, candidateRun, settingDifferences: [] });
      continue;
    }
    const unusable = whyUnusable(sides.candidate, name, candidateRun) ?? whyUnusable(sides.baseline, name, baselineRun);
    matched.push(
      unusable || !baselineRun || !candidateRun
        ? { name, baselineRun, candidateRun, settingDifferences: [] }
        : { name, ...(await matchBaseline(db, runtime, baselineRun, candidateRun)) },
    );
  }
  return matched;
}

/** Says that the baseline's figures are not its own, so that a changed evaluator never goes unnoticed. */
export function rescoringNote(baseline: Experiment, runs: MatchedRuns): string | undefined {
  const { name, baselineRun, replacedRun } = runs;
  if (baselineRun?.forComparison && !replacedRun)
    return `${name}: the stored outputs of ${quoted(baseline.name)} were scored as the candidate's were. It has no run of its own.`;
  if (!baselineRun || !replacedRun) return undefined;
  const more = baselineRun.skipped - replacedRun.skipped;
  const skips = more > 0 ? ` This way it skips ${counted(more, 'more output')}.` : '';
  return `${name}: the stored outputs of ${quoted(baseline.name)} were scored again as the candidate's were. Its own run differs in ${listed(runs.settingDifferences)}.${skips}`;
}
