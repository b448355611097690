import { execFile } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { planComparison } from '../../src/stats/paired.ts';
import { createStatsPool } from '../../src/stats/pool.ts';
import { seededRandom } from '../../src/stats/random.ts';

const pool = createStatsPool();
afterAll(() => pool.close());

/** Rows are [baseline, candidate, weight?, cluster?]. */
const pairsOf = (rows, bounded = true) => ({
  baseline: Float64Array.from(rows, (row) => row[0]),
  candidate: Float64Array.from(rows, (row) => row[1]),
  weights: rows[0]?.length > 2 ? Float64Array.from(rows, (row) => row[2]) : undefined,
  clusters: rows[0]?.length > 3 ? Int32Array.from(rows, (row) => row[3]) : undefined,
  bounded,
});
const compare = (rows, bounded = true) => pool.comparePairs(pairsOf(rows, bounded));
const times = (count, ...row) => Array.from({ length: count }, () => row);
const passFail = (wins, losses, ties) => [...times(wins, 0, 1), ...times(losses, 1, 0), ...times(ties, 1, 1)];
const near = (value, digits = 3) => expect.closeTo(value, digits);
const mirror = ({ low, high }) => ({ low: 0 - high, high: 0 - low });

test("pass/fail scores get Bonett–Price's interval and McNemar's p-value", async () => {
  expect(await compare(passFail(8, 1, 41))).toEqual({
    baselineMean: 0.84,
    candidateMean: 0.98,
    delta: 0.14,
    interval: { low: near(0.03, 1.5), high: near(0.26, 1.5) },
    guardedInterval: { low: near(0.015), high: near(0.254) },
    pValue: near(0.0391, 4),
    pValueExact: true,
    improved: 8,
    worsened: 1,
    unchanged: 41,
    units: 50,
    variance: near((9 - 50 * 0.14 ** 2) / 49, 10),
  });
});

test('twenty identical pairs do not rule out a drop of 0.12', async () => {
  expect(await compare(passFail(0, 0, 20))).toMatchObject({
    interval: { low: 0, high: 0 },
    guardedInterval: { low: near(-0.126), high: near(0.126) },
    pValue: 1,
  });
});

test.each([
  ['few values', (random) => Math.floor(random() * 3) / 2],
  ['continuous values', (random) => random()],
  ['one common value among rare ones', (random) => (random() < 0.8 ? 1 : random())],
])('on 10,000 pairs of %s, the interval and p-value agree with normal theory', async (name, score) => {
  const random = seededRandom(name);
  const rows = Array.from({ length: 10_000 }, () => [score(random), score(random), random() < 0.5 ? 1 : 3]);
  const { delta, interval, variance, units, pValue, pValueExact } = await compare(rows);
  const error = Math.sqrt(variance / units);
  expect([(interval.low - delta) / error, (interval.high - delta) / error]).toEqual([
    near(-1.96, 0.7),
    near(1.96, 0.7),
  ]);
  // The logistic curve is within 0.01 of the normal one.
  expect([pValue, pValueExact]).toEqual([near(2 / (1 + Math.exp((1.702 * Math.abs(delta)) / error)), 1.2), false]);
});

test('random sign flips count ties: five rises of different sizes have a p-value of 2 in 32', async () => {
  const { pValue } = await compare([0.1, 0.2, 1 / 3, 0.7, 2 / 3].map((rise) => [0, rise]));
  expect(pValue).toBeCloseTo(2 / 32, 2);
});

test.each([true, false])('floating-point dust is no difference (bounded: %s)', async (bounded) => {
  const scale = bounded ? 1 : 1e7 / 3;
  const result = await compare(times(30, 0.3 * scale, (0.1 + 0.2) * scale), bounded);
  expect(result).toMatchObject({ delta: 0, interval: { low: 0, high: 0 }, unchanged: 30, pValue: 1, variance: 0 });
});

test('changes that cancel leave a delta of exactly 0', async () => {
  expect((await compare([...times(2, 0, 1 / 3), [2 / 3, 0]])).delta).toBe(0);
});

test('costs of a millionth of a dollar keep their differences, and have no guarded interval', async () => {
  expect(await compare(times(10, 1e-6, 1.001e-6), false)).toMatchObject({
    delta: 1e-9,
    improved: 10,
    guardedInterval: null,
  });
});

test('a weight counts in the means, and only its ratio to the others matters', async () => {
  const weighted = (unit) => compare([...times(5, 0, 1, 3 * unit), ...times(5, 1, 0, unit)]);
  expect(await weighted(1)).toMatchObject({ baselineMean: 0.25, candidateMean: 0.75, delta: 0.5, pValueExact: false });
  expect(await weighted(1000)).toEqual(await weighted(1));
});

