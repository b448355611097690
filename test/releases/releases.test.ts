import { readdirSync, readFileSync } from 'node:fs';
import { buildSchema, findBreakingChanges } from 'graphql';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packagePath, packageVersion } from '../../src/base/package.ts';
import { schema } from '../../src/server/schema.ts';
import { createTestDatabase } from '../support/database.ts';
import { restore, withPool } from './dump.ts';
import { migrationHashes } from './migrations.ts';
import { readAll } from './read-all.ts';

const versions = readdirSync(packagePath('test/releases')).filter((name) => /^\d/.test(name));

test('this version is kept, by "node scripts/keep-release.js"', () => {
  expect(versions).toContain(packageVersion);
});

/** Answers that a release got wrong. Each mends its nodes, so that everything else must still read the same. */
const CORRECTED = {
  // An audit of the whole population had the interval and the warning of a sample.
  '0.1.0': (nodes) => Object.assign(nodes['Audit:1'].findings, { interval: { low: 1, high: 1 }, warnings: [] }),
};

describe.each(versions)('release %s', (version) => {
  const kept = (file) => readFileSync(packagePath(`test/releases/${version}/${file}`), 'utf8');
  const releasedSchema = buildSchema(kept('schema.graphql'));
  const releasedMigrations = JSON.parse(kept('migrations.json'));

  test("has clients that today's schema does not break", () => {
    expect(findBreakingChanges(releasedSchema, schema).map(({ description }) => description)).toEqual([]);
  });

  test('has migrations that are unchanged, and come before any new one', () => {
    expect(migrationHashes.slice(0, releasedMigrations.length)).toEqual(releasedMigrations);
  });

  test('has a database that migrates, and reads as it did then', async () => {
    const database = await createTestDatabase();
    onTestFinished(database.drop);
    await withPool(database, (pool) => restore(pool, releasedMigrations, kept('rows.sql')));
    const lines = kept('nodes.jsonl').trim().split('\n');
    const then = Object.fromEntries(lines.map((line) => JSON.parse(line)));
    CORRECTED[version]?.(then);

    const ids = Object.values(then).map(({ id }) => id);
    expect(await readAll(database, releasedSchema, ids)).toEqual(then);
  });
});
