// From measures and criteria to a leaderboard. It is pure, so a what-if reads no results.
import { counted, fixed, listed } from '../../base/words.ts';
import { guardedInterval } from '../../stats/guarded-interval.ts';
import { Z_95 } from '../../stats/interval.ts';
import { itemsNeeded, MIN_UNITS } from '../../stats/power.ts';
import { normalPValue, rankRanges } from '../../stats/ranks.ts';
import { type Criteria, figureOf, findingsOn, scaleOf } from './criteria.ts';
import type { EntryMeasures, Measures } from './measures.ts';

const MOST_CASES_ADVISED = 1_000_000;
const TIE = 1e-12;

export type Contribution = { name: string; weight: number; value: number | null; normalized: number };

export type Standing = EntryMeasures & {
  status: 'RANKED' | 'DISQUALIFIED' | 'NO_DATA';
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
function dimensionOf(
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

const tradeOffs = ({ values }: EntryMeasures): number[] => [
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

/** The uncertainty is that of accuracy, from the paired cases. Cost and latency are taken as measured. */
function certaintyOf({ pairs }: Measures, { confidence }: Criteria, ranked: Standing[], slope: number) {
  const spreadOf = (a?: Standing, b?: Standing) =>
    pairs.find(({ keys }) => a && b && keys.includes(a.key) && keys.includes(b.key));
  const gapOf = (a?: Standing, b?: Standing): number => (a?.composite ?? 0) - (b?.composite ?? 0);
  function pValueOf(better: number, worse: number): number {
    const gap = gapOf(ranked[better], ranked[worse]);
    const spread = spreadOf(ranked[better], ranked[worse]);
    if (gap < TIE || !spread || spread.n < MIN_UNITS) return 1;
    if (slope === 0) return 0;
    const { low, high } = guardedInterval(spread.n, spread.delta, spread.variance);
    return normalPValue(gap / slope / ((high - low) / (2 * Z_95)));
  }
  const ranges = rankRanges(ranked.length, pValueOf, 1 - confidence);
  const tooClose = (ranges[0]?.worst ?? 1) > 1;
  const rival = ranked.find((_, at) => at > 0 && ranges[at]?.best === 1) ?? ranked[1];
  const gap = gapOf(ranked[0], rival);
  const spread = spreadOf(ranked[0], rival);
  const needed =
    tooClose && spread && gap > TIE && slope > 0
      ? Math.max(itemsNeeded(spread, Math.min(gap / slope, 1)), Math.ceil(spread.n) + 1)
      : Infinity;
  return { ranges, tooClose, rival, casesNeeded: needed <= MOST_CASES_ADVISED ? needed : null };
}

function notesOn(
  { cases, rankedCases, entries }: Measures,
  criteria: Criteria,
  measured: string[],
  ranked: Standing[],
): string[] {
  const each = (count: (entry: EntryMeasures) => number): string =>
    listed(entries.filter(count).map((entry) => `${entry.key} (${count(entry)})`));
  const failed = each(({ attempted, completed }) => attempted - completed);
  const unscored = each((entry) => entry.unscored);
  const unmeasured = criteria.weights
    .filter(({ name, value }) => value > 0 && !measured.includes(name))
    .map(({ name }) => name);
  return [
    rankedCases < cases && `It is ranked on the ${counted(rankedCases, 'case')} of ${cases} that every model finished.`,
    failed &&
      `Calls failed for ${failed}. Accuracy is over the completed calls${measured.includes('reliability') ? '' : ', and reliability has no weight'}.`,
    unscored &&
      `The evaluator could not score some results of ${unscored}. Accuracy is over the others, so it may be off.`,
    ranked.length > 0 &&
      unmeasured.length > 0 &&
      `No ranked model has a figure for ${listed(unmeasured)}, so the other metrics share that weight.`,
    ranked.length === 1 && entries.length > 1 && 'Only one model is left in the ranking.',
  ].filter((note): note is string => Boolean(note));
}

export function rank(measures: Measures, criteria: Criteria): Ranking {
  const all = measures.entries.map((entry): Standing => {
    const { violations, warnings } =
      entry.completed > 0
        ? findingsOn(entry, criteria.constraints)
        : { violations: [], warnings: [entry.stopReason ?? 'It has no completed call.'] };
    const status = entry.completed === 0 ? 'NO_DATA' : violations.length > 0 ? 'DISQUALIFIED' : 'RANKED';
    return {
      ...entry,
      status,
      rank: null,
      rankRange: null,
      composite: null,
      contributions: [],
      paretoOptimal: false,
      violations,
      warnings,
    };
  });
  const byKey = (a: Standing, b: Standing): number => (a.key < b.key ? -1 : 1);
  const [ranked = [], ...others] = (['RANKED', 'DISQUALIFIED', 'NO_DATA'] as const).map((status) =>
    all.filter((one) => one.status === status).sort(byKey),
  );
  const dimensions = criteria.weights.flatMap((weight) => dimensionOf(criteria, weight, ranked));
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

  const uncertain = dimensions.filter(
    (dimension) => dimension.measure === 'accuracy' || dimension.measure === 'pass_rate',
  );
  const slope = uncertain.reduce((sum, { weight, unit }) => sum + weight / total / Math.max(unit, 1e-6), 0);
  const { ranges, tooClose, rival, casesNeeded } = certaintyOf(measures, criteria, ranked, slope);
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
  if (slope === 0 && ranked.length > 1)
    notes.push(
      'Accuracy has no weight, and the other figures are taken as measured, so the ranks allow nothing for chance.',
    );
  return {
    cases: measures.cases,
    rankedCases: measures.rankedCases,
    criteria,
    headline,
    tooClose,
    casesNeeded,
    standings: [...ranked, ...others.flat()],
    notes,
  };
}
