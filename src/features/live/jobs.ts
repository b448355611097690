import { groupBy } from '../../base/lists.ts';
import type { Db, LiveInteraction } from '../../db/client.ts';
import { causeOfFailure } from '../../db/failures.ts';
import { notify } from '../../db/notifications.ts';
import { recordSet, rows, type Sql, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { CANCELLED, whileWanted } from '../../jobs/cancellation.ts';
import { handle, type JobHandlers, type JobRun } from '../../jobs/queue.ts';
import { defaultSet } from '../metrics-sets/default-set.ts';
import { entriesOf } from '../metrics-sets/entries.ts';
import { recordScores, type ScoreDraft } from '../scores/scores.ts';
import { evaluateEntry, type Unscored } from './evaluate.ts';
import { type LiveScoring, liveTopic, locked, scoreLiveJob } from './interactions.ts';

/** With the queue's growing delays, an outage of about four minutes is waited out. */
const MAX_ATTEMPTS = 6;

interface Judged {
  id: number;
  round: number;
  scores: ScoreDraft[];
  unscored: Unscored[];
}

/** Those that no later scoring has overtaken, and that this one has not finished. */
const stillDue = (rounds: LiveScoring['rounds']): Sql =>
  sql`${locked(rounds)} and id || ' ' || round = any (${rounds.map(({ id, round }) => `${id} ${round}`)}::text[]) and judge_status in ('PENDING', 'RUNNING')`;

function conclude({
  scores,
  unscored,
}: Judged): Pick<LiveInteraction, 'judgeStatus' | 'scoreWarning' | 'errorMessage'> {
  const troubles = unscored
    .flatMap(({ name, status, reason }) => (status === 'SKIPPED' ? [] : `${name}: ${reason}`))
    .join('\n');
  if (scores.length === 0 && unscored.some(({ status }) => status === 'ERROR'))
    return { judgeStatus: 'ERROR', scoreWarning: null, errorMessage: troubles };
  const nothing = scores.length === 0 ? 'No evaluator of the metrics set applies to it.' : null;
  return { judgeStatus: 'SCORED', scoreWarning: troubles || nothing, errorMessage: null };
}

async function store(tx: Db, projectId: number, judged: Judged[]): Promise<void> {
  const due = await rows<{ id: number; key: string }>(
    tx,
    sql`select id, key from live_interaction where ${stillDue(judged)}`,
  );
  const ours = judged.filter(({ id }) => due.some((row) => row.id === id));
  const current = await recordScores(
    tx,
    projectId,
    ours.flatMap(({ scores }) => scores),
  );
  // A metric that gave a score last time and none now must not seem to have one.
  await tx.$executeRaw`
    update score set current_key = null where project_id = ${projectId} and interaction_key = any (${due.map(({ key }) => key)}::text[])
      and source = 'EVALUATOR' and current_key is not null and id <> all (${current.map(({ id }) => id)}::int[])`;
  const endings = ours.map((one) => ({ id: one.id, unscored: one.unscored, ...conclude(one) }));
  await tx.$executeRaw`
    update live_interaction set (judge_status, score_warning, error_message, unscored, scored_at, updated_at) =
      (r."judgeStatus", r."scoreWarning", r."errorMessage", r.unscored, now(), clock_timestamp())
    from ${recordSet(endings, 'r', 'id int, "judgeStatus" judge_status, "scoreWarning" text, "errorMessage" text, unscored json')}
    where live_interaction.id = any (${ours.map(({ id }) => id)}::int[]) and live_interaction.id = r.id`;
  await notify(tx, liveTopic(projectId));
}

async function scoreInteractions(
  services: Services,
  { projectId, freshSince }: LiveScoring,
  interactions: LiveInteraction[],
  signal: AbortSignal,
): Promise<Judged[]> {
  const judged: Judged[] = [];
  const options = { projectId, freshSince: freshSince ? new Date(freshSince) : undefined, signal };
  for (const [setId, group] of groupBy(interactions, ({ metricsSetId }) => metricsSetId)) {
    const entries = await entriesOf(services.db, setId ?? (await defaultSet(services.db, projectId)).id);
    const byEntry = await Promise.all(
      entries.filter(({ enabled }) => enabled).map((entry) => evaluateEntry(services, entry, group, options)),
    );
    for (const [at, { id, round }] of group.entries()) {
      const all = byEntry.flatMap((verdicts) => verdicts[at] ?? []);
      judged.push({
        id,
        round,
        scores: all.filter((one) => 'type' in one),
        unscored: all.filter((one) => 'reason' in one),
      });
    }
  }
  return judged;
}

export function liveJobs(services: Services): JobHandlers {
  const { db, log, ownWork } = services;

  async function run(work: LiveScoring, { attempt, signal }: JobRun): Promise<void> {
    const { projectId, rounds } = work;
    const interactions = await rows<LiveInteraction>(
      db,
      sql`update live_interaction set judge_status = 'RUNNING', updated_at = clock_timestamp() where ${stillDue(rounds)} returning *`,
    );
    if (interactions.length === 0) return;
    await notify(db, liveTopic(projectId));
    const lastChance = attempt >= MAX_ATTEMPTS;
    const plugins = services.plugins.forProject(projectId);
    const judged = await whileWanted(
      async () => (await db.liveInteraction.count({ where: { OR: rounds } })) > 0,
      signal,
      (wanted) => scoreInteractions({ ...services, plugins }, work, interactions, wanted),
    ).catch((error: unknown): Judged[] => {
      if (signal.aborted || !lastChance) throw error;
      log.error({ err: error, projectId }, 'giving up on live interactions');
      const unscored: Unscored[] = [
        { name: 'scoring', status: 'ERROR', reason: `It failed ${attempt} times. ${causeOfFailure(error)}` },
      ];
      return interactions.map(({ id, round }) => ({ id, round, scores: [], unscored }));
    });
    if (judged === CANCELLED) return;
    const settled = judged.filter(({ unscored }) => lastChance || !unscored.some(({ retryable }) => retryable));
    await db.$transaction((tx) => store(tx, projectId, settled));
    if (settled.length < judged.length)
      throw new Error('A model is unavailable, so live interactions wait for another attempt.');
  }

  return ownWork ? {} : { waitingHandlers: handle(scoreLiveJob, run) };
}
