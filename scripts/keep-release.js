// Writes test/releases/VERSION/, which later releases are tested against. It replaces what this version had there.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { startVitest } from 'vitest/node';

const root = fileURLToPath(new URL('..', import.meta.url));
execFileSync('npm', ['run', '--silent', 'schema'], { cwd: root, stdio: 'inherit' });
// The tests' fixtures fill the database, and they run only under vitest.
const vitest = await startVitest('test', [], { root, watch: false, include: ['test/releases/keep.ts'] });
await vitest.close();
