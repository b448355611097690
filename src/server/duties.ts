// What a worker does.
import { jsonColumn } from '../db/client.ts';
import { liveDuty } from '../features/live/duty.ts';
import { captureTraces } from '../features/live/from-traces.ts';
import { scoringDuty } from '../features/scoring/duty.ts';
import { bindTraces } from '../features/traces/binding.ts';
import { settleTracesJob } from '../features/traces/ingest.ts';
import { retentionDuty } from '../features/traces/retention.ts';
import type { Services } from '../graphql/context.ts';
import { type Duty, handle } from '../jobs/queue.ts';

/** Hands traces that have ended to each feature that acts on them. */
const settlingDuty = ({ db }: Services): Duty => ({
  handlers: handle(settleTracesJob, async ({ projectId, ids }) => {
    const asking = await db.trace.findMany({ where: { id: { in: ids }, requests: { not: jsonColumn(null) } } });
    await bindTraces(db, asking);
    await captureTraces(db, projectId, ids, asking);
  }),
});

export const dutiesOf = (services: Services): Duty[] =>
  [scoringDuty, settlingDuty, liveDuty, retentionDuty].map((duty) => duty(services));
