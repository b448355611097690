// Ratings from comparisons of two contenders at a time. docs/pairwise.md gives the method and its measured coverage.
import { type Interval, Z_95 } from './interval.ts';
import { nearestRank } from './nearest-rank.ts';
import { seededRandom } from './random.ts';

/** Every comparison of two contenders. */
export interface Match {
  first: number;
  second: number;
  /** For each item, the first one's share of the win: 1, 0.5 for a tie, or 0. NaN where they were not compared. */
  scores: Float64Array;
}

export interface Tournament {
  /** Contenders are numbered from 0. */
  contenders: number;
  matches: Match[];
  /** One for each item, above 0. */
  weights: Float64Array;
}

export interface Rating {
  /** In log odds, with a mean of 0 over the contenders. */
  strength: number;
  /** An end is infinite where the comparisons set no limit, as for a contender that never lost. */
  strengthInterval: Interval;
  /** The fitted chance of beating another contender, chosen at random. */
  winRate: number;
  winRateInterval: Interval;
}

export interface Ratings {
  ratings: Rating[];
  /** `gapErrors[a][b]` is the standard error that the lower bound of the gap between two win rates amounts to. */
  gapErrors: number[][];
}

const RESAMPLES = 1_000;
/** Every two contenders are given one tie, so that the fit is finite when one of them wins everything. */
const PRIOR_WINS = 0.5;
/** In a resample, these wins each way keep the fit finite however light the made-up item turns out. */
const LEAST_WINS = 0.01;
const MAX_STEPS = 200;

/** A square table with a row for each contender. */
class Table {
  readonly size: number;
  readonly #cells: Float64Array;

  constructor(size: number) {
    this.size = size;
    this.#cells = new Float64Array(size * size);
  }

  at(row: number, column: number): number {
    return this.#cells[row * this.size + column] as number;
  }

  add(row: number, column: number, amount: number): void {
    this.#cells[row * this.size + column] = this.at(row, column) + amount;
  }
}

const chance = (strengths: number[], winner: number, loser: number): number =>
  1 / (1 + Math.exp((strengths[loser] as number) - (strengths[winner] as number)));

/** Gaussian elimination, which overwrites the matrix. That is positive definite, so no pivot need be sought. */
function solve(matrix: Table, right: number[]): number[] {
  const { size } = matrix;
  const solution = [...right];
  for (let pivot = 0; pivot < size; pivot++) {
    for (let row = 0; row < size; row++) {
      if (row === pivot) continue;
      const factor = matrix.at(row, pivot) / matrix.at(pivot, pivot);
      for (let column = pivot; column < size; column++) matrix.add(row, column, -factor * matrix.at(pivot, column));
      solution[row] = (solution[row] as number) - factor * (solution[pivot] as number);
    }
  }
  return solution.map((value, row) => value / matrix.at(row, row));
}

/** The strengths of greatest likelihood, by Newton's method. `wins.at(a, b)` is how often a beat b. */
function fitStrengths(wins: Table, start: number[]): number[] {
  const { size } = wins;
  let strengths = start;
  for (let round = 0; round < MAX_STEPS; round++) {
    const gradient = strengths.map(() => 0);
    const curvature = new Table(size);
    for (let a = 0; a < size; a++) {
      for (let b = 0; b < size; b++) {
        // The likelihood fixes only differences. A 1 in every cell keeps each step from moving the mean.
        curvature.add(a, b, 1);
        if (a === b) continue;
        const games = wins.at(a, b) + wins.at(b, a);
        const expected = chance(strengths, a, b);
        gradient[a] = (gradient[a] as number) + wins.at(a, b) - games * expected;
        curvature.add(a, a, games * expected * (1 - expected));
        curvature.add(a, b, -games * expected * (1 - expected));
      }
    }
    const step = solve(curvature, gradient);
    // Far from the optimum a full step can overshoot, so no difference of strengths moves by more than 1.
    const reach = Math.max(...step) - Math.min(...step);
    strengths = strengths.map((strength, at) => strength + (step[at] as number) / Math.max(1, reach));
    // Each step squares the error, so the next would change nothing that is shown.
    if (reach < 1e-4) break;
  }
  return strengths;
}

function winsOf({ contenders, matches }: Tournament, weights: Float64Array): Table {
  const wins = new Table(contenders);
  for (const { first, second, scores } of matches) {
    let won = 0;
    let lost = 0;
    for (let item = 0; item < scores.length; item++) {
      const score = scores[item] as number;
      if (Number.isNaN(score)) continue;
      won += (weights[item] as number) * score;
      lost += (weights[item] as number) * (1 - score);
    }
    wins.add(first, second, won);
    wins.add(second, first, lost);
  }
  return wins;
}

