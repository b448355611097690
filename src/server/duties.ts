// What a worker does.

import { jsonColumn } from '../db/client.ts';
import { arenaDuty } from '../features/arenas/duty.ts';
import { linkSpans } from '../features/langfuse/from-spans.ts';
import { syncRuns, syncRunsJob } from '../features/langfuse/sync.ts';
import { liveDuty } from '../features/live/duty.ts';
import { captureTraces } from '../features/live/from-traces.ts';
import { remoteDuty } from '../features/remote/triggers.ts';
import { scoringDuty } from '../features/scoring/duty.ts';
import { bindTraces, requestsOf } from '../features/traces/binding.ts';
import { settleTracesJob, summariseTrace, summariseTraceJob } from '../features/traces/ingest.ts';
import { retentionDuty } from '../features/traces/retention.ts';
import type { Services } from '../graphql/context.ts';
import { type Duty, handle } from '../jobs/queue.ts';

/** Hands traces that have ended to each feature that acts on them. */
const settlingDuty = ({ db }: Services): Duty => ({
  handlers: handle(settleTracesJob, async ({ projectId, ids }) => {
    const asking = await db.trace.findMany({ where: { id: { in: ids }, requests: { not: jsonColumn(null) } } });
    await bindTraces(db, asking);
    await linkSpans(
      db,
      projectId,
      asking.filter((trace) => requestsOf(trace).langfuseRun),
    );
    const ended = await db.trace.findMany({ where: { id: { in: ids } }, select: { traceId: true } });
    await syncRuns(db, { projectId, traceIds: ended.map(({ traceId }) => traceId) });
    await captureTraces(db, projectId, ids, asking);
  }),
});

const summingDuty = ({ db }: Services): Duty => ({
  handlers: handle(summariseTraceJob, ({ projectId, traceId }) =>
    db.$transaction((tx) => summariseTrace(tx, projectId, traceId)),
  ),
});

const langfuseDuty = ({ db }: Services): Duty => ({
  handlers: handle(syncRunsJob, (arrivals) => syncRuns(db, arrivals)),
});

export const dutiesOf = (services: Services): Duty[] =>
  [scoringDuty, summingDuty, settlingDuty, langfuseDuty, liveDuty, arenaDuty, remoteDuty, retentionDuty].map((duty) =>
    duty(services),
  );
