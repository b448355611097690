import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  test: {
    // Not *.test.ts, so that `npm test` needs no browser and installs nothing.
    include: ['test/guides/*.guides.ts'],
    globalSetup: base.test.globalSetup,
    testTimeout: 300_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
