// How often a comparison of two releases finds a change that is not there, and one that is. It needs no database.
import { seededRandom } from '../build/stats/random.js';
import { clusterOf, compareUnpaired } from '../build/stats/unpaired.js';

const RUNS = 2_000;
const random = seededRandom('production');
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

// Each makes a user with a level of their own, who then gives values. `worse` is the change that should be found.
const passes = (rate, worse) => ({
  bounded: true,
  user() {
    const own = random() ** (1 / rate - 1);
    return (changed) => Number(random() < own * (changed ? 1 - worse / rate : 1));
  },
});
const latency = {
  bounded: false,
  user() {
    const own = 0.5 * normal();
    return (changed) => Math.exp(own + 0.8 * normal()) * (changed ? 1.5 : 1);
  },
};

const even = (count, size) => times(count, () => size);
const zipf = (count, largest) => times(count, (at) => Math.ceil(largest / (at + 1)));
const PASS = passes(0.8, 0.15);

const CASES = {
  'pass rate, 200 users a side': { metric: PASS, sizes: [even(200, 5), even(200, 5)] },
  'pass rate, 6 users a side': { metric: PASS, sizes: [even(6, 20), even(6, 20)] },
  'pass rate, very unequal users': { metric: PASS, sizes: [zipf(200, 100), zipf(200, 100)] },
  'pass rate, the same 50 users on both sides': { metric: PASS, sizes: [even(50, 10), even(50, 10)], shared: true },
  'pass rate, 300 users against 10': { metric: PASS, sizes: [even(300, 5), even(10, 5)] },
  '98% pass, 500 traces against 50': { metric: passes(0.98, 0.15), sizes: [even(500, 1), even(50, 1)] },
  'latency, 200 users a side': { metric: latency, sizes: [even(200, 5), even(200, 5)] },
  'latency, very unequal users': { metric: latency, sizes: [zipf(200, 100), zipf(200, 100)] },
  'latency, 300 users against 10': { metric: latency, sizes: [even(300, 5), even(10, 5)] },
};

function draw({ metric, sizes: [before, after], shared }, changed) {
  const users = before.map(metric.user);
  const baseline = before.map((size, at) => times(size, () => users[at](false)));
  const candidate = after.map((size, at) => {
    const user = shared ? users[at] : metric.user();
    return times(size, () => user(changed));
  });
  return shared
    ? baseline.map((values, at) => clusterOf(values, candidate[at]))
    : [...baseline.map((values) => clusterOf(values, [])), ...candidate.map((values) => clusterOf([], values))];
}

/** The usual test, which takes every trace to be independent. */
const ignoringUsers = ({ baseline, candidate, delta }) =>
  Math.abs(delta) > 1.96 * Math.sqrt(baseline.variance / baseline.count + candidate.variance / candidate.count);

const clear = ({ test }) => test.pValue < 0.05;
const share = (results, holds) => `${((100 * results.filter(holds).length) / results.length).toFixed(1)}%`;

export default function production() {
  return Object.entries(CASES).map(([traffic, setting]) => {
    const run = (changed) => compareUnpaired(draw(setting, changed), setting.metric.bounded);
    const same = times(RUNS, () => run(false));
    const worse = times(RUNS / 4, () => run(true));
    return {
      traffic,
      'false alarms': share(same, clear),
      'ignoring users': share(same, ignoringUsers),
      'real change found': share(worse, clear),
    };
  });
}
