// People's labels for a manual metric. Each is kept as a review, and the run holds the one result that they resolve to.
import { groupBy } from '../../base/lists.ts';
import type { EvaluationRun, Review } from '../../db/client.ts';
import { outcomeOf } from '../../evaluation/pairwise.ts';
import type { Result } from '../../plugin-host/types.ts';
import { type Resolution, resolve } from './resolution.ts';

type Scored = Extract<Result, { status: 'SCORED' }>;

export const recordedBy = ({ recorded }: Review): Result | null => recorded as Result | null;

export function passedBy(review: Review): boolean | null {
  const result = recordedBy(review);
  return result?.status === 'SCORED' ? (result.passed ?? null) : null;
}

/** The columns that show a label as any other review is shown. */
export const columnsOfLabel = (result: Result) => ({
  score: result.status === 'SCORED' ? result.score : null,
  label: result.status === 'SCORED' ? (result.label ?? null) : null,
  comment: result.explanation ?? null,
  recorded: JSON.parse(JSON.stringify(result)) as object,
});

/** People vote on whether an output passes, or on which side of a pair wins. An error is no vote. */
export const resolveLabels = (
  labels: Review[],
  { pairwise }: Pick<EvaluationRun, 'pairwise'>,
): Resolution<Review, string> =>
  resolve(labels, (label) => {
    const result = recordedBy(label);
    if (result?.status !== 'SCORED') return result?.status === 'SKIPPED' ? 'skip' : null;
    return pairwise ? outcomeOf(result.score) : result.passed ? 'pass' : 'fail';
  });

/** Null if there are no labels. A tie is an error, because what is unknown must not pass a gate. */
export function resultOfLabels(labels: Review[], run: EvaluationRun): Result | null {
  const { status, answer, review, votes } = resolveLabels(labels, run);
  if (status === 'TIED') {
    const sides = [...groupBy(votes, (vote) => vote.answer)].map(([side, { length }]) => `${length} for ${side}`);
    const explanation = `The reviewers are tied: ${sides.sort().join(', ')}. Another label or a settlement decides it.`;
    return { status: 'ERROR', explanation };
  }
  if (!review) return labels.map(recordedBy).at(-1) ?? null;
  if (status === 'SETTLED') return recordedBy(review);
  // The first of those who agree gives the words, so that one more who agrees need not change the result.
  const agreeing = votes.flatMap((vote) => (vote.answer === answer && recordedBy(vote.review)) || []);
  const [first] = agreeing;
  if (first?.status !== 'SCORED') return first ?? null;
  const differences = (agreeing as Scored[]).reduce((sum, { score }) => sum + (score - first.score), 0);
  return { ...first, score: first.score + differences / agreeing.length };
}
