// The job that scores live interactions.
import { groupBy } from '../../base/lists.ts';
import type { Db, LiveInteraction } from '../../db/client.ts';
import { causeOfFailure } from '../../db/failures.ts';
import { notify } from '../../db/notifications.ts';
import { recordSet, rows, type Sql, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { CANCELLED, whileWanted } from '../../jobs/cancellation.ts';
import { handle, type JobHandlers, type JobRun, MAX_ATTEMPTS } from '../../jobs/queue.ts';
import { responseCache } from '../../models/judging/cache.ts';
import { storedResponses } from '../../models/judging/stored-responses.ts';
import { defaultSet } from '../metrics-sets/default-set.ts';
import { entriesOf } from '../metrics-sets/entries.ts';
import { liveBudget } from './budget.ts';
import { evaluateEntry, type LiveOptions } from './evaluate.ts';
import { scoreQuietSessions } from './from-sessions.ts';
import {
  CONTENT_COLUMNS,
  type InteractionContent,
  type LiveScoring,
  liveTopic,
  locked,
  scoreLiveJob,
} from './interactions.ts';
import { type Evaluated, outcomeOf, replaceResults } from './results.ts';
import { readSubjects } from './subjects.ts';

/** A condition that locks the interactions which are still in these rounds and not yet scored. */
const stillDue = (rounds: LiveScoring['rounds']): Sql =>
  locked(
    rounds,
    sql`id || ' ' || round = any (${rounds.map(({ id, round }) => `${id} ${round}`)}::text[]) and judge_status in ('PENDING', 'RUNNING')`,
  );

async function store(tx: Db, projectId: number, evaluated: Evaluated[]): Promise<void> {
  const rounds = evaluated.map(({ interaction }) => interaction);
  const due = await rows<{ id: number }>(tx, sql`select id from live_interaction where ${stillDue(rounds)}`);
  const ids = due.map(({ id }) => id);
  const ours = evaluated.filter(({ interaction }) => ids.includes(interaction.id));
  await replaceResults(tx, projectId, ours);
  const endings = ours.map(({ interaction: { id }, results }) => ({ id, status: outcomeOf(results).status }));
  await tx.$executeRaw`
    update live_interaction live set (judge_status, scored_at, updated_at) = (r.status, now(), clock_timestamp())
    from ${recordSet(endings, 'r', 'id bigint, status judge_status')} where live.id = any (${ids}::bigint[]) and live.id = r.id`;
  const contents = ours.flatMap(({ interaction: { id, subject }, content }) =>
    subject === 'INTERACTION' ? [] : { ...content, id },
  );
  await tx.$executeRaw`
    update live_interaction live set (question, answer, history, documents, tool_calls, metadata) =
      (r.question, r.answer, r.history, r.documents, r."toolCalls", r.metadata)
    from ${recordSet(contents, 'r', `id bigint, ${CONTENT_COLUMNS}`)} where live.id = any (${ids}::bigint[]) and live.id = r.id`;
  await notify(tx, liveTopic(projectId));
}

async function evaluateAll(
  services: Services,
  interactions: LiveInteraction[],
  options: LiveOptions,
): Promise<Evaluated[]> {
  const { db } = services;
  const evaluated: Evaluated[] = [];
  for (const [setId, group] of groupBy(interactions, ({ metricsSetId }) => metricsSetId)) {
    const entries = await entriesOf(db, setId ?? (await defaultSet(db, options.projectId)).id);
    const readings = await readSubjects(db, group);
    const subjects = readings.map(({ subject }) => subject);
    const byEntry = await Promise.all(
      entries.filter(({ enabled }) => enabled).map((entry) => evaluateEntry(services, entry, subjects, options)),
    );
    for (const [at, { interaction, content }] of readings.entries())
      evaluated.push({ interaction, content, results: byEntry.flatMap((results) => results[at] ?? []) });
  }
  return evaluated;
}

export function liveJobs(services: Services): JobHandlers {
  const { db, log, ownWork } = services;

  async function run({ projectId, rounds, freshSince }: LiveScoring, { attempt, signal }: JobRun): Promise<void> {
    const interactions = await rows<LiveInteraction>(
      db,
      sql`update live_interaction set judge_status = 'RUNNING', updated_at = clock_timestamp() where ${stillDue(rounds)} returning *`,
    );
    if (interactions.length === 0) return;
    await notify(db, liveTopic(projectId));
    const lastChance = attempt >= MAX_ATTEMPTS;
    const plugins = services.plugins.forProject(projectId);
    const cache = responseCache(storedResponses(db, projectId, freshSince ? new Date(freshSince) : undefined));
    const budget = liveBudget(services, projectId);
    const evaluated = await whileWanted(
      async () => (await db.liveInteraction.count({ where: { OR: rounds } })) > 0,
      signal,
      (wanted) => evaluateAll({ ...services, plugins }, interactions, { projectId, cache, budget, signal: wanted }),
    )
      .catch((error: unknown): Evaluated[] => {
        if (signal.aborted || !lastChance) throw error;
        log.error({ err: error, projectId }, 'giving up on live interactions');
        const explanation = `It failed ${attempt} times. ${causeOfFailure(error)}`;
        return interactions.map((interaction) => ({
          interaction,
          content: interaction as InteractionContent,
          results: [{ name: 'scoring', status: 'ERROR', explanation }],
        }));
      })
      .finally(() => budget.store());
    if (evaluated === CANCELLED) return;
    const settled = evaluated.filter(({ results }) => lastChance || !results.some(({ retryable }) => retryable));
    await db.$transaction((tx) => store(tx, projectId, settled));
    if (settled.length < evaluated.length)
      throw new Error('A model is unavailable, so live interactions wait for another attempt.');
  }

  return ownWork ? {} : { waitingHandlers: handle(scoreLiveJob, run), sweep: () => scoreQuietSessions(db) };
}
