// Generates the Prisma client from prisma/schema.prisma, and the SDK's types from schema.graphql.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { writeSdkTypes } from './sdk-types.js';

// Prisma wants to find its native engine, which generating never runs and only a download provides,
// so it is shown another file.
const prisma = createRequire(import.meta.url).resolve('prisma/build/index.js');
const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };
execFileSync(process.execPath, [prisma, 'generate', '--no-hints'], { env, stdio: 'inherit' });
writeSdkTypes();
