import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { createTestDatabase } from '../support/database.ts';
import { restore, withPool } from './dump.ts';
import { migrations } from './migrations.ts';

const kept = (file) => readFileSync(packagePath(`test/releases/0.1.0/${file}`), 'utf8');

/** On the experiment of scoring 2: two figures, a run with errors that they saw, and its later repair. */
const FIGURES = `
  UPDATE run_evaluation SET status = 'COMPLETED', config = '{"metric": "labels"}';
  INSERT INTO run_evaluation (scoring_id, name, kind, plugin_version, source_hash, config, status)
  VALUES (2, 'worst', 'worst', '1', '', '{}', 'COMPLETED');
  INSERT INTO evaluation_run (project_id, experiment_id, name, kind, config, status, total, scored, errors, finished_at)
  SELECT project_id, experiment_id, run.name, 'any', '{}', 'COMPLETED', 10, 10 - run.errors, run.errors, finished_at + run.later
  FROM scoring, (VALUES ('labels', 0, interval '0'), ('judge', 9, '0'), ('judge', 0, '1 hour')) run (name, errors, later)
  WHERE id = 2;
  INSERT INTO experiment_metric (experiment_id, name, value, computed_by)
  SELECT experiment_id, name, 1, name FROM scoring, unnest(array['f1', 'worst']) name WHERE id = 2`;

test("a run evaluator's figure from 0.1.0 rests on the errors that it was shown, even if they were repaired", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const released = JSON.parse(kept('migrations.json'));
  const { rows } = await withPool(database, async (pool) => {
    await restore(pool, released, kept('rows.sql'));
    await pool.query(FIGURES);
    for (const { sql } of migrations.slice(released.length)) await pool.query(sql);
    return pool.query('SELECT name, sources FROM experiment_metric ORDER BY name');
  });
  expect(rows).toEqual([
    { name: 'f1', sources: [{ metric: 'labels', scored: 10, unscored: 0 }] },
    { name: 'loss', sources: null },
    { name: 'worst', sources: expect.arrayContaining([{ metric: 'judge', scored: 1, unscored: 9 }]) },
  ]);
});
