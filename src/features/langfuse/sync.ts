// Brings an experiment in line with the spans and scores that have arrived for it. Each arrival runs this again.

import { ExpectedError } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { groupBy, piecesOf } from '../../base/lists.ts';
import type { Database, Db, Experiment, RunItem, Score, Trace } from '../../db/client.ts';
import { allOf, rows, type Sql, sql } from '../../db/sql.ts';
import type { OutputContent } from '../../evaluation/sample.ts';
import { jobType } from '../../jobs/queue.ts';
import { POLICY_BLOCKS } from '../evaluators/evaluators.ts';
import { lockExperiment, tryLockExperiment } from '../experiments/experiments.ts';
import { logMetrics } from '../experiments/logging.ts';
import type { OutputDraft } from '../experiments/output-draft.ts';
import { recordOutputs } from '../experiments/record-outputs.ts';
import { isServersMetric } from '../scoring/client-runs.ts';
import { type ResultDraft, recordResults } from '../scoring/record-results.ts';
import { currentRuns } from '../scoring/runs.ts';
import { findTraces, loadContents, loadSpans, outputOfTrace } from '../traces/contents.ts';
import { contentOf } from '../traces/conventions/content.ts';
import { sourceOfSpan } from '../traces/sources.ts';
import { markFailed } from './from-spans.ts';

export interface Arrivals {
  projectId: number;
  traceIds: string[];
  runKeys?: string[];
}

export const syncRunsJob = jobType<Arrivals>('sync_runs');

export const queueSync = (tx: Db, { projectId, traceIds, runKeys = [] }: Arrivals): Promise<void> =>
  syncRunsJob.enqueue(tx, [
    { payload: { projectId, traceIds: [...new Set(traceIds)], runKeys: [...new Set(runKeys)] } },
  ]);

/** Python's SDK puts the task and its evaluators side by side in one trace, and a judge's calls are not the task's. */
async function outputBelow(db: Db, trace: Trace, spanId: string): Promise<OutputContent> {
  const [part] = await sourceOfSpan(db, trace, spanId);
  if (!part) return {};
  const [content] = await loadContents(db, [part]);
  return outputOfTrace(part, { ...content, toolCalls: part.toolCalls?.length ? part.toolCalls : undefined });
}

/** Builds the outputs whose spans have arrived, each with the tokens, cost, documents and tool calls at or below its span. */
async function outputsOf(db: Db, links: RunItem[]): Promise<OutputDraft[]> {
  const traces = await findTraces(db, links);
  const present = traces.filter((trace) => trace !== null);
  const contents = new Map((await loadContents(db, present)).map((content, at) => [present[at]?.id, content]));
  const spanKeys = links.map(({ spanId }, at) => ({
    traceRowId: traces[at]?.id ?? null,
    spanId: spanId || (traces[at]?.rootSpanId ?? null),
  }));
  const spans = await loadSpans(db, spanKeys);
  const outputs: OutputDraft[] = [];
  for (const [at, link] of links.entries()) {
    const trace = traces[at];
    const span = spans[at];
    if (!trace || !span) continue;
    const whole =
      span.spanId === trace.rootSpanId
        ? outputOfTrace(trace, contents.get(trace.id) ?? {})
        : await outputBelow(db, trace, span.spanId);
    const error = span.status === 'ERROR' ? (span.statusMessage ?? 'The task failed.') : undefined;
    outputs.push({
      ...whole,
      output: error ? undefined : (contentOf(span, 'output') ?? whole.output),
      error,
      latencyMs: span.durationMs,
      place: 'The trace',
      itemKey: link.itemKey,
      trial: link.trial,
      traceId: link.traceId,
      spanId: span.spanId,
    });
  }
  return outputs;
}

async function recordSpans(db: Database, experimentId: number, links: RunItem[]): Promise<void> {
  try {
    await db.$transaction(async (tx) => {
      await lockExperiment(tx, experimentId);
      const pending = links.filter(({ recorded }) => !recorded);
      const outputs = await outputsOf(tx, pending);
      if (outputs.length === 0) return;
      await recordOutputs(tx, experimentId, () => [outputs]);
      const slots = outputs.map(({ itemKey, trial }) => `${trial} ${itemKey}`);
      await tx.$executeRaw`
        update run_item set recorded = true where experiment_id = ${experimentId}
          and item_key = any (${outputs.map(({ itemKey }) => itemKey)}::text[]) and trial || ' ' || item_key = any (${slots}::text[])`;
    });
  } catch (error) {
    if (!(error instanceof ExpectedError)) throw error;
    if (links.length > 1) for (const link of links) await recordSpans(db, experimentId, [link]);
    else {
      const traceRowIds = (await findTraces(db, links)).flatMap((trace) => trace?.id ?? []);
      await markFailed(db, traceRowIds, error.message);
    }
  }
}

type ItemScore = Pick<Score, 'name' | 'value' | 'label' | 'passed' | 'explanation' | 'metadata'> &
  Pick<RunItem, 'itemKey' | 'trial'>;

