// What can be told of a score from who gave it: which way is better, and whether both sides were scored alike.
import { groupBy } from '../../base/lists.ts';
import { listed } from '../../base/words.ts';
import type { Direction } from '../scoring/measures.ts';
import type { ScorerSums } from './sums.ts';

/** The share of a side's scores that may come from other scorers than the other side's do. */
const MOST_UNLIKE = 0.05;
const SCORERS_NAMED = 3;

/** An evaluator's scores, and true or false, are better when higher. Any other number only says so by what passed. */
export function inferDirection(scorers: ScorerSums[]): Direction | undefined {
  const meanOf = (verdict: boolean): number => {
    const alike = scorers.filter(({ passed }) => passed === verdict);
    return alike.reduce((sum, { count, mean }) => sum + count * mean, 0) / countOf(alike);
  };
  if (scorers.length === 0) return undefined;
  if (scorers.every(({ source, type }) => source === 'EVALUATOR' || type !== 'NUMERIC')) return 'higher';
  // The gap is NaN unless some passed and some failed.
  const gap = meanOf(true) - meanOf(false);
  return gap > 0 ? 'higher' : gap < 0 ? 'lower' : undefined;
}

function nameOf({ source, type, kind, judgeModel, promptVersion }: ScorerSums): string {
  if (judgeModel) return `${kind} on ${judgeModel} with prompt ${promptVersion}`;
  return kind ?? `${source === 'HUMAN' ? 'people' : 'a program'} (${type.toLowerCase()})`;
}

/** The 0 of a failed trace names no judge, since none saw it. It is no sign of another scorer. */
const withoutUnjudged = (scorers: ScorerSums[]): ScorerSums[] =>
  scorers.filter(
    ({ source, kind, judgeModel }) =>
      source !== 'EVALUATOR' || judgeModel || !scorers.some((other) => other.kind === kind && other.judgeModel),
  );

const sideOf = (scorers: ScorerSums[], isCandidate: boolean) =>
  scorers.filter((scorer) => scorer.isCandidate === isCandidate);

const countOf = (scorers: ScorerSums[]): number => scorers.reduce((sum, { count }) => sum + count, 0);

/** The share of one side's scores that would have to change their key for the two sides to have the same mix. */
function unlikeShare(scorers: ScorerSums[], keyOf: (scorer: ScorerSums) => string | null): number {
  const known = scorers.filter((scorer) => keyOf(scorer) !== null);
  const before = countOf(sideOf(known, false));
  const after = countOf(sideOf(known, true));
  if (before === 0 || after === 0) return 0;
  return [...groupBy(known, keyOf).values()].reduce(
    (sum, alike) => sum + Math.abs(countOf(sideOf(alike, false)) / before - countOf(sideOf(alike, true)) / after) / 2,
    0,
  );
}

function mixOf(scorers: ScorerSums[]): string {
  const groups = [...groupBy(scorers, nameOf)].sort(([, a], [, b]) => countOf(b) - countOf(a));
  const shareOf = (alike: ScorerSums[]) => ` for ${Math.round((100 * countOf(alike)) / countOf(scorers))}%`;
  return listed(
    groups.slice(0, SCORERS_NAMED).map(([name, alike]) => name + (groups.length > 1 ? shareOf(alike) : '')),
  );
}

/** Says how the sides were scored differently, if they were. A few odd scores are only worth a warning. */
export function scorerDifference(
  all: ScorerSums[],
  names: { baseline: string; candidate: string },
): { text: string; grave: boolean } | undefined {
  const scorers = withoutUnjudged(all);
  const byScorer = unlikeShare(scorers, nameOf);
  const bySettings = unlikeShare(scorers, ({ settings }) => settings);
  if (byScorer === 0 && bySettings === 0) return undefined;
  const text =
    byScorer >= bySettings
      ? `${names.baseline} was scored by ${mixOf(sideOf(scorers, false))}, and ${names.candidate} by ${mixOf(sideOf(scorers, true))}`
      : 'the sides were scored by metrics sets that give it another config or threshold';
  return { text, grave: Math.max(byScorer, bySettings) > MOST_UNLIKE };
}
