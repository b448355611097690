// Generates the Prisma client. Prisma wants to find its native engine, which generating never runs
// and which only a download provides, so it is shown another file.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';

const prisma = createRequire(import.meta.url).resolve('prisma/build/index.js');
const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };
execFileSync(process.execPath, [prisma, 'generate', '--no-hints'], { env, stdio: 'inherit' });
