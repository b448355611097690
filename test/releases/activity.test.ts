import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { createTestDatabase } from '../support/database.ts';
import { startTestServer } from '../support/server.ts';
import { restore, withPool } from './dump.ts';

const kept = (file) => readFileSync(packagePath(`test/releases/0.1.0/${file}`), 'utf8');

test('the log begins with the alias moves and decisions that 0.1.0 stored', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  await withPool(database, async (pool) => {
    await restore(pool, JSON.parse(kept('migrations.json')), kept('rows.sql'));
    await pool.query(
      `INSERT INTO experiment_alias_move (project_id, alias, experiment_name, previous_name, moved_by, created_at)
       VALUES (1, 'old', NULL, 'v2', 'ci', '2020-01-02Z'), (1, 'old', 'v2', 'v1', 'ci', '2020-01-01Z')`,
    );
  });
  const { api, close } = await startTestServer({ database, threads: 1, apiKey: 'the-operators-key' });
  onTestFinished(close);

  const { nodes } = await api.request('{ activity { nodes { actorKind actorName summary before } } }');

  expect(nodes).toMatchObject([
    { actorKind: 'OPERATOR', summary: expect.stringMatching(/^Recorded that ".+" passed/) },
    { actorKind: 'OPERATOR', summary: expect.stringMatching(/^Moved the alias "main" to "/), before: null },
    { actorKind: 'KEY', actorName: 'ci', summary: 'Deleted the alias "old"', before: { experiment: 'v2' } },
    { actorKind: 'KEY', actorName: 'ci', summary: 'Moved the alias "old" from "v1" to "v2"' },
  ]);
});
