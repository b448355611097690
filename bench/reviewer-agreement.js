// How often the 95% interval of Krippendorff's alpha holds the true one, for simulated reviewers.
// Usage: npm run build:node, then node bench/reviewer-agreement.js
import { krippendorffAlpha } from '../build/stats/krippendorff.js';
import { seededRandom } from '../build/stats/random.js';

const SAMPLES = 400;
const random = seededRandom('reviewer agreement');

/** Two or three reviewers, each of whom gets the subject wrong with the same chance. */
function ratingsOfSubject({ passRate, errorRate }) {
  const passes = random() < passRate;
  return Array.from({ length: random() < 0.5 ? 2 : 3 }, () => Number(random() < errorRate ? !passes : passes));
}

function trueAlpha({ passRate, errorRate }) {
  const saidPass = passRate * (1 - errorRate) + (1 - passRate) * errorRate;
  return 1 - (errorRate * (1 - errorRate)) / (saidPass * (1 - saidPass));
}

function coverage(team, subjects) {
  const alpha = trueAlpha(team);
  const intervals = Array.from({ length: SAMPLES }, () => {
    const units = Array.from({ length: subjects }, () => ratingsOfSubject(team));
    return krippendorffAlpha(units).interval ?? [];
  }).flat();
  const held = intervals.filter(({ low, high }) => low <= alpha && alpha <= high).length;
  return {
    ...team,
    subjects,
    alpha: alpha.toFixed(2),
    intervals: intervals.length,
    held: (held / intervals.length).toFixed(3),
  };
}

const teams = [0.5, 0.9].flatMap((passRate) => [0.02, 0.1, 0.3].map((errorRate) => ({ passRate, errorRate })));
console.table(teams.flatMap((team) => [10, 30, 200].map((subjects) => coverage(team, subjects))));
