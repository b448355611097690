import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { migrationFiles } from '../../src/db/migrate.ts';

export const migrations = migrationFiles().map((file) => {
  const sql = readFileSync(file, 'utf8');
  return { name: basename(dirname(file)), sha256: createHash('sha256').update(sql).digest('hex'), sql };
});

export const migrationHashes = migrations.map(({ name, sha256 }) => ({ name, sha256 }));
