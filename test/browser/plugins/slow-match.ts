import { setTimeout as sleep } from 'node:timers/promises';
import { defineEvaluator } from 'evalgraph/plugin';

export default defineEvaluator({
  kind: 'slow_match',
  version: '1.0.0',
  description: 'An exact match that takes long enough for its progress to be watched.',
  needs: ['output', 'expectedOutput'],
  evaluate: ({ output, expectedOutput }) => sleep(200, output === expectedOutput),
});
