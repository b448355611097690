import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { createTestDatabase } from '../support/database.ts';
import { startTestServer } from '../support/server.ts';
import { restore, withPool } from './dump.ts';

const kept = (file) => readFileSync(packagePath(`test/releases/0.1.0/${file}`), 'utf8');
const idOf = (name) => Buffer.from(name).toString('base64url');

const skipped = { name: 'z', status: 'SKIPPED', reason: 'No documents.' };
const unavailable = { name: 'b', status: 'UNAVAILABLE', reason: 'No judge.' };
const failed = { name: 'a', status: 'ERROR', reason: 'HTTP 400.' };
const STORED = [
  { judgeStatus: 'SCORED', scoreWarning: 'b: No judge.', errorMessage: null, unscored: [skipped, unavailable] },
  {
    judgeStatus: 'ERROR',
    scoreWarning: null,
    errorMessage: 'b: No judge.\na: HTTP 400.',
    unscored: [unavailable, skipped, failed],
  },
];

test('the errors that 0.1.0 kept with an interaction read the same, and become no scores', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  await withPool(database, async (pool) => {
    await restore(pool, JSON.parse(kept('migrations.json')), kept('rows.sql'));
    for (const { judgeStatus, scoreWarning, errorMessage, unscored } of STORED)
      await pool.query(
        `INSERT INTO live_interaction (project_id, key, question, answer, judge_status, score_warning, error_message, unscored, scored_at, updated_at)
         VALUES (1, gen_random_uuid(), 'Q', 'A', $1, $2, $3, $4, now(), now())`,
        [judgeStatus, scoreWarning, errorMessage, JSON.stringify(unscored)],
      );
  });
  const { api, close } = await startTestServer({ database, threads: 1, apiKey: 'the-operators-key' });
  onTestFinished(close);

  const fields = 'judgeStatus scoreWarning errorMessage unscored { name status reason }';
  expect(await Promise.all([2, 3].map((id) => api.node(idOf(`LiveInteraction:${id}`), fields)))).toEqual(STORED);
  expect(await api.node(idOf('Project:1'), 'scores { totalCount }')).toEqual({ scores: { totalCount: 1 } });
  expect(await api.node(idOf('Score:2'), 'name')).toBeNull();
});
