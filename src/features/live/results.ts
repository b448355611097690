// The results of live scoring. Scores, skips and errors are all rows of the table `score`.
import { contentHash } from '../../base/content-hash.ts';
import type { Db, LiveInteraction, ResultStatus } from '../../db/client.ts';
import { recordSet, sql } from '../../db/sql.ts';
import { MAX_ID_LENGTH, recordScores, type ScoreDraft } from '../scores/scores.ts';
import type { InteractionContent } from './interactions.ts';

/** The label of an error whose evaluator could not run at all. */
export const UNAVAILABLE = 'unavailable';

export interface LiveResult extends Omit<ScoreDraft, 'place' | 'type' | 'source'> {
  status: ResultStatus;
  /** A provider was unavailable, so trying later may help. */
  retryable?: boolean;
}

export interface Evaluated {
  interaction: LiveInteraction;
  content: InteractionContent;
  results: LiveResult[];
}

type Brief = Pick<LiveResult, 'name' | 'status' | 'label' | 'explanation'>;

export const reasonsOf = (results: Brief[]): string =>
  results.map(({ name, explanation }) => `${name}: ${explanation}`).join('\n');

/** What an interaction's results come to. */
export function outcomeOf(results: Brief[]): { status: 'SCORED' | 'ERROR'; warning?: string; error?: string } {
  const errors = results.filter(({ status }) => status === 'ERROR');
  if (results.some(({ status }) => status === 'SCORED'))
    return { status: 'SCORED', warning: reasonsOf(errors) || undefined };
  if (errors.some(({ label }) => label !== UNAVAILABLE)) return { status: 'ERROR', error: reasonsOf(errors) };
  return { status: 'SCORED', warning: reasonsOf(errors) || 'No evaluator of the metrics set applies to it.' };
}

/** Puts these results in the place of the interactions' earlier ones. Call it in a transaction. */
export async function replaceResults(tx: Db, projectId: number, evaluated: Evaluated[]): Promise<void> {
  const all = evaluated.flatMap(({ interaction: { key, traceId, spanId, ...named }, content, results }) => {
    // A trace may name its session at greater length than a score may. The key finds it all the same.
    const sessionId = named.sessionId && named.sessionId.length <= MAX_ID_LENGTH ? named.sessionId : null;
    const subjectHash = contentHash([content.question, content.answer, content.history, content.documents]);
    return results.map((result) => ({ ...result, interactionKey: key, traceId, spanId, sessionId, subjectHash }));
  });
  const drafts = all.flatMap(({ status, ...score }): ScoreDraft | never[] =>
    status === 'SCORED' ? { ...score, place: score.name, source: 'EVALUATOR', type: 'NUMERIC' } : [],
  );
  const current = await recordScores(tx, projectId, drafts);
  const theirs = sql`project_id = ${projectId} and source = 'EVALUATOR'
    and interaction_key = any (${evaluated.map(({ interaction }) => interaction.key)}::text[])`;
  // A metric that gave a score last time and none now must not seem to have one.
  await tx.$executeRaw`
    update score set current_key = null
    where ${theirs} and current_key is not null and id <> all (${current.map(({ id }) => id)}::bigint[])`;
  // Nobody can review a skip or an error, so earlier ones need not be kept.
  await tx.$executeRaw`delete from score where ${theirs} and status <> 'SCORED'`;
  const unscored = all.filter(({ status }) => status !== 'SCORED');
  const columns = `"interactionKey" text, "traceId" text, "spanId" text, "sessionId" text, name text, kind text,
    status result_status, label text, explanation text`;
  await tx.$executeRaw`
    insert into score (project_id, type, source, content_hash, interaction_key, trace_id, span_id, session_id, name, kind,
      status, label, explanation)
    select ${projectId}, 'NUMERIC', 'EVALUATOR', '', r.* from ${recordSet(unscored, 'r', columns)}`;
}
