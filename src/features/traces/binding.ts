// A trace that names an experiment and an item becomes that item's output.
import { badInput, conflict, ExpectedError, notFound } from '../../base/errors.ts';
import { parseGlobalID } from '../../base/global-id.ts';
import { groupBy } from '../../base/lists.ts';
import { quoted } from '../../base/words.ts';
import type { Database, Db, Experiment, Trace } from '../../db/client.ts';
import { rowForEach, sql } from '../../db/sql.ts';
import { idOf } from '../../graphql/global-id.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import type { OutputDraft } from '../experiments/output-draft.ts';
import { recordOutputs } from '../experiments/record-outputs.ts';
import { loadContents, outputOfTrace, type TraceContent } from './contents.ts';
import type { Binding, Requests } from './conventions/describe.ts';

export const requestsOf = ({ requests }: Trace): Requests => (requests ?? {}) as Requests;

async function findExperiment(db: Db, projectId: number, reference: string | undefined): Promise<number> {
  if (reference === undefined) throw badInput('It names an item but no experiment. Set evalgraph.experiment_id.');
  const globalId = parseGlobalID(reference);
  const where = { projectId, ...(globalId?.typename === 'Experiment' ? { id: idOf(globalId) } : { name: reference }) };
  const experiment = await db.experiment.findFirst({ where, orderBy: { id: 'desc' }, select: { id: true } });
  if (!experiment) throw notFound(`This project has no experiment with the id or name ${quoted(reference)}.`);
  return experiment.id;
}

function draftOf(trace: Trace, content: TraceContent, { itemKey, trial }: Binding = {}): OutputDraft {
  if (itemKey === undefined) throw badInput('It names an experiment but no item. Set evalgraph.item_key.');
  if (typeof trial === 'string') throw badInput(`Its trial is ${quoted(trial)}, which is not a whole number.`);
  return { ...outputOfTrace(trace, content), place: 'The trace', itemKey, trial };
}

/** A retry's output is not taken back by a late span of the attempt before it. */
async function checkNotOvertaken(tx: Db, { id, datasetId, projectId }: Experiment, traces: Trace[]): Promise<void> {
  const slots = traces.map((trace) => {
    const { itemKey, trial } = requestsOf(trace).binding ?? {};
    return {
      itemKey,
      trial: typeof trial === 'number' ? trial : 1,
      traceId: trace.traceId,
      startTime: trace.startTime,
    };
  });
  const later = await rowForEach<{ traceId: string }>(
    tx,
    slots,
    '"itemKey" text, trial int, "traceId" text, "startTime" timestamptz',
    sql`select trace_id from trace where project_id = ${projectId} and trace_id <> k."traceId" and start_time > k."startTime" and trace_id = (
          select trace_id from output where experiment_id = ${id} and trial = k.trial
            and position = (select position from item_revision where dataset_id = ${datasetId} and key = k."itemKey" limit 1))`,
  );
  const overtaker = later.find(Boolean);
  if (overtaker) throw conflict(`A later trace, ${overtaker.traceId}, is this item's output.`);
}

/** A trace that has gained spans since it was read stays PENDING, for the job that they queued. */
async function mark(db: Db, traces: Trace[], experimentId: number | null, error: string | null): Promise<void> {
  await db.$executeRaw(sql`
    update trace set experiment_id = ${experimentId}, binding_error = ${error}, binding_status = ${error ? 'FAILED' : 'BOUND'}::binding_status
    where id = any (array(
      select id from trace where id = any (${traces.map(({ id }) => id)}::bigint[]) and id || ' ' || span_count = any (${traces.map(({ id, spanCount }) => `${id} ${spanCount}`)}::text[])
      order by trace_id for no key update))`);
}

/** Together if they can be, and otherwise one by one, so that each failure is told on its own trace. */
async function bindTogether(db: Database, ids: number[]): Promise<void> {
  let traces: Trace[] = [];
  let experimentId: number | null = null;
  try {
    traces = await db.trace.findMany({ where: { id: { in: ids } }, orderBy: { id: 'asc' } });
    if (!traces[0]) return;
    // A name may have passed to a newer experiment since the trace was first bound.
    const target =
      traces[0].experimentId ??
      (await findExperiment(db, traces[0].projectId, requestsOf(traces[0]).binding?.experiment));
    experimentId = target;
    await db.$transaction(async (tx) => {
      // Read under the experiment's lock, so that of two jobs for one trace the later cannot write the older state.
      const experiment = await lockExperiment(tx, target);
      traces = await tx.trace.findMany({ where: { id: { in: ids } }, orderBy: { id: 'asc' } });
      await checkNotOvertaken(tx, experiment, traces);
      const contents = await loadContents(tx, traces);
      await recordOutputs(tx, target, () => [
        traces.map((trace, at) => draftOf(trace, contents[at] ?? {}, requestsOf(trace).binding)),
      ]);
    });
    await mark(db, traces, experimentId, null);
  } catch (error) {
    if (!(error instanceof ExpectedError)) throw error;
    if (ids.length === 1 || experimentId === null) return mark(db, traces, experimentId, error.message);
    for (const id of ids) await bindTogether(db, [id]);
  }
}

export async function bindTraces(db: Database, traces: Trace[]): Promise<void> {
  const asking = traces.filter(({ bindingStatus, rootSpanId }) => bindingStatus === 'PENDING' && rootSpanId !== null);
  for (const group of groupBy(
    asking,
    (trace) => trace.experimentId ?? requestsOf(trace).binding?.experiment,
  ).values()) {
    await bindTogether(
      db,
      group.map(({ id }) => id),
    );
  }
}
