// For scripts/keep-release.js. The tests' fixtures fill the database, and they run only under vitest.
import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  resolve: base.resolve,
  test: { ...base.test, projects: undefined, include: ['test/releases/keep.ts'] },
});
