import { badInput, Problems } from '../../base/errors.ts';
import { canonicalJson, isObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { rowForEach, rows, sql } from '../../db/sql.ts';
import { passes } from '../../evaluation/evaluate.ts';
import { outcomeOf, pairwiseThreshold } from '../../evaluation/pairwise.ts';
import { failureOf } from '../../evaluation/sample.ts';
import { abandonmentOf, isAbandoned } from '../../evaluation/simulation.ts';
import type { Result } from '../../plugin-host/types.ts';
import type { ResultInput } from '../../runner/results.ts';
import { lockWithBaseline } from '../experiments/baselines.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { OutputLocator } from '../experiments/locate-outputs.ts';
import type { Slot } from '../experiments/outputs.ts';
import { requestLook } from '../experiments/stopped.ts';
import { type ClientRunInput, openClientRun } from './client-runs.ts';
import { resultsOfFailures, settledResults } from './pairwise-runs.ts';
import { addTallies, insertResults, type NewResult, type StoredResult } from './results.ts';
import { sawReasoningAfter } from './seen-reasoning.ts';
import { summarise } from './summary.ts';

export type ResultDraft = Omit<ResultInput, 'metadata'> & { place: string; metadata?: Json };

/** A result that the sender's own judgement gave, beside the one that the run held for that output. */
export interface GivenResult {
  place: string;
  position: number;
  trial: number;
  result: Result;
  standing: StoredResult | null;
}

export function faultOf({ score, passed, skip, error, metadata }: ResultDraft): string | undefined {
  if ([score ?? passed, skip, error].filter((given) => given != null).length !== 1) {
    return 'give exactly one of: a score or passed, a reason to skip, or an error.';
  }
  if (score != null && !(score >= 0 && score <= 1))
    return `score is ${score}. It must be from 0 to 1, higher being better.`;
  return metadata == null || isObject(metadata) ? undefined : 'metadata must be a JSON object.';
}

export function resultOfDraft(draft: ResultDraft, { threshold, pairwise }: EvaluationRun): Result {
  if (draft.skip != null) return { status: 'SKIPPED', explanation: draft.skip };
  if (draft.error != null) return { status: 'ERROR', explanation: draft.error };
  const score = draft.score ?? Number(draft.passed);
  const metrics = draft.metrics?.map(({ name, value }) => [name, value]);
  return {
    status: 'SCORED',
    score,
    passed: passes({ score, passed: draft.passed ?? undefined }, pairwise ? pairwiseThreshold(threshold) : threshold),
    label: draft.label ?? (pairwise ? outcomeOf(score) : undefined),
    explanation: draft.explanation ?? undefined,
    metrics: metrics?.length ? Object.fromEntries(metrics) : undefined,
    metadata: (draft.metadata as JsonObject | null) ?? undefined,
  };
}

/** What must agree for a result that is sent again to count as the same one. */
export const contentOf = ({ status, score, passed, label, explanation, metadata }: Partial<StoredResult>): string =>
  canonicalJson([status, score, passed, label, explanation, metadata]);

/** Failed outputs get their zeros whatever the client says, and whether or not it mentions them. */
async function zerosForFailures(tx: Db, run: EvaluationRun): Promise<NewResult[]> {
  const failures = await rows<{ position: number; trial: number; error: string | null }>(
    tx,
    sql`select position, trial, error from output where experiment_id = ${run.experimentId} and failed`,
  );
  return resultsOfFailures(
    tx,
    run,
    failures.map((output) => ({ ...output, failure: failureOf(output) })),
  );
}

async function newResults(
  tx: Db,
  run: EvaluationRun,
  drafts: (ResultDraft & { position: number; trial: number })[],
  problems: Problems,
  given?: GivenResult[],
): Promise<NewResult[]> {
  const standing = await rowForEach<Pick<Slot, 'failed' | 'simulation'> & { result: StoredResult | null }>(
    tx,
    drafts.map(({ position, trial }) => ({ experimentId: run.experimentId, runId: run.id, position, trial })),
    '"experimentId" int, "runId" int, position int, trial int',
    sql`select failed, simulation, (select to_json(r) from evaluation_result r where (run_id, position, trial) = (k."runId", k.position, k.trial)) as result
        from output where (experiment_id, position, trial) = (k."experimentId", k.position, k.trial)`,
  );
  const settled = await settledResults(tx, run, drafts);
  const conflicts = new Problems();
  const mended: { position: number; trial: number }[] = [];
  const results = drafts.flatMap((draft, at) => {
    const { position, trial, place } = draft;
    const slot = standing[at];
    // No client can turn the simulated user's failure into a score.
    const result: Result =
      slot && isAbandoned(slot)
        ? { status: 'ERROR', explanation: abandonmentOf(slot.simulation?.reason) }
        : (settled[at] ?? resultOfDraft(draft, run));
    if (!slot) problems.add(place, `there is no output for trial ${trial} of this item. Record it first.`);
    if (given && slot && !slot.failed && !isAbandoned(slot) && !settled[at]) {
      given.push({ place, position, trial, result, standing: slot.result });
      if (slot.result) return [];
    }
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

/** Those of a batch that the run lacks. Throws an `ExpectedError` that lists what is wrong with any. */
export async function checkedResults(
  tx: Db,
  experiment: Experiment,
  run: EvaluationRun,
  drafts: ResultDraft[],
  given?: GivenResult[],
): Promise<NewResult[]> {
  const problems = new Problems();
  for (const draft of drafts) {
    const fault = faultOf(draft);
    if (fault) problems.add(draft.place, fault);
  }
  return newResults(tx, run, await new OutputLocator(tx, experiment, problems).locate(drafts), problems, given);
}

/**
 * Adds a batch of results to a metric's run, all or none, and summarises it again. Call it in a transaction.
 * With `given`, a result that the run already has is left as it is, and the caller gets both to decide between.
 */
export async function recordResults(
  tx: Db,
  experimentId: number,
  input: ClientRunInput,
  drafts: ResultDraft[],
  given?: GivenResult[],
): Promise<EvaluationRun> {
  if (!input.pairwise && (input.baselineId !== undefined || input.baselineAlias != null))
    throw badInput('Only pairwise results have a baseline. Set pairwise, or name no baseline.');
  const { experiment, baseline } = input.pairwise
    ? await lockWithBaseline(tx, experimentId, input)
    : { experiment: await lockExperiment(tx, experimentId), baseline: undefined };
  const run = await openClientRun(tx, experiment, input, baseline);
  if (run.skipReason && drafts.length > 0) throw badInput(`${run.name} takes no results. ${run.skipReason}`);
  if (run.skipReason) return run;
  const results = await checkedResults(tx, experiment, run, drafts, given);
  const zeros = experiment.failedOutputCount > run.missing ? await zerosForFailures(tx, run) : [];
  await addTallies(tx, await insertResults(tx, [...results, ...zeros]));
  if (experiment.status === 'CREATED')
    await tx.experiment.update({ where: { id: experimentId }, data: { status: 'COMPLETED' } });
  await requestLook(tx, experiment);
  const positions = results.map(({ position }) => position);
  const sawReasoning = await sawReasoningAfter(tx, run, positions, Boolean(input.reasoningSplit));
  return tx.evaluationRun.update({
    where: { id: run.id },
    data: { ...(await summarise(tx, run)), sawReasoning, finishedAt: new Date() },
  });
}
