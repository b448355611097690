// `recordResults` for people: nobody's label is refused or lost because another's came first.
import { Problems } from '../../base/errors.ts';
import type { Db, EvaluationRun, Prisma, Review } from '../../db/client.ts';
import { BY_EVAL_TYPE } from '../../evaluation/by-eval-type.ts';
import { type Caller, OWNER, requireScope } from '../../graphql/access.ts';
import type { Result } from '../../plugin-host/types.ts';
import type { ClientRunInput } from '../scoring/client-runs.ts';
import { contentOf, type GivenResult, type ResultDraft, recordResults } from '../scoring/record-results.ts';
import type { StoredResult } from '../scoring/results.ts';
import { pinOf } from '../scoring/runs.ts';
import { columnsOfLabel, recordedBy } from './labels.ts';
import { checkMaySettle, type Reviewer, reviewerOf } from './reviewers.ts';
import { labelsAt, placeKey, reviseResults } from './revise-results.ts';
import { subjectKey } from './write-review.ts';

export interface LabelsInput extends ClientRunInput {
  reviewer?: string | null;
  settles?: boolean | null;
}

const isForPeople = (run: EvaluationRun): boolean =>
  run.source === 'HUMAN' ||
  (run.kind === BY_EVAL_TYPE && Boolean(pinOf(run).parts?.some(({ kind }) => kind === 'manual')));

/** A reviewer may label a metric that is there for people. Starting a run, or any other source, is an editor's work. */
export async function checkMayRecord(tx: Db, caller: Caller, experimentId: number, input: LabelsInput): Promise<void> {
  const experiment = await tx.experiment.findUnique({ where: { id: experimentId }, select: { projectId: true } });
  if (!experiment) return;
  if (input.settles) checkMaySettle(caller, experiment.projectId);
  const adds = input.source === 'HUMAN' && !input.newRun && !input.forComparison;
  const runs = adds
    ? await tx.evaluationRun.findMany({ where: { experimentId, name: input.name, forComparison: false } })
    : [];
  if (runs.some(isForPeople)) return;
  requireScope(caller, 'WRITE', 'Recording anything but labels for an existing manual metric', experiment.projectId);
}

function resultOf({ status, score, passed, label, explanation, metrics, metadata }: StoredResult): Result {
  const parts = Object.entries({ status, score, passed, label, explanation, metrics, metadata });
  return Object.fromEntries(parts.filter(([, value]) => value !== null)) as Result;
}

/** Stores one reviewer's labels, all or none, and resolves their outputs again. Call it in a transaction. */
export async function recordLabels(
  tx: Db,
  caller: Caller,
  experimentId: number,
  input: LabelsInput,
  drafts: ResultDraft[],
): Promise<EvaluationRun> {
  const given: GivenResult[] = [];
  const run = await recordResults(tx, experimentId, input, drafts, given);
  const reviewer = reviewerOf(caller, input.reviewer);
  const settles = Boolean(input.settles);
  // A program that names nobody may be passing on several people's labels, so it cannot replace one.
  const mayReplace = reviewer.signedIn || input.reviewer != null || settles;
  const labels = await labelsAt(tx, run.id, given);

  const conflicts = new Problems();
  const added: Prisma.ReviewCreateManyInput[] = [];
  const replaced: [Review, Result][] = [];
  const labelled = given.filter(({ place, position, trial, result, standing }) => {
    const key = placeKey({ position, trial });
    const subject = { runId: run.id, position, trial };
    const add = ({ key: reviewerKey, name }: Reviewer, label: Result, settling: boolean) =>
      added.push({
        ...{ projectId: run.projectId, subject: subjectKey(subject), ...subject },
        ...{ reviewerKey, reviewer: name, settles: settling, createdAt: new Date(), ...columnsOfLabel(label) },
      });
    const contradicts = (earlier: Result | null): boolean =>
      earlier !== null && earlier.status !== 'ERROR' && contentOf(earlier) !== contentOf(result);

    const own = labels.get(key)?.findLast((label) => label.reviewerKey === reviewer.key && label.settles === settles);
    // A result from before labels were kept, or from a program, has no known reviewer.
    const unsigned = standing && standing.status !== 'ERROR' && !labels.has(key) ? resultOf(standing) : null;
    // Under by_eval_type it may be an evaluator's, which people must not outvote.
    if (unsigned && run.kind === BY_EVAL_TYPE) {
      if (contradicts(unsigned)) conflicts.add(place, 'this output has been scored already, so it takes no label.');
      return false;
    }
    if (!mayReplace && contradicts(own ? recordedBy(own) : unsigned)) {
      conflicts.add(
        place,
        'the run already has another result for this output. Name the reviewer to keep both, or pass newRun to score again.',
      );
    }
    if (mayReplace && unsigned) add(reviewerOf(OWNER), unsigned, false);
    if (!own) add(reviewer, result, settles);
    else if (contentOf(recordedBy(own) as Result) !== contentOf(result)) replaced.push([own, result]);
    return true;
  });
  conflicts.throwIfAny('CONFLICT');

  await tx.review.createMany({ data: added });
  for (const [{ id }, result] of replaced) {
    const data = { ...columnsOfLabel(result), createdAt: new Date(), editedAt: null, editedBy: null };
    await tx.review.update({ where: { id }, data });
  }
  const places = labelled.map(({ position, trial }) => ({ position, trial }));
  return reviseResults(tx, run, places);
}
