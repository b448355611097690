import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { createTestDatabase } from '../support/database.ts';
import { startTestServer } from '../support/server.ts';
import { restore, withPool } from './dump.ts';

const kept = (file) => readFileSync(packagePath(`test/releases/0.1.0/${file}`), 'utf8');

test('a trace that 0.1.0 stored is found by its words after the upgrade', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  await withPool(database, async (pool) => {
    await restore(pool, JSON.parse(kept('migrations.json')), kept('rows.sql'));
    await pool.query(`UPDATE span SET attributes = '{"input.value": "Mein Wasserkocher"}'`);
    await pool.query('UPDATE trace SET input_span_id = root_span_id');
  });
  const { api, close } = await startTestServer({ database, threads: 1, apiKey: 'the-operators-key' });
  onTestFinished(close);

  const fields =
    'searchIndex { pendingTraces } traces(filter: { search: "wasserkocher" }) { totalCount } traceValues(field: NAME)';
  await expect
    .poll(() => api.node(Buffer.from('Project:1').toString('base64url'), fields), { timeout: 30_000 })
    .toEqual({ searchIndex: { pendingTraces: 0 }, traces: { totalCount: 1 }, traceValues: ['step 1'] });
});
