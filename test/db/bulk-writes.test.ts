import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { createDatabase } from '../../src/db/client.ts';
import { writeOverlapped } from '../../src/db/overlap.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { metered, meteredRows, rows, sql } from '../../src/db/sql.ts';
import { createTestDatabase } from '../support/database.ts';

test('large texts reach their own places in a query, by every way to a connection', async () => {
  const database = await createTestDatabase();
  const postgres = await openPostgres({ ...database, log: createLogger('silent') });
  onTestFinished(() => postgres.close().then(database.drop));
  const db = createDatabase(postgres.pool);
  const [a, b] = ['"é\\\n'.repeat(5_000), '😀'.repeat(5_000)];
  const query = sql`select ${a}::text as a, ${'small'}::text as small, ${b}::text as b, ${a}::text as again`;

  const found = await Promise.all([
    rows(db, query),
    db.$transaction((tx) => rows(tx, query)),
    meteredRows(
      metered(db, () => ({ maxBytes: 1e6, count() {} })),
      query,
    ),
  ]);

  expect(found).toEqual(Array(3).fill([{ a, small: 'small', b, again: a }]));
});

/** Notes what happens, in order. A write takes a few turns of the event loop. */
async function overlapping({ badBatch, badWrite }: { badBatch?: number; badWrite?: number }) {
  const events = [];
  function* batches() {
    for (const n of [1, 2, 3]) {
      if (n === badBatch) throw new Error(`batch ${n} is bad`);
      events.push(`made ${n}`);
      yield n;
    }
  }
  await writeOverlapped(batches(), async (n) => {
    for (let turn = 0; turn < 3; turn++) await nextTurn();
    if (n === badWrite) throw new Error(`write ${n} is bad`);
    events.push(`wrote ${n}`);
  }).catch((error) => events.push(error.message));
  return events;
}

test.for([
  ['the next batch is made during a write', {}, ['made 1', 'made 2', 'wrote 1', 'made 3', 'wrote 2', 'wrote 3']],
  ['nothing is written after a failed write', { badWrite: 1 }, ['made 1', 'made 2', 'write 1 is bad']],
  ['a bad batch waits for the write before it', { badBatch: 2 }, ['made 1', 'wrote 1', 'batch 2 is bad']],
  ['of two errors the earlier is told', { badWrite: 1, badBatch: 2 }, ['made 1', 'write 1 is bad']],
])('%s', async ([, faults, events]) => {
  expect(await overlapping(faults)).toEqual(events);
});
