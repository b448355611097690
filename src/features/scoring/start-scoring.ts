import { conflict, limitExceeded } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Scoring } from '../../db/client.ts';
import type { Services } from '../../graphql/context.ts';
import { MAX_INT } from '../../graphql/global-id.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { enqueueChunks } from './chunks.ts';
import { settleScoring } from './lifecycle.ts';
import { type Choice, planRuns } from './plan-runs.ts';

/** Adds a run for each metric and queues the work, in one transaction. Earlier runs stay as they are. */
export async function startScoring({ db, plugins }: Services, experimentId: number, choice: Choice): Promise<Scoring> {
  // The plugins may still be loading, and no lock should be held meanwhile.
  await plugins.catalog();
  return db.$transaction(async (tx) => {
    const experiment = await lockExperiment(tx, experimentId);
    if (experiment.outputCount === 0)
      throw conflict(`Experiment ${quoted(experiment.name)} has no outputs to score yet.`);
    const { set, runs: planned } = await planRuns(tx, plugins, experiment, choice);
    const owner = { projectId: experiment.projectId, experimentId };
    const outputs = experiment.itemCount * experiment.trials;
    const total = outputs * planned.filter(({ skipReason }) => !skipReason).length;
    if (total > MAX_INT) throw limitExceeded(`One scoring makes at most ${MAX_INT} results.`);

    const scoring = await tx.scoring.create({ data: { ...owner, metricsSetId: set?.id, total } });
    const skipped = { status: 'COMPLETED', total: 0, finishedAt: new Date() } as const;
    const runs = await tx.evaluationRun.createManyAndReturn({
      data: planned.map((run) => ({
        ...run,
        ...owner,
        scoringId: scoring.id,
        total: outputs,
        ...(run.skipReason && skipped),
      })),
    });
    await tx.experiment.update({ where: { id: experimentId }, data: { status: 'RUNNING' } });
    if (total === 0) return settleScoring(tx, scoring);
    await enqueueChunks(
      tx,
      experiment,
      scoring.id,
      runs.flatMap(({ id, skipReason }) => (skipReason ? [] : [id])),
    );
    return scoring;
  });
}
