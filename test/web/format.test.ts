import { expect, test } from 'vitest';
import { formatDuration } from '../../src/web/ui/format.ts';

test('a duration is in the unit that suits it, up to a session of days', () => {
  const durations = [0.25, 900, 10_900, 90_000, 9_000_000, 388_800_000];
  expect(durations.map(formatDuration)).toEqual(['0.25 ms', '900 ms', '10.90 s', '1.5 min', '2.5 h', '4.5 days']);
});
