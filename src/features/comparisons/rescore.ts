// Carries out a rescoring plan.
import { badInput, conflict, found, limitExceeded } from '../../base/errors.ts';
import { canonicalJson } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Scoring } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import type { MetricSource } from '../../plugin-host/types.ts';
import { firstAlike } from '../evaluators/settings.ts';
import { findBaseline, type NamedBaseline } from '../experiments/baselines.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { MAX_LOGGED_METRICS } from '../experiments/logging.ts';
import { ACTIVE } from '../scoring/runs.ts';
import { insertScoring, type SpendingOptions } from '../scoring/start-scoring.ts';
import { firstFiguresAlike, loadComputedFigures, reads } from './figures.ts';
import { planRescoring, type RescoringStep } from './rescoring-plan.ts';
import type { Sides } from './shared-items.ts';

export type SidesChoice = NamedBaseline & { experimentId: number };

/** Undefined when there is nothing to compare with. The release check says why. */
export async function findSides(db: Db, choice: SidesChoice): Promise<Sides | undefined> {
  const candidate = found(await db.experiment.findUnique({ where: { id: choice.experimentId } }), 'experiment');
  const baseline = await findBaseline(db, candidate, choice);
  if (baseline && baseline.projectId !== candidate.projectId) throw badInput('The baseline is in another project.');
  const comparable = baseline && baseline.id !== candidate.id && baseline.datasetId === candidate.datasetId;
  return comparable ? { candidate, baseline } : undefined;
}

export interface Rescoring {
  /** The steps that the started and awaited scorings carry out. */
  steps: RescoringStep[];
  started: Scoring[];
  awaited: Scoring[];
}

/** The id of a scoring that is already doing this step. */
async function scoringUnderWay(tx: Db, services: Services, step: RescoringStep, own: boolean): Promise<number | null> {
  const { experiment, metric: name, planned, figureSettings } = step;
  const fits = (other: { name: string; forComparison: boolean }): boolean =>
    other.name === name && !(own && other.forComparison);
  if (figureSettings) {
    const active = (await loadComputedFigures(tx, services, experiment.id, ACTIVE)).filter(fits);
    return (await firstFiguresAlike(services, active, figureSettings))?.scoringId ?? null;
  }
  // A scoring that follows a program's tasks is not waited for, since that program may have been killed.
  const where = { experimentId: experiment.id, status: { in: ACTIVE }, scoring: { lastOutputAt: null } };
  const against = planned?.pairwise && { baselineId: planned.baselineId, stale: false };
  const active = await tx.evaluationRun.findMany({ where: { ...where, ...against } });
  return (planned && (await firstAlike(services, active.filter(fits), planned))?.scoringId) ?? null;
}

/**
 * Queues the steps that the server can do. The baseline's new runs are for comparison only, so one branch's evaluator
 * never changes the scores that other branches compare with. Callers that ask at once share the work.
 */
export async function rescore(
  services: Services,
  choice: SidesChoice & SpendingOptions & { judges?: boolean | null },
): Promise<Rescoring> {
  // The plugins may still be loading, and no lock should be held meanwhile.
  await services.plugins.catalog();
  const rescoring: Rescoring = { steps: [], started: [], awaited: [] };
  const sides = await findSides(services.db, choice);
  if (!sides) return rescoring;

  return services.db.$transaction(async (tx) => {
    // In order of id, so that two calls with the sides swapped cannot deadlock.
    for (const side of (['candidate', 'baseline'] as const).toSorted((a, b) => sides[a].id - sides[b].id))
      sides[side] = await lockExperiment(tx, sides[side].id);
    const plan = await planRescoring(tx, services, sides);
    const allowed = plan.steps.filter(
      (step) => step.planned && !step.obstacle && (choice.judges || !step.callsModel || step.byUpgrade),
    );
    const awaitedIds = new Set<number>();

    for (const experiment of [sides.candidate, sides.baseline]) {
      const own = experiment === sides.candidate;
      const fresh: RescoringStep[] = [];
      const shared: string[] = [];
      for (const step of allowed.filter((each) => each.experiment.id === experiment.id)) {
        const scoringId = await scoringUnderWay(tx, services, step, own);
        const { figureSettings } = step;
        // A figure cannot be computed until its results are there. The caller's next call does it.
        if (scoringId === null && figureSettings && shared.some((metric) => reads(figureSettings, metric))) continue;
        rescoring.steps.push(step);
        if (scoringId === null) fresh.push(step);
        else {
          awaitedIds.add(scoringId);
          shared.push(step.metric);
        }
      }
      if (fresh.length === 0) continue;
      const planned = fresh.flatMap((step) => step.planned ?? []);
      const { maxCostUsd, bypassCache } = choice;
      const comparison = own ? undefined : { otherRuns: plan.baselineRuns };
      rescoring.started.push(
        await insertScoring(tx, services, experiment, planned, { maxCostUsd, bypassCache, comparison }),
      );
    }
    return { ...rescoring, awaited: await tx.scoring.findMany({ where: { id: { in: [...awaitedIds] } } }) };
  });
}

/** Keeps what a program computed from these runs of a baseline, for the comparisons that use exactly those runs. */
export async function recordBaselineMetrics(
  tx: Db,
  experimentId: number,
  givenIds: number[],
  metrics: { name: string; value?: number | null; sources?: MetricSource[] | null; version?: string | null }[],
): Promise<Scoring> {
  if (metrics.length > MAX_LOGGED_METRICS) throw limitExceeded(`Give at most ${MAX_LOGGED_METRICS} metrics.`);
  if (metrics.some(({ sources }) => sources?.some(({ scored, unscored }) => scored < 0 || unscored < 0)))
    throw badInput('sources: scored and unscored cannot be negative.');
  const { projectId, name } = await lockExperiment(tx, experimentId);
  const runIds = [...new Set(givenIds)].sort((a, b) => a - b);
  if ((await tx.evaluationRun.count({ where: { experimentId, id: { in: runIds } } })) < runIds.length)
    throw conflict(`runIds: not all of these are runs of ${quoted(name)}.`);
  const figures = Object.fromEntries(
    metrics.map(({ name, value, sources, version }) => [
      name,
      value == null ? null : { value, sources: sources ?? undefined, version: version ?? undefined },
    ]),
  );
  const latest = await tx.runEvaluatorStep.findFirst({
    where: { scoring: { experimentId }, kind: 'client', runIds: { equals: runIds } },
    include: { scoring: true },
    orderBy: { scoringId: 'desc' },
  });
  if (latest && canonicalJson(latest.figures) === canonicalJson(figures)) return latest.scoring;
  const status = 'COMPLETED';
  const evaluation = { name: 'client', kind: 'client', pluginVersion: '', sourceHash: '', config: {}, runIds, figures };
  const ended = { status, total: 0, finishedAt: new Date(), forComparison: true } as const;
  return tx.scoring.create({
    data: { projectId, experimentId, ...ended, runEvaluations: { create: { ...evaluation, status } } },
  });
}
