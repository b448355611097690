import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const root = new URL('.', import.meta.url);
const files = globSync('test/**/*.test.ts', { cwd: fileURLToPath(root) });
/** A mocked module and a global tracer cannot be taken back, so such a file gets a process of its own. */
const canShare = (file) => !/\bvi\.mock\(|\bprovider\.register\(/.test(readFileSync(new URL(file, root), 'utf8'));

/** The files that take longest. They go first, so that no core waits for one of them at the end. */
const SLOW = /\/test\/(cli|releases|sdk|stopping)\/|(faults|judging|rescoring|memory-\w+)\.test/;

class SlowFirst extends BaseSequencer {
  async sort(specifications) {
    const rank = ({ project, moduleId }) => (project.name === 'isolated' ? 0 : SLOW.test(moduleId) ? 1 : 2);
    return (await super.sort(specifications)).sort((a, b) => rank(a) - rank(b));
  }
}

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
    setupFiles: 'test/support/each-file.ts',
    // Tests often wait for a timer or another process, so it takes several workers to keep a core busy.
    maxWorkers: Math.min(2 * availableParallelism() + 1, 8),
    sequence: { sequencer: SlowFirst },
    // By default V8 optimises far more of PGlite's WebAssembly than the tests' queries earn back.
    execArgv: ['--wasm-tiering-budget=100000000'],
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // The default of one second would make every poll a test of the machine's speed.
    expect: { poll: { timeout: 90_000 } },
  },
});
