// Scoring an output against a baseline's output for the same item: 1 is a win, 0.5 a tie and 0 a loss.
import { splitReasoning } from '../base/reasoning.ts';
import type { Halted, Result } from '../plugin-host/types.ts';
import type { BaselineSide, OutputContent, OutputStatus, Subject } from './sample.ts';

export const TIE = 0.5;

export type Outcome = 'win' | 'tie' | 'loss';

/** A score between the three says how strong the preference is, and counts for the side that it leans to. */
export const outcomeOf = (score: number): Outcome => (score > TIE ? 'win' : score < TIE ? 'loss' : 'tie');

export const isPairwise = ({ scope, needs }: { scope: 'ITEM' | 'RUN'; needs: string[] }): boolean =>
  scope === 'ITEM' && needs.includes('baselineOutput');

/** Unless the metric has a threshold of its own, a tie passes and anything less fails. */
export const pairwiseThreshold = (threshold: number | null): number => threshold ?? TIE;

/** Pass the status of the baseline's output, and its value if an evaluator is to see it. */
export function baselineSideOf(status: OutputStatus, output?: OutputContent['output']): BaselineSide {
  if (status === 'ABANDONED')
    return { error: "The baseline's simulated user failed, so there is nothing to compare with." };
  if (status === 'OK') return { answer: splitReasoning(output).output };
  return { failure: status === 'FAILED' ? 'The baseline failed on this item.' : 'The baseline recorded no output.' };
}

const byDefault = (score: number, explanation: string) =>
  ({
    status: 'SCORED',
    score,
    passed: score > TIE,
    label: outcomeOf(score),
    explanation,
    metadata: { by_default: true },
  }) as const;

/**
 * The result when there is no pair, or when a side failed. Failures count alike on both sides, or else an application
 * that fails as often as its baseline would lose to it. `failure` is the candidate's.
 */
export function resultWithoutContest(failure: string | undefined, baseline?: BaselineSide): Result | undefined {
  if (!baseline)
    return { status: 'SKIPPED', explanation: 'The baseline lacks this item, or ran another version of it.' };
  if (baseline.error !== undefined) return { status: 'ERROR', explanation: baseline.error };
  if (failure === undefined) return baseline.failure === undefined ? undefined : byDefault(1, baseline.failure);
  if (baseline.failure === undefined) return { ...byDefault(0, failure), missing: true };
  return { ...byDefault(TIE, `${failure} ${baseline.failure}`), missing: true };
}

/** The evaluator would skip a sample with one answer, so a candidate could avoid its losses by not answering. */
function resultOfOneAnswer({ sample, baseline }: Subject): Result | undefined {
  const answered = sample.output !== undefined;
  if (answered === (baseline?.answer !== undefined)) return undefined;
  return answered ? byDefault(1, 'The baseline gave no answer.') : byDefault(0, 'The application gave no answer.');
}

/** Gives `score` the subjects that have a baseline's answer to compete with, and settles the others itself. */
export async function againstBaseline(
  subjects: Subject[],
  score: (contested: Subject[]) => Promise<(Result | Halted)[]>,
): Promise<(Result | Halted)[]> {
  const settled = subjects.map((subject) =>
    subject.error === undefined
      ? (resultWithoutContest(subject.failure, subject.baseline) ?? resultOfOneAnswer(subject))
      : undefined,
  );
  const contested = subjects
    .filter((_, at) => !settled[at])
    .map((subject) => ({ ...subject, sample: { ...subject.sample, baselineOutput: subject.baseline?.answer } }));
  const scored = (await score(contested))
    .map((result) =>
      result.status === 'SCORED' ? { ...result, label: result.label ?? outcomeOf(result.score) } : result,
    )
    .values();
  return settled.flatMap((result) => result ?? scored.next().value ?? []);
}
