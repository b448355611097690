// The job that brings the index of words, and the values of fields, up to date with the traces.
import type { Database, Db, Trace } from '../../../db/client.ts';
import { databaseFailure } from '../../../db/failures.ts';
import { inSizedBatches } from '../../../db/sized-batches.ts';
import { recordSet, rows, sql } from '../../../db/sql.ts';
import type { Services } from '../../../graphql/context.ts';
import { handle, type JobHandlers, jobType } from '../../../jobs/queue.ts';
import { loadEnds } from '../contents.ts';
import { summarise } from '../summary.ts';
import { outlinesOf } from '../trace-rows.ts';
import { isBurstPassing, nextInBacklog, removeFromBacklog } from './backlog.ts';
import { termsOf } from './terms.ts';
import { type FieldValue, settleOrphans, storeValues, valuesOf } from './values.ts';

const TRACES_PER_READ = 200;
/** A deletion locks traces and values in an order of its own. This job gives way well before Postgres would end either. */
const LOCK_TIMEOUT = '100ms';

/** One runs at a time, so an earlier reading of a trace cannot overwrite a later one. */
const indexTracesJob = jobType<Record<string, never>>('index_traces', () => 'index_traces');

type Entry = { id: number; terms: string[]; values: FieldValue[] };

/** A trace of an earlier release lists no models until another job has read its spans, which may be later. */
async function withModels(db: Db, traces: Trace[]): Promise<Trace[]> {
  const unread = traces.flatMap(({ id, modelUsage }) => (modelUsage === null ? id : []));
  if (unread.length === 0) return traces;
  const models = new Map((await outlinesOf(db, unread)).map((spans, at) => [unread[at], summarise(spans).models]));
  return traces.map((trace) => ({ ...trace, models: models.get(trace.id) ?? trace.models }));
}

async function readEntries(db: Db, ids: number[], after: number, size: number): Promise<Entry[]> {
  const traces = await rows<Trace>(
    db,
    sql`select * from trace where id = any (${ids}::bigint[]) and id > ${after} and span_count > 0 order by id limit ${size}`,
  );
  if (traces.length === 0) return [];
  const ends = await loadEnds(db, traces);
  return (await withModels(db, traces)).map((trace, at) => {
    const values = valuesOf(trace);
    return { id: trace.id, values, terms: [...termsOf(trace, ends[at] ?? {}), ...values.map(({ term }) => term)] };
  });
}

async function storeEntries(tx: Db, entries: Entry[]): Promise<void> {
  const words = entries.map(({ id, terms }) => ({ id, terms }));
  await tx.$executeRaw`select set_config('lock_timeout', ${LOCK_TIMEOUT}, true)`;
  // Every lookup reads all the terms that wait to be merged into the index, which by default are 4 MB.
  await tx.$executeRaw`select set_config('gin_pending_list_limit', '512kB', true)`;
  // The lock leaves out a trace that has been deleted since it was read.
  const stored = await rows<{ id: number }>(
    tx,
    sql`insert into trace_words (trace_row_id, words)
        select r.id, array_to_tsvector(r.terms) from ${recordSet(words, 'r', 'id bigint, terms text[]')}
        cross join lateral (select from trace where id = r.id for key share) alive
        on conflict (trace_row_id) do update set words = excluded.words returning trace_row_id as id`,
  );
  const ids = new Set(stored.map(({ id }) => id));
  await storeValues(
    tx,
    [...ids],
    entries.flatMap(({ id, values }) => (ids.has(id) ? values : [])),
  );
}

/** Indexes a few hundred traces. A trace that changes meanwhile is in the backlog again. Says whether to go on. */
async function indexSome(db: Database): Promise<boolean> {
  const { entryIds, traceIds } = await nextInBacklog(db);
  if (entryIds.length === 0) return false;
  const batches = inSizedBatches<Entry>(db, TRACES_PER_READ, (sized, last, size) =>
    readEntries(sized, traceIds, last?.id ?? 0, size),
  );
  try {
    for await (const entries of batches) await db.$transaction((tx) => storeEntries(tx, entries));
  } catch (error) {
    // They stay in the backlog, for the next sweep.
    if (databaseFailure(error)?.reason === 'TIMED_OUT') return false;
    throw error;
  }
  await removeFromBacklog(db, entryIds);
  return true;
}

export const searchJobs = ({ db }: Services): JobHandlers => ({
  handlers: handle(indexTracesJob, async () => {
    if (await isBurstPassing(db)) return;
    const more = [await indexSome(db), await settleOrphans(db)];
    if (more.includes(true)) await indexTracesJob.enqueue(db, [{ payload: {} }]);
  }),
  async sweep() {
    const due = await rows(
      db,
      sql`select true as due
          where (exists (select from search_backlog) or (select true from trace_value where trace_row_id is null order by trace_row_id limit 1))
            and not exists (select from graphile_worker.jobs where task_identifier = ${indexTracesJob.name} and attempts < max_attempts)`,
    );
    if (due.length > 0) await indexTracesJob.enqueue(db, [{ payload: {} }]);
  },
});
