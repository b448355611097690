// From measures and criteria to a leaderboard. It is pure, so a what-if reads no results.

import { counted, fixed, listed } from '../../base/words.ts';
import { WIN_RATE } from '../../runner/arena/matches.ts';
import { guardedInterval } from '../../stats/guarded-interval.ts';
import { Z_95 } from '../../stats/interval.ts';
import { itemsNeeded, MIN_UNITS, Z_SQUARED } from '../../stats/power.ts';
import { normalPValue, rankRanges } from '../../stats/ranks.ts';
import { type Criteria, figureOf, findingsOn, scaleOf } from './criteria.ts';
import type { PairSpread } from './figures.ts';
import type { EntryMeasures, Measures } from './measures.ts';

const MOST_CASES_ADVISED = 1_000_000;
export const TIE = 1e-12;

export type Contribution = { name: string; weight: number; value: number | null; normalized: number };

export type Standing = EntryMeasures & {
  status: 'RANKED' | 'DROPPED' | 'DISQUALIFIED' | 'NO_DATA';
  rank: number | null;
  rankRange: { best: number; worst: number } | null;
  composite: number | null;
  contributions: Contribution[];
  paretoOptimal: boolean;
  violations: string[];
  warnings: string[];
};

export type Ranking = Pick<Measures, 'cases' | 'rankedCases'> & {
  criteria: Criteria;
  headline: string;
  tooClose: boolean;
  casesNeeded: number | null;
  standings: Standing[];
  notes: string[];
};

/** Puts a weighted metric on the scale from 0 to 1, if any eligible model has it. `unit` is the span that maps to 1. */
export function dimensionOf(
  criteria: Criteria,
  { name, value: weight }: Criteria['weights'][number],
  eligible: EntryMeasures[],
) {
  const { measure, normalize, lowerIsBetter, target } = scaleOf(criteria, name);
  const values = eligible.flatMap((entry) => figureOf(entry, measure) ?? []);
  const low = Math.min(...values);
  const unit = { RAW: 1, TARGET: target, MINMAX: Math.max(...values) - low }[normalize];
  function normalized(value: number): number {
    if (normalize === 'RAW') return value;
    if (unit < TIE) return normalize === 'MINMAX' || !lowerIsBetter || value <= 0 ? 1 : 0;
    const share = (normalize === 'TARGET' ? value : value - low) / unit;
    return lowerIsBetter ? 1 - share : share;
  }
  return weight > 0 && values.length > 0 ? { name, weight, measure, unit, normalized } : [];
}

const tradeOffs = ({ values, preference }: EntryMeasures): number[] => [
  -(preference?.winRate ?? 0),
  -(values.accuracy ?? 0),
  values.cost ?? Infinity,
  // Less than a millisecond is the timer's noise.
  Math.round(values.latency ?? Infinity),
];

function dominates(one: EntryMeasures, other: EntryMeasures): boolean {
  const theirs = tradeOffs(other);
  const gaps = tradeOffs(one).map((value, at) => (value === theirs[at] ? 0 : value - (theirs[at] ?? 0)));
  return gaps.every((gap) => gap <= TIE) && gaps.some((gap) => gap < -TIE);
}

/** How far the composite moves with each of the figures that chance affects. */
type Slopes = { accuracy: number; winRate: number };

/**
 * The standard error of the gap between two composites, or undefined if there are too few cases to tell. The errors of
 * accuracy and win rate are added, which allows for their moving together.
 */
function gapErrorOf({ matches }: Measures, spread: PairSpread, slopes: Slopes): number | undefined {
  const { n, delta, variance, winRateError } = spread;
  if (n < MIN_UNITS && (slopes.accuracy > 0 || !matches)) return undefined;
  const { low, high } = guardedInterval(n, delta, variance);
  const ofAccuracy = (slopes.accuracy * (high - low)) / (2 * Z_95);
  if (slopes.winRate === 0) return ofAccuracy;
  if (winRateError === undefined || !matches || matches.cases < MIN_UNITS) return undefined;
  return ofAccuracy + slopes.winRate * winRateError;
}

/** About how many cases would show a true gap of this size 80% of the time. */
function casesToSettle(measures: Measures, spread: PairSpread, slopes: Slopes, gap: number): number {
  const { matches } = measures;
  if (slopes.winRate === 0 || !matches) {
    if (slopes.accuracy === 0) return Infinity;
    return Math.max(itemsNeeded(spread, Math.min(gap / slopes.accuracy, 1)), Math.ceil(spread.n) + 1);
  }
  const error = gapErrorOf(measures, spread, slopes) ?? Infinity;
  return Math.max(Math.ceil(matches.cases * Z_SQUARED * (error / gap) ** 2), matches.cases + 1);
}

