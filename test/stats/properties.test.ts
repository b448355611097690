import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holm } from '../../src/stats/holm.ts';
import { mcNemar } from '../../src/stats/mcnemar.ts';
import { meanInterval } from '../../src/stats/mean-interval.ts';
import { nearestRank } from '../../src/stats/nearest-rank.ts';
import { passAllK, passAtK } from '../../src/stats/pass-at-k.ts';

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 150 });
const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const onesIn = (bits) => bits.toString(2).replaceAll('0', '').length;
const shareOf = (all, isOne) => all.filter(isOne).length / all.length;
const share = fc.nat(1000).map((count) => count / 1000);

test("McNemar's p-value is the share of all coin tosses that are as lopsided", () =>
  holds(fc.nat(5), fc.nat(5), (wins, losses) => {
    const tosses = wins + losses;
    const asLopsided = (bits) => Math.abs(2 * onesIn(bits) - tosses) >= Math.abs(wins - losses);
    expect(mcNemar(wins, losses)).toBeCloseTo(shareOf(upTo(2 ** tosses), asLopsided), 10);
  }));

test('pass@k and pass^k are shares of all ways to pick k trials', () =>
  holds(fc.nat(4), fc.nat(4), fc.integer({ min: 1, max: 4 }), (passed, failed, k) => {
    const n = passed + failed;
    fc.pre(k <= n);
    const picks = upTo(2 ** n).filter((bits) => onesIn(bits) === k);
    const passesIn = (bits) => onesIn(bits % 2 ** passed);
    expect(passAtK(n, passed, k)).toBeCloseTo(
      shareOf(picks, (bits) => passesIn(bits) > 0),
      10,
    );
    expect(passAllK(n, passed, k)).toBeCloseTo(
      shareOf(picks, (bits) => passesIn(bits) === k),
      10,
    );
  }));

test("Holm's adjustment is closed testing with Bonferroni's bound", () =>
  holds(fc.array(share, { maxLength: 6 }), (pValues) => {
    const bonferroni = (bits) => Math.min(1, onesIn(bits) * Math.min(...pValues.filter((_, at) => (bits >> at) & 1)));
    const familiesWith = (at) => upTo(2 ** pValues.length).filter((bits) => (bits >> at) & 1);
    expect(holm(pValues)).toEqual(
      pValues.map((_, at) => expect.closeTo(Math.max(...familiesWith(at).map(bonferroni)), 10)),
    );
  }));

test('a percentile is the least value that has that share at or below it', () =>
  holds(fc.integer({ min: 1, max: 300 }), fc.nat(100), (count, percent) => {
    const values = upTo(count);
    expect(nearestRank(values, percent / 100)).toBe(values.find((value) => 100 * (value + 1) >= percent * count));
  }));

test("a mean's interval holds the mean, stays within 0 and 1, and narrows with more of the same data", () =>
  holds(fc.array(share, { minLength: 1 }), fc.boolean(), (raw, binary) => {
    const scores = binary ? raw.map(Math.round) : raw;
    const meanOf = (values) => values.reduce((sum, value) => sum + value) / values.length;
    const mean = meanOf(scores);
    const moments = { mean, variance: meanOf(scores.map((score) => (score - mean) ** 2)), binary };
    const { low, high } = meanInterval({ ...moments, n: scores.length });
    const larger = meanInterval({ ...moments, n: 10 * scores.length });
    const ordered = [0, low, mean, high, 1];
    expect(ordered).toEqual(ordered.toSorted((a, b) => a - b));
    expect(larger.high - larger.low).toBeLessThan(high - low);
  }));
