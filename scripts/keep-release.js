// Writes test/releases/VERSION/, which later releases are tested against. It replaces what this version had there.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const options = { cwd: fileURLToPath(new URL('..', import.meta.url)), stdio: 'inherit' };
execFileSync('npm', ['run', '--silent', 'build:node'], options);
execFileSync('npm', ['run', '--silent', 'schema'], options);
execFileSync('npx', ['vitest', 'run', '--config', 'test/releases/vitest.config.ts'], options);
