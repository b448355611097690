// Runs that a caller fills with a plugin of its own. Each belongs to one caller, and counts only once it is whole.

import { z } from 'zod';
import { badInput, conflict, found } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { failureOf } from '../../evaluation/sample.ts';
import type { Spending } from '../../models/judging/budget.ts';
import { checkMetricName, checkThreshold } from '../evaluators/evaluators.ts';
import { lockWithBaseline, type NamedBaseline } from '../experiments/baselines.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { joinSlots, type Slot } from '../experiments/outputs.ts';
import { findStopOfTasks, howToFinish, stoppedAfter } from '../experiments/stopped.ts';
import { pairingOf, resultsOfFailures } from '../scoring/pairwise-runs.ts';
import { checkCallsMade } from '../scoring/prompt-calls.ts';
import { checkedResults, type ResultDraft } from '../scoring/record-results.ts';
import { addTallies, insertResults } from '../scoring/results.ts';
import { doneOf, isByCallersPlugin } from '../scoring/runs.ts';
import { summarise } from '../scoring/summary.ts';

/**
 * No worker is at work on such a run, and its caller may die at any moment. So until it is whole it stands as
 * cancelled, which nothing compares with or waits for, and a crash leaves nothing to clean up.
 */
const UNFINISHED = {
  status: 'CANCELLED',
  error: 'The command that runs this plugin has not sent all its results.',
} as const;

const word = z.string().min(1).max(500);
const partSchema = z.object({
  kind: word,
  pluginVersion: word,
  sourceHash: word,
  builtIn: z.boolean(),
  config: z.record(z.string(), z.json()),
  uses: z.array(z.enum(['judge', 'embed', 'exec'])),
  judgeModel: word.nullable(),
  embeddingModel: word.nullable(),
  promptVersion: word.nullable(),
  betterWhen: z.record(z.string(), word).optional(),
  pairwise: z.boolean().optional(),
});
const pinSchema = partSchema.extend({ parts: z.array(partSchema.extend({ ownModel: word.optional() })).optional() });

export interface PluginRunInput extends NamedBaseline {
  name: string;
  pin?: Json;
  threshold?: number | null;
  forComparison?: boolean | null;
}

export async function openPluginRun(tx: Db, experimentId: number, input: PluginRunInput): Promise<EvaluationRun> {
  const { experiment, baseline } = await lockWithBaseline(tx, experimentId, input);
  const { data: pin, error } = pinSchema.safeParse(input.pin);
  if (!pin) throw badInput(`pin.${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}.`);
  if (experiment.outputCount === 0)
    throw conflict(`Experiment ${quoted(experiment.name)} has no outputs to score yet.`);
  // Such a run has a result for every output, and tasks that were never run must not score 0.
  const stop = await findStopOfTasks(tx, experiment);
  if (stop)
    throw conflict(`${quoted(experiment.name)} ${stoppedAfter(stop, experiment)}. ${howToFinish(experiment, stop)}`);
  await checkCallsMade(tx, experiment);
  const pairing = pin.pairwise ? await pairingOf(tx, experiment, baseline) : {};
  const now = new Date();
  return tx.evaluationRun.create({
    data: {
      ...pin,
      ...pairing,
      projectId: experiment.projectId,
      experimentId,
      name: checkMetricName(input.name),
      threshold: checkThreshold(input.threshold),
      forComparison: Boolean(input.forComparison),
      source: 'CLIENT',
      // A built-in's code is not compared, so no caller may claim to be one.
      builtIn: false,
      sawReasoning: false,
      startedAt: now,
      ...('skipReason' in pairing
        ? { total: 0, status: 'COMPLETED', finishedAt: now }
        : { total: experiment.itemCount * experiment.trials, ...UNFINISHED }),
    },
  });
}

async function lockRun(tx: Db, id: number): Promise<{ run: EvaluationRun; experiment: Experiment }> {
  const read = async (): Promise<EvaluationRun> => found(await tx.evaluationRun.findUnique({ where: { id } }), 'run');
  const experiment = await lockExperiment(tx, (await read()).experimentId);
  const run = await read();
  if (!isByCallersPlugin(run)) throw badInput('This run was not opened with openPluginRun.');
  return { run, experiment };
}

function refuseStale({ name, stale }: EvaluationRun, experiment: Experiment): void {
  if (stale)
    throw conflict(`Outputs changed while ${quoted(experiment.name)} was being scored on ${name}. Score it again.`);
}

export async function addPluginResults(tx: Db, id: number, drafts: ResultDraft[]): Promise<EvaluationRun> {
  const { run, experiment } = await lockRun(tx, id);
  if (run.status !== UNFINISHED.status) throw conflict(`This run of ${quoted(run.name)} has ended.`);
  refuseStale(run, experiment);
  await addTallies(tx, await insertResults(tx, await checkedResults(tx, experiment, run, drafts)));
  return tx.evaluationRun.findUniqueOrThrow({ where: { id } });
}

/** Gives failed and missing outputs their results, and makes the run count. With `error`, it fails the run instead. */
export async function finishPluginRun(
  tx: Db,
  id: number,
  { error, usage }: { error?: string | null; usage?: Spending | null },
): Promise<EvaluationRun> {
  const { run, experiment } = await lockRun(tx, id);
  if (run.status !== UNFINISHED.status) return run;
  if (Object.values(usage ?? {}).some((amount) => amount < 0)) throw badInput('usage cannot be negative.');
  const { calls: modelCalls, ...spent } = usage ?? {};
  const ended = { ...spent, modelCalls, finishedAt: new Date() };
  if (error != null) return tx.evaluationRun.update({ where: { id }, data: { ...ended, status: 'FAILED', error } });
  refuseStale(run, experiment);

  const lacking = await rows<Pick<Slot, 'position' | 'trial' | 'failed' | 'error'>>(
    tx,
    sql`select covered.position, trial.trial, o.failed, o.error from experiment_item covered ${joinSlots(experiment.trials)}
        where covered.experiment_id = ${experiment.id} and o.failed is not false`,
  );
  const failures = lacking.map((slot) => ({ ...slot, failure: failureOf(slot.failed === null ? null : slot) }));
  await addTallies(tx, await insertResults(tx, await resultsOfFailures(tx, run, failures)));
  const filled = await tx.evaluationRun.findUniqueOrThrow({ where: { id } });
  if (doneOf(filled) < filled.total)
    throw conflict(
      `The run of ${quoted(run.name)} has ${doneOf(filled)} of its ${filled.total} results. Send the rest first.`,
    );
  if (!run.forComparison && experiment.status === 'CREATED')
    await tx.experiment.update({ where: { id: experiment.id }, data: { status: 'COMPLETED' } });
  const summary = await summarise(tx, filled);
  return tx.evaluationRun.update({ where: { id }, data: { ...ended, ...summary, status: 'COMPLETED', error: null } });
}
