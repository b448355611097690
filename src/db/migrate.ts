import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import type { MigrationBuilder } from 'node-pg-migrate';
import type { Pool, PoolClient } from 'pg';
import type { Logger } from '../base/log.ts';
import { packagePath, packageVersion } from '../base/package.ts';

export const MIGRATIONS_TABLE = 'evalgraph_migrations';
const FOLDER = packagePath('prisma/migrations');

const fileOf = (name: string): string => join(FOLDER, name, 'migration.sql');

/** This release's migrations, oldest first. */
export const migrationFiles = (): string[] => readdirSync(FOLDER).sort().map(fileOf).filter(existsSync);

const nameOf = (file: string): string => basename(dirname(file));

const toUnit = (file: string) => ({
  id: `${nameOf(file)}.sql`,
  filePaths: [file],
  actions: { up: (pgm: MigrationBuilder) => pgm.sql(readFileSync(file, 'utf8')) },
});

/** Brings our tables and the queue's up to date. The libraries that do it load only when there is something to do. */
export async function migrate(pool: Pool, log: Logger): Promise<void> {
  if (await hasPending(pool)) await migrateTables(pool, log);
  if (await queueIsBehind(pool)) await migrateQueue(pool, log);
}

/** A column of a table that may not exist yet. */
async function readColumn<T>(db: Pool | PoolClient, table: string, column: string): Promise<T[]> {
  // Not to_regclass, whose cache can miss a table that was made while this transaction waited for its lock.
  const { rowCount } = await db.query("SELECT FROM pg_tables WHERE schemaname || '.' || tablename = $1", [table]);
  if (!rowCount) return [];
  return (await db.query(`SELECT ${column} FROM ${table} ORDER BY id`)).rows.map((row) => row[column]);
}

async function hasPending(db: Pool | PoolClient): Promise<boolean> {
  const known = migrationFiles().map(nameOf);
  const applied = await readColumn<string>(db, `public.${MIGRATIONS_TABLE}`, 'name');
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    throw new Error(
      `The database was migrated by a newer release of Evalgraph: version ${packageVersion} does not know the ` +
        `migration ${unknown}. Upgrade Evalgraph, or use another database.`,
    );
  }
  return applied.length < known.length;
}

async function migrateTables(pool: Pool, log: Logger): Promise<void> {
  const { runner, PG_MIGRATE_LOCK_ID } = await import('node-pg-migrate');
  const client = await pool.connect();
  try {
    // The runner's own lock belongs to a session, which a pooler may hand to someone else; this one ends with the commit.
    await client.query(`BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(${PG_MIGRATE_LOCK_ID})`);
    if (!(await hasPending(client))) {
      await client.query('COMMIT');
      return;
    }
    const applied = await runner({
      dbClient: client,
      direction: 'up',
      noLock: true,
      singleTransaction: true,
      migrationsTable: MIGRATIONS_TABLE,
      // The runner lists only files, and Prisma's layout is a folder a migration; its one file stands for them all.
      dir: FOLDER,
      ignorePattern: '(?!migration_lock).*',
      migrationLoaderStrategies: [{ extensions: ['.toml'], loader: async () => migrationFiles().map(toUnit) }],
      log: (message) => log.debug(message),
    });
    log.info({ migrations: applied.map(({ name }) => name) }, 'Migrated the database');
  } finally {
    // Closing the connection rolls back whatever a failure left open.
    client.release(true);
  }
}

async function queueIsBehind(pool: Pool): Promise<boolean> {
  const folder = join(dirname(createRequire(import.meta.url).resolve('graphile-worker/package.json')), 'sql');
  const applied = await readColumn<number>(pool, 'graphile_worker.migrations', 'id');
  return readdirSync(folder).some((file) => file.endsWith('.sql') && !applied.includes(Number.parseInt(file, 10)));
}

/** graphile-worker settles a race between processes by itself. */
async function migrateQueue(pgPool: Pool, log: Logger): Promise<void> {
  const { runMigrations, Logger } = await import('graphile-worker');
  const logger = new Logger(() => (_level, message) => log.debug(message));
  await runMigrations({ pgPool, noPreparedStatements: true, logger });
}
