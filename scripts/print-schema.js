// Writes schema.graphql from the built code. With --check, fails instead when the file is stale.

import { readFileSync, writeFileSync } from 'node:fs';
import { printedSchema } from '../build/server/schema.js';
import { writeSdkTypes } from './sdk-types.js';

const file = new URL('../schema.graphql', import.meta.url);
if (!process.argv.includes('--check')) {
  writeFileSync(file, printedSchema());
  writeSdkTypes();
} else if (readFileSync(file, 'utf8') !== printedSchema()) {
  console.error('schema.graphql is stale. Run `npm run schema` and commit the result.');
  process.exitCode = 1;
}
