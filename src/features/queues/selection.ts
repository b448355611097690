// Which subjects a filter, a sample or a list of ids stands for.
import { badInput, notFound } from '../../base/errors.ts';
import { listed, quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment, QueueSubject, ReviewQueue } from '../../db/client.ts';
import { allOf, recordSet, rows, type Sql, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { matchRuns } from '../comparisons/comparability.ts';
import { type DeltaFilter, deltasMatching, itemDeltas } from '../comparisons/item-deltas.ts';
import { itemsInBoth, type Sides } from '../comparisons/shared-items.ts';
import { checkSameDataset } from '../experiments/experiments.ts';
import { type OutputFilter, outputsMatching } from '../experiments/output-filter.ts';
import { abandoned } from '../experiments/outputs.ts';
import { type SpanTraits, spansWith } from '../live/from-spans.ts';
import { type ResultFilter, resultsMatching } from '../scoring/result-filter.ts';
import { type TraceConditions, tracesMatching, turnsMatching } from '../traces/filter.ts';
import type { Source } from './items.ts';

export interface Selection {
  traces?: TraceConditions | null;
  spans?: SpanTraits | null;
  traceIds?: string[] | null;
  spanIds?: { traceId: string; spanId: string }[] | null;
  sessionIds?: string[] | null;
  experimentId?: number;
  outputs?: OutputFilter | null;
  runId?: number;
  results?: ResultFilter | null;
  baselineId?: number;
  compared?: (DeltaFilter & { metric: string }) | null;
}

export const PLURALS = { TRACE: 'traces', SPAN: 'spans', SESSION: 'sessions', RESULT: 'results', PAIR: 'pairs' };

const WAYS: Record<QueueSubject, (keyof Selection)[]> = {
  TRACE: ['traces', 'traceIds'],
  SPAN: ['traces', 'spans', 'spanIds'],
  SESSION: ['traces', 'sessionIds'],
  RESULT: ['experimentId', 'outputs', 'runId', 'results'],
  PAIR: ['experimentId', 'baselineId', 'outputs', 'compared'],
};

function checkWays({ name, subject }: ReviewQueue, selection: Selection): void {
  const given = [...new Set(Object.values(WAYS).flat())].filter((way) => selection[way] != null);
  const foreign = given.find((way) => !WAYS[subject].includes(way));
  if (given.length > 0 && !foreign) return;
  const cause = foreign ? `, so it takes no ${foreign}` : '';
  throw badInput(
    `The queue ${quoted(name)} holds ${PLURALS[subject]}${cause}. Choose them with ${listed(WAYS[subject])}.`,
  );
}

/** The subjects that were named one by one, if any were. Their keys are those that `ofTraffic` gives. */
function namedSources({ traceIds, spanIds, sessionIds }: Selection): Source[] | undefined {
  return (
    traceIds?.map((id) => id.toLowerCase()).map((traceId) => ({ key: `trace:${traceId}`, traceId })) ??
    sessionIds?.map((sessionId) => ({ key: `session:${sessionId}`, sessionId })) ??
    spanIds
      ?.map(({ traceId, spanId }) => ({ traceId: traceId.toLowerCase(), spanId: spanId.toLowerCase() }))
      .map((ids) => ({ key: `span:${ids.traceId}:${ids.spanId}`, ...ids }))
  );
}

function ofTraffic({ projectId, subject }: ReviewQueue, { traces, spans }: Selection, named?: Source[]): Sql {
  const among = (column: Sql, field: 'traceId' | 'sessionId') =>
    named && sql`${column} = any (${named.map((source) => source[field])}::text[])`;
  if (subject === 'SESSION')
    return sql`select distinct 'session:' || session_id as key, session_id from trace
      where ${allOf(turnsMatching(projectId, traces ?? {}), sql`session_id is not null`, among(sql`session_id`, 'sessionId'))}`;
  const where = allOf(tracesMatching(projectId, traces), among(sql`trace.trace_id`, 'traceId'));
  if (subject === 'TRACE') return sql`select 'trace:' || trace_id as key, trace_id from trace where ${where}`;
  const isNamed =
    named &&
    sql`(trace.trace_id, span_id) in (select "traceId", "spanId" from ${recordSet(named, 'named', '"traceId" text, "spanId" text')})`;
  return sql`select 'span:' || trace_id || ':' || span_id as key, trace_id, span_id
    from trace cross join lateral (select span_id from span where trace_row_id = trace.id and ${spansWith(spans ?? {})} offset 0) span
    where ${allOf(where, isNamed)}`;
}

async function ownExperiment(db: Db, { projectId }: ReviewQueue, id: number, noun: string): Promise<Experiment> {
  const experiment = await db.experiment.findFirst({ where: { id, projectId } });
  if (experiment) return experiment;
  throw notFound(`The queue's project has no ${noun} with this id. It may have been deleted.`);
}

async function ofResults(
  db: Db,
  queue: ReviewQueue,
  { experimentId, runId, outputs, results }: Selection,
): Promise<Sql> {
  if (results && runId === undefined) throw badInput('results filters the results of one run. Name it with runId.');
  const run: EvaluationRun | null | undefined =
    runId === undefined
      ? undefined
      : await db.evaluationRun.findFirst({ where: { id: runId, projectId: queue.projectId } });
  if (run === null) throw notFound("The queue's project has no evaluation run with this id. It may have been deleted.");
  const id = experimentId ?? run?.experimentId;
  if (id === undefined) throw badInput('Name the experiment with experimentId, or one of its runs with runId.');
  if (run && run.experimentId !== id) throw badInput('runId is a run of another experiment than experimentId.');
  const { from, where } = outputsMatching(await ownExperiment(db, queue, id, 'experiment'), outputs ?? {});
  const hasResult =
    run &&
    sql`exists (select from evaluation_result result where ${resultsMatching(run, results ?? {})}
          and (result.position, result.trial) = (covered.position, trial.trial) offset 0)`;
  return sql`select concat_ws(':', 'result', covered.experiment_id, covered.position, trial.trial) as key,
      covered.experiment_id, covered.position, trial.trial, ${runId ?? null}::int as run_id
    from ${from} where ${allOf(where, sql`o.failed is not null and not ${abandoned}`, hasResult)}`;
}

/** A condition: the item is among those that the comparison of one metric lists. */
async function amongCompared(services: Services, sides: Sides, compared: NonNullable<Selection['compared']>) {
  const { metric, ...filter } = compared;
  const matched = (await matchRuns(services.db, services, sides)).find(({ name }) => name === metric);
  if (!matched) throw notFound(`Neither experiment has been scored on ${quoted(metric)}.`);
  const { candidateRun, baselineRun, pairwise = false, mismatch } = matched;
  if (mismatch || !candidateRun || !(pairwise || baselineRun))
    throw badInput(`${metric} cannot be compared. ${mismatch ?? 'Only one side has been scored on it.'}`);
  const runs = {
    datasetId: sides.candidate.datasetId,
    baselineId: sides.baseline.id,
    candidateId: sides.candidate.id,
    baselineRunId: baselineRun?.id ?? null,
    candidateRunId: candidateRun.id,
    pairwise,
  };
  return sql`covered.position = any (array(select position from ${itemDeltas(runs)} where ${deltasMatching(runs, filter)}))`;
}

/** Trials meet as they do for a pairwise judge. Where a side has no answer, there is nothing to prefer. */
async function ofPairs(services: Services, queue: ReviewQueue, selection: Selection): Promise<Sql> {
  const { experimentId, outputs, compared } = selection;
  if (experimentId === undefined) throw badInput('Name the candidate with experimentId.');
  const candidate = await ownExperiment(services.db, queue, experimentId, 'experiment');
  const baselineId = selection.baselineId ?? candidate.baselineId;
  if (baselineId === null) throw badInput(`${quoted(candidate.name)} has no baseline of its own. Name one.`);
  if (baselineId === experimentId) throw badInput('The candidate and the baseline are the same experiment.');
  const baseline = await ownExperiment(services.db, queue, baselineId, 'baseline');
  checkSameDataset(baseline, candidate.datasetId);
  const { from, where } = outputsMatching(candidate, outputs ?? {});
  const answered = sql`not o.failed and not ${abandoned} and o.output is not null`;
  const conditions = allOf(
    where,
    answered,
    sql`covered.position in (select position from ${itemsInBoth({ candidate, baseline })} shared where same)`,
    sql`exists (select from output o where ${answered} and (o.experiment_id, o.position, o.trial)
          = (${baselineId}, covered.position, (trial.trial - 1) % ${baseline.trials} + 1) offset 0)`,
    compared && (await amongCompared(services, { candidate, baseline }, compared)),
  );
  return sql`select concat_ws(':', 'pair', covered.experiment_id, ${baselineId}::int, covered.position, trial.trial) as key,
      covered.experiment_id, ${baselineId}::int as baseline_id, covered.position, trial.trial
    from ${from} where ${conditions}`;
}

/**
 * The first `count` subjects in the order of the seed, and how many there are in all. The order goes by a hash of each
 * one's key, so any start of it is a random sample, and a larger sample holds every smaller one.
 */
export async function selectSources(
  services: Services,
  queue: ReviewQueue,
  selection: Selection,
  { count, seed }: { count: number; seed: string },
): Promise<{ sources: Source[]; matched: number }> {
  checkWays(queue, selection);
  const named = namedSources(selection);
  if (named && (selection.traces || selection.spans)) throw badInput('Give ids or a filter, and not both.');
  const population =
    queue.subject === 'RESULT'
      ? await ofResults(services.db, queue, selection)
      : queue.subject === 'PAIR'
        ? await ofPairs(services, queue, selection)
        : ofTraffic(queue, selection, named);
  const found = await services.heavyRead((db) =>
    rows<Source & { matched: number }>(
      db,
      sql`select *, (count(*) over ())::int as matched from (${population}) population
          order by md5(${seed} || ' ' || key), key limit ${Math.max(count, named?.length ?? 0)}`,
    ),
  );
  const keys = new Set(found.map(({ key }) => key));
  const unknown = named?.find(({ key }) => !keys.has(key));
  if (unknown) {
    const id = unknown.spanId ?? unknown.traceId ?? unknown.sessionId ?? '';
    throw notFound(`The queue's project has no ${queue.subject.toLowerCase()} ${quoted(id)}.`);
  }
  return { sources: found.slice(0, count), matched: found[0]?.matched ?? 0 };
}
