import { Problems } from '../../base/errors.ts';
import { canonicalJson, isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Db, EvaluationRun } from '../../db/client.ts';
import { rowForEach, rows, sql } from '../../db/sql.ts';
import { passes, zeroFor } from '../../evaluation/evaluate.ts';
import { failureOf } from '../../evaluation/sample.ts';
import type { Result } from '../../plugin-host/types.ts';
import type { ResultInput } from '../../runner/results.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { OutputLocator } from '../experiments/locate-outputs.ts';
import { type ClientRunInput, openClientRun } from './client-runs.ts';
import { addTallies, insertResults, type NewResult, type StoredResult } from './results.ts';
import { sawReasoningAfter } from './seen-reasoning.ts';
import { summarise } from './summary.ts';

export type ResultDraft = Omit<ResultInput, 'metadata'> & { place: string; metadata?: Json };

function faultOf({ score, passed, skip, error, metadata }: ResultDraft): string | undefined {
  if ([score ?? passed, skip, error].filter((given) => given != null).length !== 1) {
    return 'give exactly one of: a score or passed, a reason to skip, or an error.';
  }
  if (score != null && !(score >= 0 && score <= 1))
    return `score is ${score}. It must be from 0 to 1, higher being better.`;
  return metadata == null || isObject(metadata) ? undefined : 'metadata must be a JSON object.';
}

function resultOfDraft(draft: ResultDraft, threshold: number | null): Result {
  if (draft.skip != null) return { status: 'SKIPPED', explanation: draft.skip };
  if (draft.error != null) return { status: 'ERROR', explanation: draft.error };
  const score = draft.score ?? Number(draft.passed);
  const metrics = draft.metrics?.map(({ name, value }) => [name, value]);
  return {
    status: 'SCORED',
    score,
    passed: passes({ score, passed: draft.passed ?? undefined }, threshold),
    label: draft.label ?? undefined,
    explanation: draft.explanation ?? undefined,
    metrics: metrics?.length ? Object.fromEntries(metrics) : undefined,
    metadata: (draft.metadata as JsonObject | null) ?? undefined,
  };
}

/** What must agree for a result that is sent again to count as the same one. */
const contentOf = ({ status, score, passed, label, explanation, metadata }: Partial<StoredResult>): string =>
  canonicalJson([status, score, passed, label, explanation, metadata]);

/** Failed outputs get their zeros whatever the client says, and whether or not it mentions them. */
async function zerosForFailures(tx: Db, { id: runId, experimentId }: EvaluationRun): Promise<NewResult[]> {
  const failures = await rows<{ position: number; trial: number; error: string | null }>(
    tx,
    sql`select position, trial, error from output where experiment_id = ${experimentId} and failed`,
  );
  return failures.map(({ position, trial, error }) => ({
    runId,
    position,
    trial,
    ...zeroFor(failureOf({ error })),
  }));
}

async function newResults(
  tx: Db,
  run: EvaluationRun,
  drafts: (ResultDraft & { position: number; trial: number })[],
  problems: Problems,
): Promise<NewResult[]> {
  const standing = await rowForEach<{ failed: boolean; result: StoredResult | null }>(
    tx,
    drafts.map(({ position, trial }) => ({ experimentId: run.experimentId, runId: run.id, position, trial })),
    '"experimentId" int, "runId" int, position int, trial int',
    sql`select failed, (select to_json(r) from evaluation_result r where (run_id, position, trial) = (k."runId", k.position, k.trial)) as result
        from output where (experiment_id, position, trial) = (k."experimentId", k.position, k.trial)`,
  );
  const conflicts = new Problems();
  const mended: { position: number; trial: number }[] = [];
  const results = drafts.flatMap((draft, at) => {
    const { position, trial, place } = draft;
    const slot = standing[at];
    const result = resultOfDraft(draft, run.threshold);
    if (!slot) problems.add(place, `there is no output for trial ${trial} of this item. Record it first.`);
    // A later result may replace an error.
    if (slot?.result?.status === 'ERROR' && mended.push({ position, trial })) slot.result = null;
    // Two pipelines may fill one run for comparison at once, and then the first result stands.
    if (slot?.result && !slot.failed && !run.forComparison && contentOf(slot.result) !== contentOf(result)) {
      conflicts.add(place, 'the run already has another result for this output. Pass newRun to score again.');
    }
    return slot && !slot.failed && !slot.result ? [{ runId: run.id, position, trial, ...result }] : [];
  });
  problems.throwIfAny();
  conflicts.throwIfAny('CONFLICT');
  if (mended.length > 0) {
    await tx.evaluationResult.deleteMany({ where: { runId: run.id, OR: mended } });
    await tx.evaluationRun.update({ where: { id: run.id }, data: { errors: { decrement: mended.length } } });
  }
  return results;
}

/** Adds a batch of results to a metric's run, all or none, and summarises it again. Call it in a transaction. */
export async function recordResults(
  tx: Db,
  experimentId: number,
  input: ClientRunInput,
  drafts: ResultDraft[],
): Promise<EvaluationRun> {
  const experiment = await lockExperiment(tx, experimentId);
  const run = await openClientRun(tx, experiment, input);
  const problems = new Problems();
  for (const draft of drafts) {
    const fault = faultOf(draft);
    if (fault) problems.add(draft.place, fault);
  }
  const located = await new OutputLocator(tx, experiment, problems).locate(drafts);
  const results = await newResults(tx, run, located, problems);
  const zeros = experiment.failedOutputCount > run.missing ? await zerosForFailures(tx, run) : [];
  await addTallies(tx, await insertResults(tx, [...results, ...zeros]));
  if (experiment.status === 'CREATED')
    await tx.experiment.update({ where: { id: experimentId }, data: { status: 'COMPLETED' } });
  const positions = results.map(({ position }) => position);
  const sawReasoning = await sawReasoningAfter(tx, run, positions, Boolean(input.reasoningSplit));
  return tx.evaluationRun.update({
    where: { id: run.id },
    data: { ...(await summarise(tx, run)), sawReasoning, finishedAt: new Date() },
  });
}
