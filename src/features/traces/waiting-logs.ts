// GenAI log records wait in a table until their span has arrived, and then become its events.
// Both functions need the locks of their traces.
import { groupBy } from '../../base/lists.ts';
import type { Db } from '../../db/client.ts';
import { recordSet, rows, sql } from '../../db/sql.ts';
import type { Prices } from '../../models/prices.ts';
import { loadSpans, type Span } from './contents.ts';
import { describeSpan, type Facts } from './conventions/describe.ts';
import type { SpanEvent } from './otlp/decode.ts';
import type { LogEvent } from './otlp/decode-logs.ts';

type Waiting = { traceRowId: number; spanId: string; events: SpanEvent[] };

export async function insertWaitingLogs(tx: Db, traces: { id: number; logs: LogEvent[] }[]): Promise<void> {
  const waiting = traces.flatMap(({ id, logs }) =>
    [...groupBy(logs, ({ spanId }) => spanId)].map(
      ([spanId, group]): Waiting => ({ traceRowId: id, spanId, events: group.map(({ event }) => event) }),
    ),
  );
  await tx.$executeRaw(sql`
    with inserted as (
      insert into waiting_log (trace_row_id, span_id, events)
      select * from ${recordSet(waiting, 'r', '"traceRowId" bigint, "spanId" text, events json')}
      returning trace_row_id, length(events::text) as characters)
    update trace set log_characters = log_characters + added.characters
    from (select trace_row_id, sum(characters) as characters from inserted group by 1) added
    where trace.id = any (${traces.map(({ id }) => id)}::bigint[]) and trace.id = added.trace_row_id`);
}

/** The span's events with the new ones among these, or undefined if it has them all. */
function eventsWith(span: Span, arrived: SpanEvent[]): SpanEvent[] | undefined {
  const known = new Set(span.events.map(({ logId }) => logId));
  const added = arrived.filter(({ logId }) => !known.has(logId) && known.add(logId));
  if (added.length === 0) return undefined;
  // A log record need not have a time.
  const timed = added.map((event) => ({ ...event, timeMs: event.timeMs || span.startMs }));
  return [...span.events, ...timed].sort((a, b) => a.timeMs - b.timeMs);
}

/** Gives the traces in which a span changed. */
export async function attachWaitingLogs(tx: Db, prices: Prices, traces: { id: number }[]): Promise<Set<number>> {
  if (traces.length === 0) return new Set();
  const ready = await rows<Waiting>(
    tx,
    sql`with taken as (
          delete from waiting_log log where trace_row_id = any (${traces.map(({ id }) => id)}::bigint[])
            and (select true from span where (trace_row_id, span_id) = (log.trace_row_id, log.span_id))
          returning *)
        select trace_row_id, span_id, events from taken order by id`,
  );
  if (ready.length === 0) return new Set();
  const groups = [...groupBy(ready, ({ traceRowId, spanId }) => `${traceRowId} ${spanId}`).values()];
  const spans = await loadSpans(
    tx,
    groups.map(([first]) => first as Waiting),
  );
  const changed = groups.flatMap((group, at) => {
    const span = spans[at];
    const events =
      span &&
      eventsWith(
        span,
        group.flatMap((waiting) => waiting.events),
      );
    if (!span || !events) return [];
    const description = describeSpan({ ...span, events, scope: (span.facts as Facts).tracer }, prices);
    return { traceRowId: span.traceRowId, spanId: span.spanId, events, ...description };
  });
  const ids = new Set(changed.map(({ traceRowId }) => traceRowId));
  const columns = `"traceRowId" bigint, "spanId" text, events json, kind span_kind, model text, "inputTokens" int,
    "outputTokens" int, "costUsd" float8, facts json`;
  await tx.$executeRaw(sql`
    update span set (events, kind, model, input_tokens, output_tokens, cost_usd, facts) =
      (r.events, r.kind, r.model, r."inputTokens", r."outputTokens", r."costUsd", r.facts)
    from ${recordSet(changed, 'r', columns)}
    where trace_row_id = any (${[...ids]}::bigint[]) and (trace_row_id, span_id) = (r."traceRowId", r."spanId")`);
  return ids;
}
