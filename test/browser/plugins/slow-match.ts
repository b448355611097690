import { setTimeout as sleep } from 'node:timers/promises';
import { defineEvaluator } from 'evalgraph/plugin';

export default defineEvaluator({
  kind: 'slow_match',
  version: '1.0.0',
  description: 'An exact match that takes long enough for its progress to be watched.',
  needs: ['output', 'expectedOutput'],
  // The last items are the slowest, so that progress stands part-way for some seconds.
  evaluate: ({ key, output, expectedOutput }) => sleep(/^n2[1-4]$/.test(key) ? 1_000 : 200, output === expectedOutput),
});
