import { randomUUID } from 'node:crypto';
import { Problems } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import { groupBy, piecesOf } from '../../base/lists.ts';
import type { Db, LiveInteraction, LiveSubject } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { holdRow } from '../../db/references.ts';
import { recordSet, rows, type Sql, sql } from '../../db/sql.ts';
import { jobType } from '../../jobs/queue.ts';
import type { Document, ToolCall } from '../../plugin/index.ts';
import { MAX_ID_LENGTH } from '../scores/scores.ts';

const INTERACTIONS_PER_JOB = 10;

export type Turn = { role: string; content: string };

export interface InteractionContent {
  question: string;
  answer: string;
  history?: Turn[] | null;
  documents?: Document[] | null;
  toolCalls?: ToolCall[] | null;
  metadata?: Json;
}

export const CONTENT_COLUMNS =
  'question text, answer text, history json, documents json, "toolCalls" json, metadata json';

export interface InteractionDraft extends InteractionContent {
  place: string;
  externalId?: string | null;
  traceId?: string | null;
  metricsSetId?: number | null;
}

export interface LiveScoring {
  projectId: number;
  /** An interaction's round counts its scorings, so that a slow one cannot overwrite a later one. */
  rounds: { id: number; round: number }[];
  /** Cached answers from before this time are not used. */
  freshSince?: string;
}

export const scoreLiveJob = jobType<LiveScoring>('score_live');
export const liveTopic = (projectId: number): string => `live ${projectId}`;

export async function queueScoring(
  tx: Db,
  projectId: number,
  rounds: LiveScoring['rounds'],
  freshSince?: string,
): Promise<void> {
  if (rounds.length === 0) return;
  // Like a scoring's chunks, a large batch takes turns with what comes after it.
  const jobs = piecesOf(rounds, INTERACTIONS_PER_JOB).map((piece, priority) => ({
    payload: { projectId, rounds: piece, freshSince },
    projectId,
    priority,
  }));
  await scoreLiveJob.enqueue(tx, jobs);
  await notify(tx, liveTopic(projectId));
}

function faultOf({ question, answer, history, metadata, externalId, traceId }: InteractionDraft): string | undefined {
  if (!question.trim() || !answer.trim()) return `${question.trim() ? 'answer' : 'question'} is empty.`;
  if (externalId?.trim() === '') return 'externalId is empty. Give one, or leave it out.';
  if ([externalId, traceId].some((id) => (id?.length ?? 0) > MAX_ID_LENGTH))
    return `an id is longer than ${MAX_ID_LENGTH} characters.`;
  if (history?.some(({ role }) => !['user', 'assistant', 'system'].includes(role)))
    return 'each role in history must be "user", "assistant" or "system".';
  return metadata == null || isObject(metadata) ? undefined : 'metadata must be a JSON object.';
}

const content = (table: Sql): Sql =>
  sql`(${table}.question, ${table}.answer, ${table}.documents::text, ${table}.history::text, ${table}.tool_calls::text)`;
export const startOver = sql`judge_status = 'PENDING', round = live_interaction.round + 1, updated_at = clock_timestamp()`;

/**
 * Stores interactions and queues their scoring, all or none. A submitted one whose external id is known stays as it is.
 * One that stands for a trace is scored again if its content has changed. Call it in a transaction.
 */
export async function submitInteractions(
  tx: Db,
  projectId: number,
  drafts: InteractionDraft[],
  subject: LiveSubject = 'INTERACTION',
): Promise<LiveInteraction[]> {
  const problems = new Problems();
  for (const draft of drafts) {
    const fault = faultOf(draft);
    if (fault) problems.add(draft.place, fault);
  }
  problems.throwIfAny();
  for (const id of new Set(drafts.flatMap(({ metricsSetId }) => metricsSetId ?? [])))
    await holdRow(tx, 'metrics_set', id, projectId);

  const keyed = drafts.map((draft, at) => ({
    ...draft,
    at,
    key: draft.externalId ?? randomUUID(),
    traceId: draft.traceId?.toLowerCase(),
  }));
  const columns = `at int, key text, "externalId" text, "traceId" text, "metricsSetId" int, ${CONTENT_COLUMNS}`;
  const onConflict =
    subject !== 'INTERACTION'
      ? sql`update set (subject, question, answer, documents, history, metadata, tool_calls) =
            (excluded.subject, excluded.question, excluded.answer, excluded.documents, excluded.history, excluded.metadata, excluded.tool_calls), ${startOver}
          where ${content(sql`live_interaction`)} is distinct from ${content(sql`excluded`)}`
      : sql`nothing`;
  const written = await rows<{ id: number; round: number }>(
    tx,
    sql`insert into live_interaction (project_id, subject, key, external_id, question, answer, history, documents, tool_calls, metadata, trace_id, metrics_set_id, updated_at)
        select distinct on (key) ${projectId}, ${subject}::live_subject, key, "externalId", question, answer, history, documents, "toolCalls", metadata, "traceId", "metricsSetId", clock_timestamp()
        from ${recordSet(keyed, 'r', columns)} order by key, at on conflict (project_id, key) do ${onConflict} returning id, round`,
  );
  await queueScoring(tx, projectId, written);
  const stored = await rows<LiveInteraction>(
    tx,
    sql`select * from live_interaction where project_id = ${projectId} and key = any (${keyed.map(({ key }) => key)}::text[])`,
  );
  const byKey = new Map(stored.map((interaction) => [interaction.key, interaction]));
  return keyed.flatMap(({ key }) => byKey.get(key) ?? []);
}

/** Queues them for scoring. Their results stand until the new ones replace them. Call it in a transaction. */
export async function rescoreInteractions(
  tx: Db,
  interactions: Pick<LiveInteraction, 'id' | 'projectId'>[],
  { metricsSetId, bypassCache }: { metricsSetId?: number; bypassCache?: boolean | null },
): Promise<void> {
  for (const [projectId, group] of groupBy(interactions, (interaction) => interaction.projectId)) {
    if (metricsSetId !== undefined) await holdRow(tx, 'metrics_set', metricsSetId, projectId);
    const rounds = await rows<{ id: number; round: number }>(
      tx,
      sql`update live_interaction set ${startOver}, metrics_set_id = coalesce(${metricsSetId ?? null}::int, metrics_set_id)
          where ${locked(group)} returning id, round`,
    );
    await queueScoring(tx, projectId, rounds, bypassCache ? new Date().toISOString() : undefined);
  }
}

/**
 * A condition that locks those of these interactions that meet `still`. It uses the same order as submitting, so that
 * the two cannot deadlock. `still` is inside the locking query, because only there is it checked again after a wait.
 */
export const locked = (interactions: { id: number }[], still: Sql = sql`true`): Sql =>
  sql`id = any (array(select id from live_interaction where id = any (${interactions.map(({ id }) => id)}::bigint[]) and ${still} order by key for no key update))`;
