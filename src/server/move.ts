import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ClientBase } from 'pg';
import { badInput, conflict } from '../base/errors.ts';
import type { Logger } from '../base/log.ts';
import { copyDatabase } from '../db/copy.ts';
import { throwExplained } from '../db/failures.ts';
import { openPostgres, type PostgresOptions } from '../db/postgres.ts';

async function inTransaction<Result>(
  options: PostgresOptions,
  work: (db: ClientBase, schema: string) => Promise<Result>,
): Promise<Result> {
  const postgres = await openPostgres(options);
  try {
    const client = await postgres.pool.connect();
    try {
      await client.query('begin');
      const result = await work(client, postgres.schema);
      await client.query('commit');
      return result;
    } finally {
      // Closing the connection rolls back whatever a failure left open.
      client.release(true);
    }
  } finally {
    await postgres.close();
  }
}

/** Copies the embedded database to an unused one on a server, wholly or not at all. Gives the number of rows. */
export async function moveToServer(dataDir: string, databaseUrl: string, log: Logger): Promise<number> {
  if (!existsSync(join(dataDir, 'postgres')))
    throw badInput(`No embedded database is in ${dataDir}. Name its folder with --data.`);
  return inTransaction({ dataDir, log }, (from) =>
    inTransaction({ dataDir, databaseUrl, log }, async (to, schema) => {
      if (
        (await to.query('select from project union all select from api_key union all select from user_account limit 1'))
          .rowCount
      )
        throw conflict('The database at DATABASE_URL already has projects, keys or accounts. Move into an empty one.');
      await to.query('delete from instance').catch(throwExplained);
      return copyDatabase(from, to, schema).catch(throwExplained);
    }),
  );
}