/** The uncertainty is that of accuracy and the win rate, from the cases. Cost and latency are taken as measured. */
function certaintyOf(measures: Measures, { confidence }: Criteria, ranked: Standing[], slopes: Slopes) {
  const spreadOf = (a?: Standing, b?: Standing) =>
    measures.pairs.find(({ keys }) => a && b && keys.includes(a.key) && keys.includes(b.key));
  const gapOf = (a?: Standing, b?: Standing): number => (a?.composite ?? 0) - (b?.composite ?? 0);
  function pValueOf(better: number, worse: number): number {
    const gap = gapOf(ranked[better], ranked[worse]);
    const spread = spreadOf(ranked[better], ranked[worse]);
    const error = spread && gapErrorOf(measures, spread, slopes);
    if (gap < TIE || error === undefined) return 1;
    return error === 0 ? 0 : normalPValue(gap / error);
  }
  const ranges = rankRanges(ranked.length, pValueOf, 1 - confidence);
  const tooClose = (ranges[0]?.worst ?? 1) > 1;
  const rival = ranked.find((_, at) => at > 0 && ranges[at]?.best === 1) ?? ranked[1];
  const gap = gapOf(ranked[0], rival);
  const spread = spreadOf(ranked[0], rival);
  const needed = tooClose && spread && gap > TIE ? casesToSettle(measures, spread, slopes, gap) : Infinity;
  return { ranges, tooClose, rival, casesNeeded: needed <= MOST_CASES_ADVISED ? needed : null };
}

function notesOn(
  { cases, rankedCases, entries, matches }: Measures,
  criteria: Criteria,
  measured: string[],
  ranked: Standing[],
): string[] {
  const each = (count: (entry: EntryMeasures) => number): string =>
    listed(entries.filter(count).map((entry) => `${entry.key} (${count(entry)})`));
  const anyDropped = entries.some(({ drop }) => drop);
  const failed = each(({ attempted, completed }) => attempted - completed);
  const unscored = each((entry) => entry.unscored);
  const unjudged = each((entry) => entry.unjudged ?? 0);
  const unmeasured = criteria.weights
    .filter(({ name, value }) => value > 0 && !measured.includes(name))
    .map(({ name }) => name);
  return [
    rankedCases < cases &&
      (ranked.length > 0 || !anyDropped) &&
      `It is ranked on the ${counted(rankedCases, 'case')} of ${cases} that every model ${anyDropped ? 'left in it ' : ''}finished.`,
    failed &&
      `Calls failed for ${failed}. ${matches ? 'Accuracy and win rates are' : 'Accuracy is'} over the completed calls${measured.includes('reliability') ? '' : ', and reliability has no weight'}.`,
    unscored &&
      `The evaluator could not score some results of ${unscored}. Accuracy is over the others, so it may be off.`,
    unjudged &&
      `Some comparisons of ${unjudged} have an error or no result. Win rates are over the others, so they may be off.`,
    ...(matches?.notes ?? []),
    ranked.length > 0 &&
      unmeasured.length > 0 &&
      `No ranked model has a figure for ${listed(unmeasured)}, so the other metrics share that weight.`,
    ranked.length === 1 && entries.length > 1 && !anyDropped && 'Only one model is left in the ranking.',
  ].filter((note): note is string => Boolean(note));
}

function eligibilityOf(
  entry: EntryMeasures,
  { constraints }: Criteria,
): Pick<Standing, 'status' | 'violations' | 'warnings'> {
  if (entry.drop) return { status: 'DROPPED', violations: [], warnings: [] };
  if (entry.completed === 0)
    return { status: 'NO_DATA', violations: [], warnings: [entry.stopReason ?? 'It has no completed call.'] };
  const findings = findingsOn(entry, constraints);
  return { status: findings.violations.length > 0 ? 'DISQUALIFIED' : 'RANKED', ...findings };
}

/** What a ranking cannot know because models were dropped. `rough` are the scales that their figures help to span. */
function notesOnDrops({ cases, rankedCases }: Measures, ranked: Standing[], rough: string[]): string[] {
  if (ranked.length === 0) return [];
  return [
    rankedCases < cases && 'The drops are not final until the other models have finished.',
    ranked.length > 1 && 'A dropped model has no rank, though it might have beaten some of those below the first.',
    rough.length > 0 &&
      `Dropped models help to span the scale of ${listed(rough)} with their figures so far, so the composites may differ a little from a full run's.`,
  ].filter((note): note is string => Boolean(note));
}

