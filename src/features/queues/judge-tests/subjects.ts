// A judge is an evaluator, so it is run as any is: by scoring an experiment. That experiment holds the labelled outputs
// on a dataset of its own, where no label is in reach of a judge.
import { badInput, conflict, found } from '../../../base/errors.ts';
import { isObject, type Json } from '../../../base/json.ts';
import { MAX_NAME_LENGTH } from '../../../base/names.ts';
import { quoted } from '../../../base/words.ts';
import type { Dataset, Db, EvaluationResult, EvaluationRun, Experiment } from '../../../db/client.ts';
import { holdRow } from '../../../db/references.ts';
import { rows, sql } from '../../../db/sql.ts';
import { lockDataset } from '../../datasets/datasets.ts';
import { activeItems } from '../../datasets/revisions.ts';
import { upsertItems } from '../../datasets/write-items.ts';
import { insertExperiment } from '../../experiments/experiments.ts';
import { joinItem } from '../../experiments/outputs.ts';
import { recordOutputs } from '../../experiments/record-outputs.ts';
import { skippedEverything } from '../../scoring/runs.ts';
import type { Copy } from '../items.ts';
import { verdictOfResult } from '../verdicts.ts';
import { type Judgement, recordAgreement } from './agreement.ts';
import { copyOfInput, readLabels } from './labelled-cases.ts';
import { ownDataset } from './own-dataset.ts';

const hashOf = ({ metadata }: Experiment) => (isObject(metadata) ? metadata.subjects_hash : undefined);

async function* mapCases<Draft>(db: Db, { id, latestVersion }: Dataset, draftOf: (key: string, copy: Copy) => Draft) {
  for await (const items of activeItems(db, { datasetId: id, number: latestVersion }))
    yield items.map(({ key, input }) => ({ place: `item ${quoted(key)}`, ...draftOf(key, copyOfInput(input)) }));
}

/** The experiment to score with a judge. It is made once for the same subjects, and for pairs it has a baseline. */
export async function prepareJudgeTest(tx: Db, labelledId: number): Promise<Experiment> {
  const labelled = await lockDataset(tx, labelledId);
  const { pairwise, subjectsHash } = await readLabels(tx, labelled);
  const name = `${labelled.name.slice(0, MAX_NAME_LENGTH - 30).toWellFormed()}-subjects`;
  const description = `What judges are shown when they are tested on ${quoted(labelled.name)}.`;
  const { id: datasetId } = await ownDataset(tx, labelled.projectId, name, description, { dataset: labelled.name });
  const latest = await tx.experiment.findFirst({ where: { datasetId, name }, orderBy: { id: 'desc' } });
  if (latest && hashOf(latest) === subjectsHash) return latest;

  const cases = () =>
    mapCases(tx, labelled, (key, { input, expectedOutput, context, metadata }) => ({
      ...{ key, input, expectedOutput, context, metadata },
    }));
  await upsertItems(tx, datasetId, cases, { archiveOthers: true });
  let baselineId: number | undefined;
  if (pairwise) {
    baselineId = (await insertExperiment(tx, { datasetId, name: `${name}-baseline`, description })).id;
    await recordOutputs(tx, baselineId, () =>
      mapCases(tx, labelled, (itemKey, { baselineOutput }) => ({ itemKey, output: baselineOutput })),
    );
  }
  const metadata = { subjects_hash: subjectsHash };
  const { id } = await insertExperiment(tx, { datasetId, name, description, metadata, baselineId });
  const { experiment } = await recordOutputs(tx, id, () =>
    mapCases(tx, labelled, (itemKey, { output, documents, toolCalls, transcript }) => ({
      ...{ itemKey, output, documents, toolCalls },
      transcript: transcript as Json,
    })),
  );
  return experiment;
}

function whyUnusable(run: EvaluationRun, subjects: Experiment, pairwise: boolean): string | undefined {
  if (run.status !== 'COMPLETED' || run.stale) return 'has not scored the subjects as they are now.';
  if (run.skipReason) return `did not run. ${run.skipReason}`;
  if (pairwise && !run.pairwise) return 'scores one answer, and people compared two. Use a pairwise evaluator.';
  if (run.pairwise && run.baselineId !== subjects.baselineId) return 'was scored against another baseline.';
  return undefined;
}

type Judged = Pick<EvaluationResult, 'score' | 'passed' | 'explanation'> & { key: string; status: string | null };

/** Makes an experiment of the verdicts in a run on the subjects, scored by whether each agrees with the label. */
export async function recordJudgeVerdicts(
  tx: Db,
  labelledId: number,
  runId: number,
  name?: string | null,
): Promise<Experiment> {
  const labelled = await lockDataset(tx, labelledId);
  const { verdicts, pairwise, subjectsHash } = await readLabels(tx, labelled);
  const run = await holdRow<EvaluationRun>(tx, 'evaluation_run', runId, labelled.projectId);
  const subjects = found(await tx.experiment.findUnique({ where: { id: run.experimentId } }), 'experiment');
  if (hashOf(subjects) !== subjectsHash)
    throw conflict(
      `The run is not of the subjects that ${quoted(labelled.name)} has now. Score the experiment that prepareJudgeTest gives.`,
    );
  const refusal = whyUnusable(run, subjects, pairwise);
  if (refusal) throw badInput(`The judge ${quoted(run.name)} ${refusal}`);
  const results = await rows<Judged>(
    tx,
    sql`select item.key, result.status, result.score, result.passed, result.explanation
        from experiment_item covered ${joinItem(subjects.datasetId)}
        left join lateral (
          select * from evaluation_result where (run_id, position, trial) = (${runId}, covered.position, 1) limit 1) result on true
        where covered.experiment_id = ${subjects.id} order by covered.position`,
  );
  if (skippedEverything(run))
    throw badInput(`The judge ${quoted(run.name)} skipped every item. ${results[0]?.explanation ?? ''}`);
  const judgements = results.flatMap((result): Judgement[] => {
    const { key, status, explanation } = result;
    const people = verdicts.get(key);
    const judge = status === 'SCORED' ? verdictOfResult(result, pairwise) : status === 'SKIPPED' ? 'skipped' : 'error';
    return people ? [{ key, people, judge, explanation }] : [];
  });
  const { kind, config, threshold, judgeModel, promptVersion } = run;
  const metadata = { kind, config, threshold, judge_model: judgeModel, prompt_version: promptVersion } as Json;
  const description = `The verdicts of the judge ${quoted(run.name)}, beside people's.`;
  return recordAgreement(tx, { datasetId: labelledId, name: name ?? run.name, description, metadata }, judgements);
}
