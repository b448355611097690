import { cleanText } from '../../base/clean.ts';
import { contentHash } from '../../base/content-hash.ts';
import { Problems } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import { MAX_NAME_LENGTH } from '../../base/names.ts';
import type { Db, Score, ScoreSource, ScoreType } from '../../db/client.ts';
import { recordSet, rows, sql } from '../../db/sql.ts';

export const MAX_ID_LENGTH = 255;

type Optional =
  | 'externalId'
  | 'traceId'
  | 'spanId'
  | 'interactionKey'
  | 'sessionId'
  | 'runKey'
  | 'value'
  | 'label'
  | 'passed'
  | 'explanation'
  | 'author'
  | 'kind'
  | 'judgeModel'
  | 'promptVersion'
  | 'costUsd';

export interface ScoreDraft extends Partial<Pick<Score, Optional>> {
  place: string;
  name: string;
  type: ScoreType;
  source: ScoreSource;
  metadata?: Json;
  /** A hash of what was scored, if that can change. The same value for other content is then a new score. */
  subjectHash?: string;
}

export function faultOfScore(draft: ScoreDraft): string | undefined {
  const { name, traceId, spanId, interactionKey, sessionId, runKey, judgeModel, metadata } = draft;
  if (!name.trim() || name.length > MAX_NAME_LENGTH) return `name must have 1 to ${MAX_NAME_LENGTH} characters.`;
  if (!(traceId || interactionKey || sessionId || runKey))
    return 'it has no subject. Name a trace, a live interaction or a session.';
  if (spanId && !traceId) return 'spanId needs its traceId.';
  const ids = [
    traceId,
    spanId,
    interactionKey,
    sessionId,
    runKey,
    draft.externalId,
    draft.kind,
    judgeModel,
    draft.promptVersion,
  ];
  if (ids.some((id) => id && id.length > MAX_ID_LENGTH)) return `an id is longer than ${MAX_ID_LENGTH} characters.`;
  if (judgeModel && draft.passed == null) return "a judge's score must say whether it passed.";
  return metadata == null || isObject(metadata) ? undefined : 'metadata must be a JSON object.';
}

function rowOf({ place: _, costUsd, ...draft }: ScoreDraft) {
  const row = { ...cleanText(draft), traceId: draft.traceId?.toLowerCase(), spanId: draft.spanId?.toLowerCase() };
  const { externalId, traceId, spanId, interactionKey, sessionId, runKey, name, source, author } = row;
  const identity = externalId ?? [traceId, spanId, interactionKey, sessionId, runKey, name, source, author];
  const content = Object.entries(row)
    .filter(([, value]) => value != null)
    .sort(([a], [b]) => a.localeCompare(b));
  return {
    ...row,
    costUsd,
    currentKey: contentHash(identity).slice(0, 32),
    contentHash: contentHash(content).slice(0, 32),
  };
}

const COLUMNS = `"currentKey" text, "contentHash" text, "externalId" text, "traceId" text, "spanId" text, "interactionKey" text,
  "sessionId" text, "runKey" text, name text, type score_type, value float8, label text, passed bool, explanation text, metadata json,
  source score_source, author text, kind text, "judgeModel" text, "promptVersion" text, "costUsd" float8`;

/**
 * Stores scores, all or none, and gives one for each draft. The same score again changes nothing; another value takes
 * the place of the old, which stays for its reviews. Call it in a transaction.
 */
export async function recordScores(tx: Db, projectId: number, drafts: ScoreDraft[]): Promise<Score[]> {
  const problems = new Problems();
  for (const draft of drafts) {
    const fault = faultOfScore(draft);
    if (fault) problems.add(draft.place, fault);
  }
  problems.throwIfAny();
  const given = drafts.map(rowOf);
  const latest = [...new Map(given.map((row) => [row.currentKey, row])).values()];
  const stored = new Map<string | null, Score>();
  // A writer that loses a race for a key finds the winner's row, and replaces it in the next round.
  for (
    let waiting = latest;
    waiting.length > 0;
    waiting = waiting.filter((row) => stored.get(row.currentKey)?.contentHash !== row.contentHash)
  ) {
    const keys = waiting.map(({ currentKey }) => currentKey);
    const hashes = new Set(waiting.map((row) => row.contentHash));
    const standing = await rows<Pick<Score, 'id' | 'contentHash'>>(
      tx,
      sql`select id, content_hash from score where project_id = ${projectId} and current_key = any (${keys}::text[]) order by current_key for no key update`,
    );
    const replaced = standing.flatMap(({ id, contentHash: hash }) => (hashes.has(hash) ? [] : id));
    if (replaced.length > 0)
      await tx.$executeRaw`update score set current_key = null where id = any (${replaced}::bigint[])`;
    await tx.$executeRaw`
      insert into score (project_id, current_key, content_hash, external_id, trace_id, span_id, interaction_key, session_id, run_key, name,
        type, value, label, passed, explanation, metadata, source, author, kind, judge_model, prompt_version, cost_usd)
      select ${projectId}, r.* from ${recordSet(waiting, 'r', COLUMNS)} order by "currentKey" on conflict do nothing`;
    const found = await rows<Score>(
      tx,
      sql`select * from score where project_id = ${projectId} and current_key = any (${keys}::text[])`,
    );
    for (const score of found) stored.set(score.currentKey, score);
  }
  return given.flatMap(({ currentKey }) => stored.get(currentKey) ?? []);
}
