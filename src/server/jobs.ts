// What a worker does.

import { rows, sql } from '../db/sql.ts';
import { rollupJobs } from '../features/analytics/rollups/jobs.ts';
import { arenaJobs } from '../features/arenas/jobs.ts';
import { linkSpans } from '../features/langfuse/from-spans.ts';
import { syncRuns, syncRunsJob } from '../features/langfuse/sync.ts';
import { captureTraces } from '../features/live/from-traces.ts';
import { liveJobs } from '../features/live/jobs.ts';
import { monitorJobs } from '../features/monitors/jobs.ts';
import { promptJobs } from '../features/playground/jobs.ts';
import { remoteJobs } from '../features/remote/triggers.ts';
import { scoringJobs } from '../features/scoring/jobs.ts';
import { stoppingJobs } from '../features/stopping/look.ts';
import { bindTraces, requestsOf } from '../features/traces/binding.ts';
import { settleTracesJob, summariseTrace, summariseTraceJob } from '../features/traces/ingest.ts';
import { retentionJobs } from '../features/traces/retention.ts';
import { searchJobs } from '../features/traces/search/indexing.ts';
import type { TraceKey } from '../features/traces/trace-rows.ts';
import { tryJobs } from '../features/tries/on-a-worker.ts';
import type { Services } from '../graphql/context.ts';
import { handle, type JobHandlers } from '../jobs/queue.ts';

const traceJobs = ({ db }: Services): JobHandlers => ({
  handlers: {
    ...handle(summariseTraceJob, ({ projectId, traceId }) =>
      db.$transaction((tx) => summariseTrace(tx, projectId, traceId)),
    ),
    ...handle(syncRunsJob, (arrivals) => syncRuns(db, arrivals)),
    // Hands traces that have ended to each feature that acts on them.
    ...handle(settleTracesJob, async ({ projectId, ids }) => {
      const ended = await rows<TraceKey & { asks: boolean }>(
        db,
        sql`select id, trace_id, requests is not null as asks from trace where id = any (${ids}::bigint[])`,
      );
      const askingIds = ended.filter(({ asks }) => asks).map(({ id }) => id);
      const asking = askingIds.length > 0 ? await db.trace.findMany({ where: { id: { in: askingIds } } }) : [];
      await bindTraces(db, asking);
      await linkSpans(
        db,
        projectId,
        asking.filter((trace) => requestsOf(trace).langfuseRun),
      );
      await syncRuns(db, { projectId, traceIds: ended.map(({ traceId }) => traceId) });
      await captureTraces(db, projectId, ids, asking);
    }),
  },
});

export const jobHandlersOf = (services: Services): JobHandlers[] => [
  scoringJobs(services),
  stoppingJobs(services),
  promptJobs(services),
  ...[traceJobs, searchJobs, liveJobs, monitorJobs, tryJobs, arenaJobs, remoteJobs, retentionJobs, rollupJobs].map(
    (jobs) => jobs(services),
  ),
];
