// What must be scored again before a candidate and a baseline can be compared.
import type { JsonObject } from '../../base/json.ts';
import { counted, listed, quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import type { Runtime } from '../../evaluation/pin.ts';
import { asEvaluator, type Settings, settingDifferences } from '../evaluators/settings.ts';
import { asksModels } from '../scoring/chunks.ts';
import { pairingOf } from '../scoring/pairwise-runs.ts';
import { type PlannedRun, planAgainst, planRun } from '../scoring/plan-runs.ts';
import { isByCallersPlugin } from '../scoring/runs.ts';
import { findRunLike, type MatchedRuns, matchRuns, OWN_NAME } from './comparability.ts';
import {
  type FigureSettings,
  figureDifferences,
  firstFiguresAlike,
  type MatchedFigures,
  matchFigures,
  reads,
} from './figures.ts';
import { whyNotAgainst } from './pairwise.ts';
import type { Sides } from './shared-items.ts';
import { differsByUpgrade } from './upgrades.ts';

export interface RescoringStep {
  experiment: Experiment;
  metric: string;
  reason: string;
  /** It calls a model, or is computed from a metric that must. */
  callsModel: boolean;
  /** Only an upgrade of Evalgraph makes it necessary, so it is done even if it calls a model. */
  byUpgrade?: boolean;
  /** Only the program that has the evaluator can do it. */
  byClient: boolean;
  /** It scores the candidate against the baseline. */
  pairwise?: boolean;
  /** Why it cannot be done. */
  obstacle?: string;
  /** What the server would run. */
  planned?: PlannedRun & { retryOfId?: number };
  /** For a run evaluator, all that its figures are to be computed with. */
  figureSettings?: FigureSettings;
}

export interface RescoringPlan extends Sides {
  steps: RescoringStep[];
  /** The baseline's runs that will be compared, except those that a step replaces. */
  baselineRuns: EvaluationRun[];
  runs: MatchedRuns[];
  /** A program that logged experiment metrics for the baseline should compute them again. */
  baselineMetricsOutdated: boolean;
}

/** What one metric needs, and how it will have been scored once that is done. */
interface MetricPlan {
  name: string;
  steps: RescoringStep[];
  settings?: Settings;
  baselineRun?: EvaluationRun;
}

const differsIn = (differences: string[]): string => `it differs in ${listed(differences)}`;

const NUMBERED = /^v?\d+(\.\d+)*$/;
const isOlder = (a: string, b: string): boolean =>
  NUMBERED.test(a) && NUMBERED.test(b) && a.localeCompare(b, 'en', { numeric: true }) < 0;

/** The candidate's kind, config and threshold with the plugin that is installed, or why that cannot be used. */
async function planLike(
  db: Db,
  runtime: Runtime,
  experiment: Experiment,
  scored: Settings & { name: string; evaluatorId?: number | null },
): Promise<{ planned: PlannedRun; obstacle?: string }> {
  const { name, kind, threshold = null, evaluatorId = null, pluginVersion } = scored;
  const planned = await planRun(db, runtime, experiment, {
    name,
    kind,
    config: scored.config as JsonObject,
    threshold,
    evaluatorId,
  });
  if (planned.skipReason) return { planned, obstacle: planned.skipReason };
  const lacking = (scored.parts as Settings[] | null)?.find(
    (part) => !planned.parts?.some((own) => own.kind === part.kind),
  );
  if (lacking) return { planned, obstacle: `This server cannot run ${lacking.kind}, which some items name.` };
  // The older version may pass what the newer one was released to catch.
  if (isOlder(planned.pluginVersion ?? '', pluginVersion ?? '')) {
    const obstacle = `The candidate was scored with ${kind} ${pluginVersion}, and this server has ${planned.pluginVersion}. Check it where the newer one is installed.`;
    return { planned, obstacle };
  }
  return { planned };
}

/** Whether the run is of a caller's plugin, and this server lacks it or would score otherwise with its own. */
async function needsCallersPlugin(
  db: Db,
  runtime: Runtime,
  candidate: Experiment,
  run: EvaluationRun,
): Promise<boolean> {
  if (!isByCallersPlugin(run)) return false;
  const { planned, obstacle } = await planLike(db, runtime, candidate, run);
  return obstacle !== undefined || (await settingDifferences(runtime, run, planned)).length > 0;
}

/** A pairwise metric is brought to the baseline by scoring the candidate. */
async function planPairwise(db: Db, runtime: Runtime, sides: Sides, run: EvaluationRun): Promise<RescoringStep[]> {
  const { candidate, baseline } = sides;
  const reason = whyNotAgainst(run, baseline);
  if (!reason) return [];
  const step = {
    experiment: candidate,
    metric: run.name,
    reason,
    pairwise: true,
    callsModel: isByCallersPlugin(run) && asksModels(run),
    byClient: run.source === 'CLIENT',
  };
  if (run.source === 'HUMAN') return [{ ...step, obstacle: 'People score it.' }];
  const pairing = await pairingOf(db, candidate, baseline);
  if ('skipReason' in pairing) return [{ ...step, obstacle: pairing.skipReason }];
  if (step.byClient) return [step];
  const { planned, obstacle } = await planLike(db, runtime, candidate, run);
  if (obstacle) return [{ ...step, obstacle }];
  const callsModel = asksModels({ uses: planned.uses ?? [] });
  return [{ ...step, callsModel, planned: await planAgainst(db, planned, candidate, baseline) }];
}

async function planMetric(db: Db, runtime: Runtime, sides: Sides, runs: MatchedRuns): Promise<MetricPlan> {
  if (runs.pairwise && runs.candidateRun)
    return { name: runs.name, steps: await planPairwise(db, runtime, sides, runs.candidateRun) };
  const { name, baselineRun, candidateRun, mismatch } = runs;
  const settled = { name, steps: [], settings: candidateRun, baselineRun };
  const hasErrors = (run: EvaluationRun): boolean => run.forComparison && run.errors > 0;
  if (
    candidateRun &&
    isByCallersPlugin(candidateRun) &&
    !candidateRun.stale &&
    (!baselineRun || baselineRun.skipReason)
  ) {
    const first = {
      metric: name,
      reason: 'it has no scores from this evaluator',
      callsModel: asksModels(candidateRun),
    };
    return { ...settled, steps: [{ ...first, experiment: sides.baseline, byClient: true }] };
  }
  if (!baselineRun || !candidateRun || !(mismatch || hasErrors(baselineRun))) return settled;

  const retrying = (run: EvaluationRun): string => `an earlier attempt left ${counted(run.errors, 'error')}`;
  const step = {
    experiment: sides.baseline,
    metric: name,
    reason: mismatch ? differsIn(runs.settingDifferences) : retrying(baselineRun),
    callsModel: asksModels(candidateRun),
    // The server can score an arena's outputs itself, whoever ran the arena.
    byClient:
      asEvaluator(candidateRun).kind === 'client' ||
      (await needsCallersPlugin(db, runtime, sides.candidate, candidateRun)),
  };
  const refused = (obstacle: string): MetricPlan => ({ ...settled, steps: [{ ...step, obstacle }] });
  if (baselineRun.pairwise !== candidateRun.pairwise) return refused(OWN_NAME);
  if (asEvaluator(baselineRun).kind !== asEvaluator(candidateRun).kind)
    return refused(`It is another kind of evaluator. Score ${quoted(sides.baseline.name)} with it yourself.`);
  if (candidateRun.source === 'HUMAN') return refused('People score it.');
  const earlier = mismatch ? await findRunLike(db, runtime, baselineRun, candidateRun) : undefined;
  if (earlier?.errors === 0) return refused('That has been done, and it skipped every output.');
  if (step.byClient) return { ...settled, steps: [step] };

  const { planned, obstacle } = await planLike(db, runtime, sides.candidate, asEvaluator(candidateRun));
  const outdated = obstacle ? [] : await settingDifferences(runtime, candidateRun, planned);
  // Errors alone are no reason to touch a candidate that can be compared.
  if (!mismatch && (obstacle || outdated.length > 0)) return settled;
  if (obstacle) return refused(obstacle);

  const common = { ...step, callsModel: asksModels({ uses: planned.uses ?? [] }), planned };
  const steps: RescoringStep[] = [];
  if (outdated.length > 0) {
    const byUpgrade = await differsByUpgrade(runtime, candidateRun, planned);
    steps.push({ ...common, byUpgrade, experiment: sides.candidate, reason: differsIn(outdated) });
  }
  const alike = await findRunLike(db, runtime, baselineRun, planned);
  // The baseline's items may name other kinds of evaluator than the candidate's.
  const { planned: forBaseline } = await planLike(db, runtime, sides.baseline, { ...planned, parts: undefined });
  const reason = differsIn(await settingDifferences(runtime, baselineRun, planned));
  const byUpgrade = await differsByUpgrade(runtime, baselineRun, planned);
  if (!alike) steps.push({ ...common, byUpgrade, reason, planned: forBaseline });
  else if (hasErrors(alike))
    steps.push({ ...common, byUpgrade, reason: retrying(alike), planned: { ...forBaseline, retryOfId: alike.id } });
  return { name, steps, settings: planned, baselineRun: alike ?? baselineRun };
}

async function planFigures(
  db: Db,
  runtime: Runtime,
  sides: Sides,
  { name, candidate, baselines, mismatch }: MatchedFigures,
  metrics: MetricPlan[],
): Promise<RescoringStep[]> {
  const read = metrics.filter((metric) => reads(candidate, metric.name));
  const before = read.flatMap(({ steps }) => steps);
  if (!mismatch && !before.some(({ experiment }) => experiment.id === sides.candidate.id)) return [];

  const { planned, obstacle } = await planLike(db, runtime, sides.candidate, candidate);
  const inputs = read.flatMap(({ name, settings }) => (settings ? [{ ...settings, name }] : []));
  const wanted = { ...planned, inputs, sources: candidate.sources };
  const paid = before.filter(({ callsModel }) => callsModel);
  const byUpgrade = paid.length > 0 && paid.every((each) => each.byUpgrade);
  const step = { metric: name, callsModel: paid.length > 0, byUpgrade, byClient: false };
  const stepFor = (experiment: Experiment, differences: string[], why?: string): RescoringStep => ({
    ...step,
    experiment,
    reason: differsIn(differences),
    obstacle: why ?? obstacle,
    planned,
    figureSettings: wanted,
  });

  const steps: RescoringStep[] = [];
  const outdated = await figureDifferences(runtime, candidate, wanted);
  if (outdated.length > 0) steps.push(stepFor(sides.candidate, outdated));
  const [own] = baselines;
  if (own && !(await firstFiguresAlike(runtime, baselines, wanted))) {
    const waiting = before.find(({ byClient, obstacle }) => byClient || obstacle);
    const why =
      own.kind === candidate.kind
        ? waiting && `It is computed from ${waiting.metric}, which must be scored again first.`
        : `It is another kind of evaluator. Score ${quoted(sides.baseline.name)} with it yourself.`;
    steps.push(stepFor(sides.baseline, await figureDifferences(runtime, own, wanted), why));
  }
  return steps;
}

/**
 * The baseline is brought to the candidate's evaluator. If the installed plugin is no longer the one that scored the candidate,
 * both sides are brought to the installed one. Sides that can be compared as they are need nothing.
 */
export async function planRescoring(db: Db, runtime: Runtime, sides: Sides): Promise<RescoringPlan> {
  const runs = await matchRuns(db, runtime, sides);
  const metrics: MetricPlan[] = [];
  for (const matched of runs) metrics.push(await planMetric(db, runtime, sides, matched));
  const steps = metrics.flatMap((metric) => metric.steps);
  const { computed, sawReasoning, edited } = await matchFigures(db, runtime, sides, runs);
  // Run evaluators never read a pairwise run.
  const readable = metrics.filter((_, at) => !runs[at]?.pairwise);
  for (const figures of computed) steps.push(...(await planFigures(db, runtime, sides, figures, readable)));
  const baselineRuns = metrics.flatMap(({ baselineRun }) => baselineRun ?? []);
  const baselineMetricsOutdated =
    runs.some(({ replacedRun }) => replacedRun) || sawReasoning.baseline.length > 0 || edited.length > 0;
  return { ...sides, steps, runs, baselineRuns, baselineMetricsOutdated };
}
