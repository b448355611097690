import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

const root = new URL('.', import.meta.url);
const files = globSync('test/**/*.test.ts', { cwd: fileURLToPath(root) });
const CHANGES_PROCESS = /\bvi\.(mock|spyOn|stub|useFake)|process\.env\.\w+ = |@opentelemetry\/api/;
/** Loading the server takes seconds, so files that leave their process as they found it share its modules. */
const canShare = (file) =>
  !/^test\/(evaluators|models|plugin-host|sdk)\//.test(file) &&
  !CHANGES_PROCESS.test(readFileSync(new URL(file, root), 'utf8'));

export default defineConfig({
  // The server and its libraries load graphql's CommonJS entry; a second copy in a test would reject their types as "from another realm".
  resolve: {
    alias: [
      { find: /^graphql$/, replacement: createRequire(import.meta.url).resolve('graphql') },
      { find: /^evalgraph\/plugin$/, replacement: fileURLToPath(new URL('src/plugin/index.ts', import.meta.url)) },
    ],
  },
  test: {
    projects: [
      { extends: true, test: { name: 'shared', include: files.filter(canShare), isolate: false } },
      { extends: true, test: { name: 'isolated', include: files.filter((file) => !canShare(file)) } },
    ],
    globalSetup: 'test/support/global-setup.ts',
    // Optimising PGlite's WebAssembly would cost each file more CPU than its queries take.
    execArgv: ['--wasm-tiering-budget=1000000000'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The default of one second would make every poll a test of the machine's speed.
    expect: { poll: { timeout: 30_000 } },
  },
});
