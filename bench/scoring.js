// Scoring 100,000 × 4 beside its own insert statement, and what other users of the server feel meanwhile.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { createDatabase } from '../build/db/client.js';
import { insertResults } from '../build/features/scoring/results.js';
import { EVALUATORS, importWorkload, onServer, p95Ms, round, scoringSeconds, seconds, serving } from './support.js';

const [ROWS, CHUNK] = [100_000, 1_000];

/** Stores the results of a scoring again, as those of other runs, a chunk at a time on one connection. */
async function insertSeconds(databaseUrl) {
  const pool = new pg.Pool({ connectionString: databaseUrl });
  const db = createDatabase(pool);
  let total = 0;
  for (let after = 0; after < ROWS; after += CHUNK) {
    const { rows } = await pool.query(
      `select -run_id as "runId", position, trial, status, score, duration_ms as "durationMs", passed, explanation, metrics, metadata
       from evaluation_result where run_id in (1, 2, 3, 4) and position > $1 and position <= $2`,
      [after, after + CHUNK],
    );
    assert.equal(rows.length, 4 * CHUNK);
    total += await seconds(() => insertResults(db, rows));
  }
  await pool.end();
  return total;
}

export default () =>
  onServer((place) =>
    serving(place, async ({ url }) => {
      const score = async (name) => {
        const { runs } = await place.evalgraph('score', name, ...EVALUATORS, '--url', url);
        return scoringSeconds(url, runs[0].id);
      };
      await importWorkload(place, 'large', ROWS, ['--url', url]);
      await importWorkload(place, 'small', 100, ['--url', url]);
      const [scoring, inserting] = [await score('large'), await insertSeconds(place.databaseUrl)];
      const [idle, smallAlone] = [await p95Ms(url), await score('small')];

      const again = score('large');
      await sleep(1_000);
      const [loaded, smallBehind] = await Promise.all([p95Ms(url, again), score('small'), again]);
      const apart = await serving(place, async (api) => [await p95Ms(api.url), await p95Ms(api.url, score('large'))], [
        '--no-worker',
      ]);
      return [
        ['results a second, scoring and inserting alone', (4 * ROWS) / scoring, (4 * ROWS) / inserting],
        ['p95 of a small query in ms, busy and idle', loaded, idle],
        ['the same from an API with no worker', ...apart.reverse()],
        ['seconds to score 100 items, busy and idle', smallBehind, smallAlone],
      ].map(([what, figure, beside]) => ({
        what,
        figure: round(figure),
        beside: round(beside),
        ratio: round(figure / beside),
      }));
    }),
  );
