import { seededRandom } from './random.ts';

/**
 * A seeded random order. Each next unit is drawn from those left with a chance in proportion to its size, which is the
 * order that a confidence sequence assumes (Efraimidis and Spirakis' keys). Units of size 0 come last.
 */
export function shuffled<Unit>(units: readonly Unit[], seed: string, sizeOf: (unit: Unit) => number = () => 1): Unit[] {
  const random = seededRandom(seed);
  const keyed = units.map((unit) => {
    const size = sizeOf(unit);
    if (!(size >= 0 && Number.isFinite(size))) throw new RangeError('A size must be a finite number, 0 or more.');
    // Two words make the key, since ties among 32-bit ones would keep the given order.
    const wait = -Math.log1p(-(random() + random() / 2 ** 32));
    return { unit, key: size > 0 ? wait / size : Number.MAX_VALUE };
  });
  return keyed.sort((a, b) => a.key - b.key).map(({ unit }) => unit);
}
