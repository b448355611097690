import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The server and its libraries load graphql's CommonJS entry; a second copy in a test would reject their types as "from another realm".
  resolve: {
    alias: [
      { find: /^graphql$/, replacement: createRequire(import.meta.url).resolve('graphql') },
      { find: /^evalgraph\/plugin$/, replacement: fileURLToPath(new URL('src/plugin/index.ts', import.meta.url)) },
    ],
  },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    // Optimising PGlite's WebAssembly would cost each file more CPU than its queries take.
    execArgv: ['--wasm-tiering-budget=1000000000'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The default of one second would make every poll a test of the machine's speed.
    expect: { poll: { timeout: 30_000 } },
  },
});
