// Reads the model calls of traces that an earlier release stored. Until then, their `model_usage` is null.
import type { Database } from '../../db/client.ts';
import { recordSet, rows, type Sql, sql } from '../../db/sql.ts';
import { summarise } from '../traces/summary.ts';
import { lockTraces, outlinesOf } from '../traces/trace-rows.ts';

const TRACES_AT_ONCE = 1_000;
const SPANS_AT_ONCE = 10_000;

/** Does some of `traces`, a FROM item named `trace`, and says whether there were any. It leaves `updated_at` alone. */
export async function fillModelUsage(db: Database, projectId: number, traces: Sql): Promise<boolean> {
  const unread = await rows<{ traceId: string }>(
    db,
    sql`select trace_id from (
          select trace_id, sum(span_count) over (rows unbounded preceding) - span_count as spans_before
          from ${traces} where trace.model_usage is null limit ${TRACES_AT_ONCE}) counted
        where spans_before < ${SPANS_AT_ONCE}`,
  );
  if (unread.length === 0) return false;
  await db.$transaction(async (tx) => {
    // Deleting the project takes its row and then its traces, in an order of its own.
    await tx.$executeRaw`select from project where id = ${projectId} for key share`;
    const traceIds = unread.map(({ traceId }) => traceId);
    const ids = (await lockTraces(tx, projectId, traceIds)).map(({ id }) => id);
    const filled = (await outlinesOf(tx, ids)).map(summarise).map(({ models, modelUsage, callCosts }, at) => ({
      id: ids[at],
      models,
      modelUsage,
      callCosts,
    }));
    await tx.$executeRaw`
      update trace set (models, model_usage, call_costs) = (r.models, r."modelUsage", r."callCosts")
      from ${recordSet(filled, 'r', 'id bigint, models text[], "modelUsage" jsonb, "callCosts" jsonb')}
      where trace.id = any (${ids}::bigint[]) and trace.id = r.id`;
  });
  return true;
}
