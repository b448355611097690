import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { migrations as queueMigrations } from 'graphile-worker/dist/generated/sql.js';
import type { ClientBase, Pool } from 'pg';
import type { Logger } from '../base/log.ts';
import { packagePath, packageVersion } from '../base/package.ts';
import { requireAccess, requireOwnership, requireSchema } from './privileges.ts';
import { quoteName } from './schema.ts';

export const MIGRATIONS_TABLE = 'evalgraph_migrations';
const FOLDER = packagePath('prisma/migrations');
/** Every release takes the same lock, so that two releases never migrate at once. */
const LOCK_ID = '7241865325823964';

const fileOf = (name: string): string => join(FOLDER, name, 'migration.sql');

/** This release's migrations, oldest first. */
export const migrationFiles = (): string[] => readdirSync(FOLDER).sort().map(fileOf).filter(existsSync);

/** The tables that the migrations make. A schema may hold other programs' tables too. */
export const tableNames = (): string[] =>
  migrationFiles().flatMap((file) => readFileSync(file, 'utf8').match(/(?<=^CREATE TABLE "?)\w+/gim) ?? []);

/** Brings our tables, in `schema`, and the queue's up to date. */
export async function migrate(pool: Pool, schema: string, log: Logger): Promise<void> {
  const client = await pool.connect();
  let isQueueBehind: boolean;
  try {
    await requireAccess(client, schema, [...tableNames(), MIGRATIONS_TABLE]);
    if ((await readHistory(client, schema)).pending.length > 0) await migrateTables(client, schema, log);
    isQueueBehind = await queueIsBehind(client);
  } catch (error) {
    // Closing the connection rolls back whatever the failure left open.
    client.release(true);
    throw error;
  }
  client.release();
  if (isQueueBehind) await migrateQueue(pool, log);
}

/** The first of `schemas` that has the table, as a qualified name. */
async function findTable(db: ClientBase, schemas: string[], table: string): Promise<string | undefined> {
  // Not to_regclass, whose cache can miss a table that was made while this transaction waited for its lock.
  const { rows } = await db.query<{ name: string }>(
    `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
     WHERE schemaname = ANY($1) AND tablename = $2 ORDER BY array_position($1, schemaname)`,
    [schemas, table],
  );
  return rows[0]?.name;
}

async function readHistory(db: ClientBase, schema: string): Promise<{ table?: string; pending: string[] }> {
  const known = migrationFiles().map((file) => basename(dirname(file)));
  // Release 0.1.0 kept its history in `public`, wherever its tables went.
  const table = await findTable(db, [schema, 'public'], MIGRATIONS_TABLE);
  const applied = table ? (await db.query<{ name: string }>(`SELECT name FROM ${table} ORDER BY id`)).rows : [];
  const unknown = applied.find(({ name }) => !known.includes(name));
  if (unknown) {
    throw new Error(
      `The database was migrated by a newer release of Evalgraph: version ${packageVersion} does not know the ` +
        `migration ${unknown.name}. Upgrade Evalgraph, or use another database.`,
    );
  }
  return { table, pending: known.filter((each) => !applied.some(({ name }) => name === each)) };
}

async function migrateTables(db: ClientBase, schema: string, log: Logger): Promise<void> {
  // The lock and the search path end with the transaction, so a pooler hands neither to another client.
  await db.query(`BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(${LOCK_ID})`);
  await db.query(`SET LOCAL search_path = ${quoteName(schema)}`);
  const { table, pending } = await readHistory(db, schema);
  if (table) await requireOwnership(db, schema, tableNames());
  await requireSchema(db, schema, { isFirstStart: !table });
  if (!table) {
    await db.query(
      `CREATE TABLE ${MIGRATIONS_TABLE} (id serial PRIMARY KEY, name varchar(255) NOT NULL, run_on timestamp NOT NULL)`,
    );
  }
  for (const name of pending) {
    await db.query(readFileSync(fileOf(name), 'utf8'));
    await db.query(`INSERT INTO ${table ?? MIGRATIONS_TABLE} (name, run_on) VALUES ($1, now())`, [name]);
  }
  await db.query('COMMIT');
  if (pending.length > 0) log.info({ migrations: pending, schema }, 'Migrated the database');
}

/** Checking this here lets most starts avoid loading graphile-worker's migration code. */
async function queueIsBehind(db: ClientBase): Promise<boolean> {
  const table = await findTable(db, ['graphile_worker'], 'migrations');
  const applied = table ? (await db.query<{ id: number }>(`SELECT id FROM ${table}`)).rows.map(({ id }) => id) : [];
  return Object.keys(queueMigrations).some((file) => !applied.includes(Number.parseInt(file, 10)));
}

/** graphile-worker settles a race between processes by itself. */
async function migrateQueue(pgPool: Pool, log: Logger): Promise<void> {
  const { runMigrations, Logger } = await import('graphile-worker');
  const logger = new Logger(() => (_level, message) => log.debug(message));
  await runMigrations({ pgPool, noPreparedStatements: true, logger });
}
