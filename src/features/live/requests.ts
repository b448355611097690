// Scoring on request. Each trace, span or session gets an interaction, which holds its status and its results.

import { contentHash } from '../../base/content-hash.ts';
import { notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, LiveSubject } from '../../db/client.ts';
import { recordSet, rowForEach, rows, sql } from '../../db/sql.ts';

export type Requested = {
  place: string;
  subject: Exclude<LiveSubject, 'INTERACTION'>;
  traceId?: string;
  spanId?: string;
  sessionId?: string;
};

const ID_COLUMNS = '"traceId" text, "spanId" text, "sessionId" text';

export const keyOfTrace = (traceId: string): string => `trace:${traceId}`;

/** Gives the id of each one's interaction, and makes those that are new. The job fills in their content. */
export async function interactionsFor(tx: Db, projectId: number, requested: Requested[]): Promise<number[]> {
  const present = await rowForEach(
    tx,
    requested,
    ID_COLUMNS,
    sql`select from trace where (project_id, session_id) = (${projectId}, k."sessionId")
        union all select from trace where (project_id, trace_id) = (${projectId}, k."traceId")
          and (k."spanId" is null or exists (select from span where (trace_row_id, span_id) = (trace.id, k."spanId")))`,
  );
  const records = requested.map(({ place, subject, traceId, spanId, sessionId }, at) => {
    if (!present[at])
      throw notFound(
        `${place}: the project has no ${subject.toLowerCase()} ${quoted(`${sessionId ?? spanId ?? traceId}`)}.`,
      );
    // A trace shares its interaction with live rules. The other keys are hashes, so that no external id is the same.
    const externalId = subject === 'TRACE' && traceId ? keyOfTrace(traceId) : undefined;
    const key = externalId ?? contentHash([subject, traceId, spanId, sessionId]);
    return { key, externalId, subject, traceId, spanId, sessionId };
  });
  const stored = await rows<{ id: number; key: string }>(
    tx,
    sql`insert into live_interaction (project_id, question, answer, updated_at, key, external_id, subject, trace_id, span_id, session_id)
        select distinct on (key) ${projectId}, '', '', clock_timestamp(), r.*
        from ${recordSet(records, 'r', `key text, "externalId" text, subject live_subject, ${ID_COLUMNS}`)} order by key
        on conflict (project_id, key) do update set (subject, trace_id) = (excluded.subject, excluded.trace_id) returning id, key`,
  );
  const ids = new Map(stored.map(({ id, key }) => [key, id]));
  return records.flatMap(({ key }) => ids.get(key) ?? []);
}