/** Finds the latest score of each name for each output. */
const itemScores = (tx: Db, experimentId: number, condition: Sql): Promise<ItemScore[]> =>
  rows(
    tx,
    sql`select item_key, trial, found.* from run_item link cross join lateral (
          select distinct on (name) name, value, label, passed, explanation, metadata from score
          where (project_id, trace_id) = (link.project_id, link.trace_id) and current_key is not null and source <> 'EVALUATOR'
            and (span_id is null or link.span_id in ('', span_id)) order by name, id desc
        ) found where ${allOf(sql`experiment_id = ${experimentId} and recorded`, condition)}`,
  );

/** Python's SDK sends NaN as this text. Metric libraries return it for a sample that they could not score. */
const isFailure = ({ value, label }: ItemScore): boolean => value === null && label === 'NaN';

const fitsRun = (score: ItemScore): boolean =>
  score.value === null ? isFailure(score) : score.value >= 0 && score.value <= 1;

function resultDraftOf(score: ItemScore, place: string): ResultDraft {
  const { itemKey, trial, value, passed, explanation, metadata } = score;
  return isFailure(score)
    ? { itemKey, trial, place, error: `The evaluator returned NaN. ${explanation ?? ''}`.trim() }
    : { itemKey, trial, place, score: value, passed, explanation, metadata: metadata as Json };
}

/** A metric becomes a run only while all its values are from 0 to 1: a 1 on a scale to 5 is no perfect score. */
async function recordMetric(tx: Db, experiment: Experiment, scoreName: string, arrived: ItemScore[]): Promise<void> {
  const { id: experimentId } = experiment;
  const plain = scoreName
    .replace(/\p{Cc}/gu, ' ')
    .trim()
    .slice(0, 180)
    .toWellFormed();
  const clientRun = (name: string) =>
    tx.evaluationRun.findFirst({ where: { experimentId, name, kind: 'client' }, orderBy: { id: 'desc' } });
  const taken =
    !(await clientRun(plain)) && (POLICY_BLOCKS.includes(plain) || (await isServersMetric(tx, experiment, plain)));
  const name = taken ? `${plain} (langfuse)` : plain;
  const record = (scores: ItemScore[], newRun: boolean) =>
    recordResults(
      tx,
      experimentId,
      { name, source: 'CLIENT', newRun },
      scores.map((score) => resultDraftOf(score, name)),
    );

  if (arrived.every(fitsRun) && (await clientRun(name))) {
    // A conflict is found before anything is written, and means that a score was changed.
    const changed = await record(arrived, false).then(
      () => false,
      (error: unknown) => (error instanceof ExpectedError && error.code === 'CONFLICT' ? true : Promise.reject(error)),
    );
    if (!changed) return;
  }
  const all = arrived.every(fitsRun) ? await itemScores(tx, experimentId, sql`name = ${scoreName}`) : arrived;
  if (all.every(fitsRun)) await record(all, true);
  else await tx.evaluationRun.deleteMany({ where: { experimentId, name, kind: 'client' } });
}

async function recordRunScores(tx: Db, { id, projectId, runKey }: Experiment): Promise<void> {
  const scores = await tx.score.findMany({
    where: { projectId, runKey: runKey ?? '', currentKey: { not: null }, value: { not: null } },
    orderBy: { id: 'asc' },
    take: 500,
  });
  const metrics = scores.flatMap(({ name, value }) =>
    value === null ? [] : { name: name.replace(/[^\p{L}\p{N}_.\-/@ ]/gu, '_'), value },
  );
  if (metrics.length > 0) await logMetrics(tx, id, metrics);
}

export async function syncRuns(db: Database, { projectId, traceIds, runKeys = [] }: Arrivals): Promise<void> {
  const links = await rows<RunItem>(
    db,
    sql`select * from run_item where project_id = ${projectId} and trace_id = any (${traceIds}::text[])`,
  );
  const byExperiment = groupBy(links, ({ experimentId }) => experimentId);
  const named =
    runKeys.length > 0
      ? await db.experiment.findMany({ where: { projectId, runKey: { in: runKeys } }, select: { id: true } })
      : [];
  for (const experimentId of new Set([...byExperiment.keys(), ...named.map(({ id }) => id)])) {
    for (const piece of piecesOf(byExperiment.get(experimentId) ?? [], 1_000))
      await recordSpans(db, experimentId, piece);
    await db.$transaction(async (tx) => {
      const experiment = await tryLockExperiment(tx, experimentId);
      if (!experiment) return;
      const inTraces = sql`link.project_id = ${projectId} and link.trace_id = any (${traceIds}::text[])`;
      const arrived = await itemScores(tx, experimentId, inTraces);
      for (const [name, scores] of groupBy(arrived, (score) => score.name))
        await recordMetric(tx, experiment, name, scores);
      // A failed output is scored 0 when its run next gets a batch of results. None may come, so send an empty one.
      const runs = experiment.failedOutputCount > 0 ? await currentRuns(tx, experimentId) : [];
      for (const { name, source, kind, missing } of runs) {
        if (source === 'CLIENT' && kind === 'client' && missing < experiment.failedOutputCount)
          await recordResults(tx, experimentId, { name, source }, []);
      }
      await recordRunScores(tx, experiment);
    });
  }
}
