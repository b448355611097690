// How often the Bradley–Terry intervals hold the truth, on simulated arenas. It runs the product's own fit, and is seeded.
import { rateContenders } from '../build/stats/bradley-terry.js';
import { seededRandom } from '../build/stats/random.js';

const DRAWS = 200;
/** Fewer than the product's, to save time. */
const RESAMPLES = 400;
const SIZES = [10, 30, 100];
/** Each model's strength, in log odds. */
const FIELDS = {
  '2 equal models': [0, 0],
  '2 models, 88% to 12%': [1, -1],
  '5 close models': [0.5, 0.25, 0, -0.25, -0.5],
  '4 models, one far ahead': [3, -0.5, -1, -1.5],
};

const chance = (gap) => 1 / (1 + Math.exp(-gap));

/**
 * Each model's answer has one quality, its strength plus Gumbel noise, in all its comparisons on an item. That gives the
 * Bradley–Terry chances, and comparisons that depend on each other as an arena's do.
 */
function drawTournament(strengths, items, random) {
  const qualities = Array.from({ length: items }, () =>
    strengths.map((own) => own - Math.log(-Math.log(1 - random()))),
  );
  const matches = strengths.flatMap((_, first) =>
    strengths.slice(0, first).map((__, second) => ({
      first,
      second,
      scores: Float64Array.from(qualities, (quality) => Number(quality[first] > quality[second])),
    })),
  );
  return { contenders: strengths.length, matches, weights: new Float64Array(items).fill(1) };
}

function coverage(strengths, items) {
  const random = seededRandom(`${strengths} ${items}`);
  const holds = ({ low, high }, truth) => Number(low <= truth && truth <= high);
  const counts = strengths.map(() => ({ winRate: 0, rating: 0 }));
  for (let draw = 0; draw < DRAWS; draw++) {
    const { ratings } = rateContenders(drawTournament(strengths, items, random), RESAMPLES);
    for (const [at, own] of strengths.entries()) {
      const others = strengths.filter((_, other) => other !== at);
      const winRate = others.reduce((sum, other) => sum + chance(own - other), 0) / others.length;
      counts[at].winRate += holds(ratings[at].winRateInterval, winRate);
      counts[at].rating += holds(ratings[at].strengthInterval, own);
    }
  }
  const worst = (field) => `${Math.round((100 * Math.min(...counts.map((count) => count[field]))) / DRAWS)}%`;
  return `${worst('winRate')} / ${worst('rating')}`;
}

/** Each cell is the coverage of the win rate and of the rating, for the model that is covered least. */
export default function ratings() {
  return Object.entries(FIELDS).map(([field, strengths]) => ({
    field,
    ...Object.fromEntries(SIZES.map((items) => [`${items} cases`, coverage(strengths, items)])),
  }));
}