export function rank(measures: Measures, criteria: Criteria): Ranking {
  const all = measures.entries.map((entry): Standing => {
    return {
      ...entry,
      ...eligibilityOf(entry, criteria),
      rank: null,
      rankRange: null,
      composite: null,
      contributions: [],
      paretoOptimal: false,
    };
  });
  const byKey = (a: Standing, b: Standing): number => (a.key < b.key ? -1 : 1);
  const [ranked = [], dropped = [], ...others] = (['RANKED', 'DROPPED', 'DISQUALIFIED', 'NO_DATA'] as const).map(
    (status) => all.filter((one) => one.status === status).sort(byKey),
  );
  // A scale that lost its ends with the dropped models could put the others in another order than a full run would.
  const spanning = dropped.filter(
    (entry) => entry.completed > 0 && findingsOn(entry, criteria.constraints).violations.length === 0,
  );
  const dimensions = criteria.weights.flatMap((weight) => dimensionOf(criteria, weight, [...ranked, ...spanning]));
  const total = dimensions.reduce((sum, { weight }) => sum + weight, 0);
  for (const standing of ranked) {
    // A figure that others have and this one lacks counts as the worst, so that nobody wins by being unpriced.
    standing.contributions = dimensions.map(({ name, weight, measure, normalized }) => {
      const value = figureOf(standing, measure) ?? null;
      if (value === null) standing.warnings.push(`Its ${name} is not known, and counts as the worst.`);
      return {
        name,
        weight: weight / total,
        value,
        normalized: value === null ? 0 : Math.min(Math.max(normalized(value), 0), 1),
      };
    });
    standing.composite =
      total > 0 ? standing.contributions.reduce((sum, { weight, normalized }) => sum + weight * normalized, 0) : null;
    standing.paretoOptimal = !ranked.some((other) => dominates(other, standing));
  }
  const { measure, lowerIsBetter } = scaleOf(criteria, criteria.tieBreaker);
  const merit = (standing: Standing): number =>
    (lowerIsBetter ? -1 : 1) * (figureOf(standing, measure) ?? (lowerIsBetter ? Infinity : -Infinity));
  ranked.sort((a, b) => {
    const gap = (b.composite ?? 0) - (a.composite ?? 0);
    return Math.abs(gap) > TIE ? gap : merit(b) - merit(a) || byKey(a, b);
  });

  const slopeOf = (...names: string[]): number =>
    dimensions
      .filter((dimension) => names.includes(dimension.measure))
      .reduce((sum, { weight, unit }) => sum + weight / total / Math.max(unit, 1e-6), 0);
  const slopes = { accuracy: slopeOf('accuracy', 'pass_rate'), winRate: measures.matches ? slopeOf(WIN_RATE) : 0 };
  const { ranges, tooClose, rival, casesNeeded } = certaintyOf(measures, criteria, ranked, slopes);
  for (const [at, standing] of ranked.entries()) Object.assign(standing, { rank: at + 1, rankRange: ranges[at] });
  const [winner] = ranked;
  const settle = casesNeeded ? ` About ${counted(casesNeeded, 'case')} would settle it.` : '';
  const headline = !winner
    ? 'No model can be ranked.'
    : winner.composite === null
      ? 'No weighted metric could be measured.'
      : tooClose
        ? `Too close to call between ${winner.key} and ${rival?.key}.${settle}`
        : `${winner.key} ranks first, at ${fixed(winner.composite)}.`;
  const notes = notesOn(
    measures,
    criteria,
    dimensions.map(({ name }) => name),
    ranked,
  );
  if (slopes.accuracy + slopes.winRate === 0 && ranked.length > 1)
    notes.push(
      `${measures.matches ? 'Neither accuracy nor the win rate has' : 'Accuracy has no'} weight, and the other figures are taken as measured, so the ranks allow nothing for chance.`,
    );
  const rough = dimensions.map(({ name }) => name).filter((name) => scaleOf(criteria, name).normalize === 'MINMAX');
  if (dropped.length > 0) notes.push(...notesOnDrops(measures, ranked, spanning.length > 0 ? rough : []));
  return {
    cases: measures.cases,
    rankedCases: measures.rankedCases,
    criteria,
    headline,
    tooClose,
    casesNeeded,
    standings: [...ranked, ...dropped, ...others.flat()],
    notes,
  };
}

/** Models were dropped under the arena's own criteria, which says nothing of how they would do under others. */
export function rankWhatIf(measures: Measures, criteria: Criteria): Ranking {
  const ranking = rank(measures, criteria);
  const dropped = measures.entries.filter(({ drop }) => drop).map(({ key }) => key);
  if (dropped.length === 0) return ranking;
  return {
    ...ranking,
    headline: `${ranking.headline} This leaves out ${listed(dropped)}, which might win here.`,
    tooClose: true,
    notes: [
      `The arena dropped ${listed(dropped)} under its own weights and constraints. To rank every model under others, resume it without stopping early.`,
      ...ranking.notes,
    ],
  };
}
