import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  resolve: base.resolve,
  test: {
    // Not *.test.ts, so that `npm test` needs no browser.
    include: ['test/browser/*.browser.ts'],
    globalSetup: 'test/browser/demo-server.ts',
    fileParallelism: false,
    // Several files start a server of their own, and loading its modules takes seconds.
    isolate: false,
    setupFiles: base.test.setupFiles,
    execArgv: base.test.execArgv,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 90_000 } },
  },
});
