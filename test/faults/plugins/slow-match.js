import { setTimeout as sleep } from 'node:timers/promises';

export default {
  kind: 'slow_match',
  version: '1',
  description: 'An exact match that takes long enough for faults to catch it at work.',
  async evaluate({ output, expectedOutput }) {
    await sleep(2);
    return output === expectedOutput;
  },
};
