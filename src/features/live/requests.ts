// Each trace, span or session that is asked for or that a rule takes gets an interaction, which holds its results.

import { contentHash } from '../../base/content-hash.ts';
import { notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, LiveSubject } from '../../db/client.ts';
import { recordSet, rowForEach, rows, sql } from '../../db/sql.ts';
import { queueScoring, startOver } from './interactions.ts';

export type Requested = {
  place: string;
  subject: Exclude<LiveSubject, 'INTERACTION'>;
  traceId?: string;
  spanId?: string;
  sessionId?: string;
};

const ID_COLUMNS = '"traceId" text, "spanId" text, "sessionId" text';

export const keyOfTrace = (traceId: string): string => `trace:${traceId}`;

/** A trace's key is its external id. The other keys are hashes, so that no external id is the same. */
export const keyOf = ({ subject, traceId, spanId, sessionId }: Omit<Requested, 'place'>): string =>
  subject === 'TRACE' && traceId ? keyOfTrace(traceId) : contentHash([subject, traceId, spanId, sessionId]);

/** A span or a session that a rule has taken. `fingerprint` stands for all that has arrived of it. */
export type Taken = Omit<Requested, 'place'> & { metricsSetId: number | null; fingerprint: string };

/** Queues those that are new or have changed, so that a job which runs twice scores nothing twice. */
export async function takeForRules(tx: Db, projectId: number, taken: Taken[]): Promise<void> {
  if (taken.length === 0) return;
  const records = taken.map((one) => ({ ...one, key: keyOf(one) }));
  const columns = `key text, subject live_subject, ${ID_COLUMNS}, "metricsSetId" int, fingerprint text`;
  const rounds = await rows<{ id: number; round: number }>(
    tx,
    sql`insert into live_interaction (project_id, question, answer, updated_at, key, subject, trace_id, span_id, session_id, metrics_set_id, fingerprint)
        select ${projectId}, '', '', clock_timestamp(), r.* from ${recordSet(records, 'r', columns)} order by key
        on conflict (project_id, key) do update
        set (metrics_set_id, fingerprint) = (excluded.metrics_set_id, excluded.fingerprint), ${startOver}
        where live_interaction.fingerprint is distinct from excluded.fingerprint returning id, round`,
  );
  await queueScoring(tx, projectId, rounds);
}

/** Throws `notFound` for the first that the project lacks. */
export async function checkPresent(tx: Db, projectId: number, requested: Requested[]): Promise<void> {
  const present = await rowForEach(
    tx,
    requested,
    ID_COLUMNS,
    sql`select from trace where (project_id, session_id) = (${projectId}, k."sessionId")
        union all select from trace where (project_id, trace_id) = (${projectId}, k."traceId")
          and (k."spanId" is null or exists (select from span where (trace_row_id, span_id) = (trace.id, k."spanId")))`,
  );
  const absent = requested.find((_, at) => !present[at]);
  if (!absent) return;
  const { place, subject, traceId, spanId, sessionId } = absent;
  throw notFound(
    `${place}: the project has no ${subject.toLowerCase()} ${quoted(`${sessionId ?? spanId ?? traceId}`)}.`,
  );
}

/** Gives the id of each one's interaction, and makes those that are new. The job fills in their content. */
export async function interactionsFor(tx: Db, projectId: number, requested: Requested[]): Promise<number[]> {
  await checkPresent(tx, projectId, requested);
  const records = requested.map(({ subject, traceId, spanId, sessionId }) => {
    const key = keyOf({ subject, traceId, spanId, sessionId });
    return { key, externalId: subject === 'TRACE' ? key : undefined, subject, traceId, spanId, sessionId };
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
