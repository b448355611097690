// The server judges an arena's matches once its models have answered: each is a pairwise scoring for comparison.
import { badInput } from '../../base/errors.ts';
import type { Arena, Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { firstRow } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { HEAD_TO_HEAD, matchesOf, type PairwiseSettings } from '../../runner/arena/matches.ts';
import { settingDifferences } from '../evaluators/settings.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { planAgainst, planRun } from '../scoring/plan-runs.ts';
import { isActive } from '../scoring/runs.ts';
import { insertScoring } from '../scoring/start-scoring.ts';
import { matchRunOf } from './preferences.ts';
import { spendingOf } from './scorings.ts';

/** The experiments of the models that made all their calls. One that stopped early is not ranked. */
const finishedOnly = (experiments: Experiment[]): Experiment[] =>
  experiments.filter(({ outputCount, itemCount, trials }) => outputCount === itemCount * trials);

const experimentsOf = (db: Db, arenaId: number): Promise<Experiment[]> =>
  db.experiment.findMany({ where: { arenaEntry: { arenaId } }, orderBy: { id: 'asc' } });

/** Starts the matches that have something left to judge. Each keeps its good results, unless outputs have changed. */
export async function startMatches(tx: Db, services: Services, arena: Arena): Promise<void> {
  const metric = { name: HEAD_TO_HEAD, ...(arena.pairwise as PairwiseSettings), threshold: null, evaluatorId: null };
  const experiments: Experiment[] = [];
  for (const { id } of await experimentsOf(tx, arena.id)) experiments.push(await lockExperiment(tx, id));
  for (const { baseline, candidate } of matchesOf(finishedOnly(experiments))) {
    const planned = await planAgainst(tx, await planRun(tx, services, candidate, metric), candidate, baseline);
    if (planned.skipReason) throw badInput(planned.skipReason);
    const latest = await firstRow<EvaluationRun>(tx, matchRunOf(candidate.id, baseline.id));
    const isAlike = latest && !latest.stale && (await settingDifferences(services, latest, planned)).length === 0;
    const earlier = isAlike ? latest : undefined;
    if (earlier && (isActive(earlier) || earlier.scored + earlier.skipped === earlier.total)) continue;
    const options = { ...spendingOf(arena), comparison: { otherRuns: [] } };
    await insertScoring(tx, services, candidate, [{ ...planned, retryOfId: earlier?.id }], options);
  }
}

/** Why a match could not be judged to its end, if that is so. */
export async function matchFailure(db: Db, arenaId: number): Promise<string | undefined> {
  for (const { baseline, candidate } of matchesOf(finishedOnly(await experimentsOf(db, arenaId)))) {
    const run = await firstRow<EvaluationRun>(db, matchRunOf(candidate.id, baseline.id));
    if (run?.status === 'FAILED' || run?.status === 'CANCELLED') return run.error ?? 'Its scoring was cancelled.';
  }
  return undefined;
}
