import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  resolve: base.resolve,
  test: {
    ...base.test,
    projects: undefined,
    // Not *.test.ts, so that `npm test` needs no Python package and no model.
    include: ['test/real/**/*.real.ts'],
    fileParallelism: false,
    testTimeout: 300_000,
    // A first run installs and downloads in its hooks.
    hookTimeout: 900_000,
  },
});
