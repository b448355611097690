// Runs before each test file. Files take turns in a few long-lived processes, because loading the server takes seconds.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { afterAll, vi } from 'vitest';

// V8 shares a module's machine code among threads while one of them holds it, so each database after the first starts sooner.
const folder = dirname(createRequire(import.meta.url).resolve('@electric-sql/pglite'));
globalThis.compiledPostgres ??= new WebAssembly.Module(readFileSync(join(folder, 'pglite.wasm')));

afterAll(() => {
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs().unstubAllGlobals();
});