function withAdded(wins: Table, more: (winner: number, loser: number) => number): Table {
  const sums = new Table(wins.size);
  for (let a = 0; a < wins.size; a++)
    for (let b = 0; b < wins.size; b++) if (a !== b) sums.add(a, b, wins.at(a, b) + more(a, b));
  return sums;
}

/** `reaches[a]` holds those that a took a point from, directly or through others, and a itself. */
function reachesOf(wins: Table): Set<number>[] {
  const all = Array.from({ length: wins.size }, (_, at) => at);
  return all.map((start) => {
    const reached = new Set([start]);
    for (const from of reached) for (const to of all) if (wins.at(from, to) > 0) reached.add(to);
    return reached;
  });
}

const winRateOf = (strengths: number[], own: number): number =>
  strengths.reduce((sum, _, other) => (other === own ? sum : sum + chance(strengths, own, other)), 0) /
  (strengths.length - 1);

const quantileOf = (values: number[], share: number): number =>
  nearestRank(Float64Array.from(values).sort(), share) as number;

/** For one contender, the strengths of all in each resample: with a made-up item that it loses, and with one that it wins. */
interface Draws {
  against: number[][];
  inFavour: number[][];
}

/**
 * A Bayesian bootstrap: each resample gives every item a random weight, so the comparisons of one item move together.
 * A bootstrap can only redraw what it has seen, so a contender's lower bound is taken with one more item, on which it
 * loses to all while the others tie, and its upper bound with one on which it beats them all. For two contenders and
 * no ties, that is the Clopper–Pearson interval.
 */
function resample(tournament: Tournament, weights: Float64Array, start: number[], resamples: number): Draws[] {
  const random = seededRandom('Bradley–Terry');
  const exponential = (): number => -Math.log(1 - random());
  const drawn = new Float64Array(weights.length);
  const draws = start.map((): Draws => ({ against: [], inFavour: [] }));
  for (let round = 0; round < resamples; round++) {
    for (let item = 0; item < weights.length; item++) drawn[item] = (weights[item] as number) * exponential();
    const wins = winsOf(tournament, drawn);
    const weight = exponential();
    const allTied = fitStrengths(
      withAdded(wins, () => LEAST_WINS + weight / 2),
      start,
    );
    for (const [own, { against, inFavour }] of draws.entries()) {
      const fitWith = (score: number): number[] => {
        const shareOf = (winner: number, loser: number): number =>
          winner === own ? score : loser === own ? 1 - score : 0.5;
        return fitStrengths(
          withAdded(wins, (winner, loser) => LEAST_WINS + weight * shareOf(winner, loser)),
          allTied,
        );
      };
      against.push(fitWith(0));
      inFavour.push(fitWith(1));
    }
  }
  return draws;
}

/** Needs at least two contenders and one item. The same tournament always gives the same ratings. */
export function rateContenders(tournament: Tournament, resamples = RESAMPLES): Ratings {
  const { contenders } = tournament;
  const meanWeight = tournament.weights.reduce((sum, weight) => sum + weight, 0) / tournament.weights.length;
  const weights = tournament.weights.map((weight) => weight / meanWeight);
  const observed = winsOf(tournament, weights);
  const reaches = reachesOf(observed);
  const strengths = fitStrengths(
    withAdded(observed, () => PRIOR_WINS),
    new Array<number>(contenders).fill(0),
  );
  const winRates = strengths.map((_, at) => winRateOf(strengths, at));
  const draws = resample(tournament, weights, strengths, resamples);

  const ratings = draws.map(({ against, inFavour }, at): Rating => {
    const reached = reaches[at]?.size ?? 1;
    const reachedBy = reaches.filter((others) => others.has(at)).length;
    const low = (figure: (draw: number[]) => number): number => quantileOf(against.map(figure), 0.025);
    const high = (figure: (draw: number[]) => number): number => quantileOf(inFavour.map(figure), 0.975);
    const strengthIn = (draw: number[]): number => draw[at] as number;
    const winRateIn = (draw: number[]): number => winRateOf(draw, at);
    return {
      strength: strengthIn(strengths),
      strengthInterval: {
        low: reached < contenders ? -Infinity : low(strengthIn),
        high: reachedBy < contenders ? Infinity : high(strengthIn),
      },
      winRate: winRateIn(strengths),
      winRateInterval: { low: reached === 1 ? 0 : low(winRateIn), high: reachedBy === 1 ? 1 : high(winRateIn) },
    };
  });

  function gapErrorOf(ahead: number, behind: number): number {
    const gapIn = (draw: number[]): number => winRateOf(draw, ahead) - winRateOf(draw, behind);
    return Math.abs(gapIn(strengths) - quantileOf(draws[ahead]?.against.map(gapIn) ?? [], 0.025)) / Z_95;
  }
  const gapErrors = winRates.map((first, a) =>
    winRates.map((second, b) => (first >= second ? gapErrorOf(a, b) : gapErrorOf(b, a))),
  );
  return { ratings, gapErrors };
}
