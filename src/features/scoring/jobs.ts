import { ExpectedError } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { EvaluationRun } from '../../db/client.ts';
import { causeOfFailure } from '../../db/failures.ts';
import { pluginsOf } from '../../evaluation/pin.ts';
import type { Services } from '../../graphql/context.ts';
import { CANCELLED, whileWanted } from '../../jobs/cancellation.ts';
import { abilitiesOfLiveWorkers } from '../../jobs/heartbeat.ts';
import { handle, type JobHandlers, type JobRun, MAX_ATTEMPTS } from '../../jobs/queue.ts';
import { removeOrphanedAccounts } from '../../models/judging/accounts.ts';
import { outputsArrivedJob } from '../experiments/arrivals.ts';
import { ActiveRuns } from './active-runs.ts';
import { type Chunk, enqueueSlots, judgeChunkJob, queueChunks, runFlag, scoreChunkJob } from './chunks.ts';
import { cancelAbandoned } from './following.ts';
import { evaluateRunsJob, failRuns } from './lifecycle.ts';
import { Pace } from './pace.ts';
import { evaluateRuns } from './run-evaluators.ts';
import { ACTIVE, pinOf } from './runs.ts';
import { scoreChunk } from './score-chunk.ts';

/** Long enough for a worker that has the plugin to restart. */
const WAIT_FOR_PLUGIN_MS = 20_000;
const TIDY_EVERY_MS = 3_600_000;

const abilityOf = ({ kind, sourceHash }: { kind: string; sourceHash: string | null }): string =>
  `${kind} ${sourceHash}`;

const hasPlugins = (run: EvaluationRun, abilities: string[]): boolean =>
  pluginsOf(pinOf(run)).every((plugin) => abilities.includes(abilityOf(plugin)));

/** A worker scores a run only with the very plugin that the run recorded, and leaves the others to its peers. */
export function scoringJobs(services: Services): JobHandlers {
  const { db, plugins, log, ownWork } = services;
  const isOwn = (scoringId: number | null): boolean =>
    !ownWork || (scoringId !== null && ownWork.scorings.has(scoringId));
  const pace = new Pace();
  let tidyAt = 0;
  const activeRuns = new ActiveRuns(services);
  /** Runs that this worker cannot score, each with the last time that some worker could. */
  const refused = new Map<number, number>();
  const abilities = async (): Promise<string[]> => (await plugins.versions()).map(abilityOf);

  /** A CLI process may take jobs that others queued, but not ones that call a model or run code. */
  const canScore = (planned: EvaluationRun, mine: string[]): boolean =>
    hasPlugins(planned, mine) && (planned.uses.length === 0 || isOwn(planned.scoringId));

  async function run(chunk: Chunk, { attempt, signal }: JobRun): Promise<void> {
    const scoring = await db.scoring.findUnique({
      where: { id: chunk.scoringId },
      include: { runs: { where: { id: { in: chunk.runIds }, status: { in: ACTIVE } }, orderBy: { id: 'asc' } } },
    });
    if (!scoring?.runs.length) return;
    try {
      const mine = await abilities();
      const lacking = scoring.runs.filter((candidate) => !canScore(candidate, mine));
      for (const { id } of lacking) refused.set(id, refused.get(id) ?? Date.now());
      if (lacking.length > 0) return await queueChunks(db, scoring.runs, [chunk]);
      const { runs } = scoring;
      const active = runs.map((each) => activeRuns.of(scoring, each));
      const where = { id: { in: runs.map(({ id }) => id) }, status: { in: ACTIVE } };
      const ending = await whileWanted(
        async () => (await db.evaluationRun.count({ where })) === runs.length,
        signal,
        (wanted) => scoreChunk(services, chunk, { scoring, active, pace, signal: wanted }),
      );
      // If only some of the runs ended, the others still need this chunk.
      if (ending === CANCELLED) await run(chunk, { attempt, signal });
    } catch (error) {
      if (error instanceof ExpectedError) return failRuns(db, scoring, chunk.runIds, error.message);
      if (signal.aborted || attempt < MAX_ATTEMPTS) throw error;
      log.error({ err: error, scoringId: scoring.id }, 'giving up on a scoring');
      await failRuns(db, scoring, chunk.runIds, `Scoring failed ${attempt} times. ${causeOfFailure(error)}`);
    }
  }

  async function runRunEvaluators(payload: { scoringId: number }, { signal }: JobRun): Promise<void> {
    const { scoringId } = payload;
    const activeScoring = () => db.scoring.findUnique({ where: { id: scoringId, status: { in: ACTIVE } } });
    const scoring = await activeScoring();
    if (!scoring) return;
    const { projectId } = scoring;
    if (!isOwn(scoringId))
      return evaluateRunsJob.enqueue(db, [{ payload, projectId, runAt: new Date(Date.now() + 2_000) }]);
    await whileWanted(
      async () => (await activeScoring()) !== null,
      signal,
      (wanted) => evaluateRuns({ ...services, plugins: plugins.forProject(projectId) }, scoringId, wanted),
    );
  }

  async function failForLackOfPlugin({ id, scoringId, experimentId, kind }: EvaluationRun): Promise<void> {
    if (scoringId === null) return;
    const problem = (await plugins.catalog()).problems.find((known) => known.kind === kind)?.message;
    const advice = problem ?? 'Give every process the same plugins, then score again.';
    const cause = `No worker has the plugin ${quoted(kind)} as it was when scoring began. ${advice}`;
    await failRuns(db, { id: scoringId, experimentId }, [id], cause);
  }

  async function sweep(): Promise<void> {
    await cancelAbandoned(db);
    if (Date.now() > tidyAt) {
      tidyAt = Date.now() + TIDY_EVERY_MS;
      await removeOrphanedAccounts(db);
    }
    if (refused.size === 0) return;
    const known = [...refused];
    const ids = known.map(([id]) => id);
    const waiting = await db.evaluationRun.findMany({ where: { id: { in: ids }, status: { in: ACTIVE } } });
    const ofAnyWorker = await abilitiesOfLiveWorkers(db);
    const mine = await abilities();
    for (const [id, since] of known) {
      const waiter = waiting.find((candidate) => candidate.id === id);
      if (!waiter || canScore(waiter, mine)) refused.delete(id);
      else if (hasPlugins(waiter, [...ofAnyWorker]) || !isOwn(waiter.scoringId)) refused.set(id, Date.now());
      else if (Date.now() - since > WAIT_FOR_PLUGIN_MS) await failForLackOfPlugin(waiter);
    }
  }

  return {
    handlers: {
      ...handle(scoreChunkJob, run),
      ...handle(outputsArrivedJob, ({ scoringId, slots }) =>
        db.$transaction((tx) => enqueueSlots(tx, scoringId, slots)),
      ),
      ...handle(evaluateRunsJob, runRunEvaluators),
    },
    waitingHandlers: handle(judgeChunkJob, run),
    abilities,
    sweep,
    refusedFlags: () => [...refused.keys()].map(runFlag),
  };
}