test('pairs that weigh nothing are counted, but are no evidence', async () => {
  const result = await compare([...times(6, 0, 1, 2), ...times(4, 1, 0, 0)]);
  expect(result).toEqual({ ...(await compare(times(6, 0, 1))), worsened: 4 });
});

test('ten copies of a pair in one cluster are no more evidence than the pair', async () => {
  const rows = passFail(8, 1, 11);
  const clustered = await compare(rows.flatMap((row, cluster) => times(10, ...row, 1, cluster)));
  const { guardedInterval, pValue, interval } = await compare(rows);
  expect(clustered).toMatchObject({
    units: 20,
    pValue,
    guardedInterval: { low: near(guardedInterval.low, 9), high: near(guardedInterval.high, 9) },
    interval: { low: near(interval.low, 0.9), high: near(interval.high, 0.9) },
  });
});

test.each([[[]], [times(3, 0, 1, 0)]])('nothing to compare rules nothing out: %j', async (rows) => {
  expect(await compare(rows)).toMatchObject({ units: 0, delta: 0, pValue: 1, guardedInterval: { low: -1, high: 1 } });
});

test('one pair is no proof', async () => {
  expect(await compare([[0, 1]])).toMatchObject({ delta: 1, pValue: 1, variance: 0, guardedInterval: { high: 1 } });
});

test.each([10, 40, 200])('the guarded interval of %i unevenly weighted pairs holds a true drop', (n) => {
  const random = seededRandom(`guarded ${n}`);
  const held = Array.from({ length: 1000 }).filter(() => {
    const rows = Array.from({ length: n }, () => [Number(random() < 0.06), Number(random() < 0.01), 20 ** random()]);
    const { low, high } = planComparison(pairsOf(rows)).observed.guardedInterval;
    return low <= -0.05 && -0.05 <= high;
  });
  expect(held.length / 1000).toBeGreaterThan(0.93);
});

test('the order of the pairs changes nothing, and swapping the sides mirrors the result exactly', async () => {
  const score = fc.oneof(fc.constantFrom(0, 1, 0.1, 1 / 3), fc.double({ min: 0, max: 1, noNaN: true }));
  const row = fc.tuple(score, score, fc.constantFrom(0, 0.1, 1, 7), fc.nat(6));
  const property = fc.asyncProperty(
    fc.array(row, { maxLength: 30 }),
    fc.constantFrom(2, 3, 4),
    async (full, columns) => {
      const rows = full.map((cells) => cells.slice(0, columns));
      const result = await compare(rows);
      expect(JSON.stringify(result)).not.toContain('null');
      expect(await compare(rows.toReversed())).toEqual(result);
      expect(await compare(rows.map(([baseline, candidate, ...rest]) => [candidate, baseline, ...rest]))).toEqual({
        ...result,
        baselineMean: result.candidateMean,
        candidateMean: result.baselineMean,
        delta: 0 - result.delta,
        interval: mirror(result.interval),
        guardedInterval: mirror(result.guardedInterval),
        improved: result.worsened,
        worsened: result.improved,
      });
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('changes that are their own mirror image have a symmetric interval', async () => {
  const { interval } = await compare(
    [0.11, 0.37, 0.59, 0.83].flatMap((score) => [
      [0, score],
      [score, 0],
    ]),
  );
  expect(interval).toEqual(mirror(interval));
});

test('the number of threads changes nothing, and nor does having none yet', async () => {
  const random = seededRandom('threads');
  const [few, pairs] = [200, 600].map((length) => pairsOf(Array.from({ length }, () => [random(), random()])));
  const [one, three] = [createStatsPool({ threads: 1 }), createStatsPool({ threads: 3 })];
  const withoutThreads = await one.comparePairs(few);
  expect(await one.comparePairs(pairs)).toEqual(await three.comparePairs(pairs));
  expect(await three.comparePairs(few)).toEqual(withoutThreads);
  await Promise.all([one.close(), three.close()]);
  await expect(one.comparePairs(pairs)).rejects.toThrow('closed');
});

test('a value that is not a number is refused, not averaged', async () => {
  await expect(compare([[0, Number.NaN]])).rejects.toThrow('finite');
});

test('a process waits for its comparison, then exits without closing the pool', async () => {
  const script = `import(${JSON.stringify(pathToFileURL(packagePath('build/stats/pool.js')))})
    .then((stats) => stats.createStatsPool().comparePairs({ baseline: new Float64Array(600), candidate: new Float64Array(600).fill(1) }))
    .then(({ delta }) => process.stdout.write(String(delta)))`;
  expect((await promisify(execFile)(process.execPath, ['-e', script], { timeout: 50_000 })).stdout).toBe('1');
});
