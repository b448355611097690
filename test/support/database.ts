import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { cp, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { contentHash } from '../../src/base/content-hash.ts';
import { createLogger } from '../../src/base/log.ts';
import { packagePath } from '../../src/base/package.ts';
import { DataFolderBusyError, lockDataFolder } from '../../src/db/embedded/lock.ts';
import { migrationFiles } from '../../src/db/migrate.ts';
import { openPostgres } from '../../src/db/postgres.ts';

export type TestDatabase = { databaseUrl?: string; dataDir: string; drop(): Promise<void> };

const serverUrl = process.env.DATABASE_URL;
const log = createLogger('silent');

/** A fresh, migrated database: on the server when DATABASE_URL is set, or else embedded. */
export const createTestDatabase = (): Promise<TestDatabase> =>
  serverUrl ? cloneTemplate(serverUrl) : createEmbeddedDatabase();

/** A copy of the prepared data folder, whatever DATABASE_URL says. */
export async function createEmbeddedDatabase(): Promise<TestDatabase> {
  const folder = await createEmptyFolder();
  await cp(await preparedFolder(), join(folder.dataDir, 'postgres'), { recursive: true });
  return folder;
}

export async function createEmptyFolder(): Promise<TestDatabase> {
  const dataDir = await mkdtemp(join(tmpdir(), 'evalgraph-test-'));
  return { dataDir, drop: () => rm(dataDir, { recursive: true, force: true, maxRetries: 3 }) };
}

/** A new database on the server; by default, one with no tables. */
export async function createServerDatabase(url: string, template = 'template0'): Promise<TestDatabase> {
  const name = `evalgraph_test_${randomUUID().replaceAll('-', '')}`;
  await connected(url, (admin) => admin.query(`CREATE DATABASE ${name} TEMPLATE ${template}`));
  const folder = await createEmptyFolder();
  const drop = async () => {
    await connected(url, (admin) => admin.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`));
    await folder.drop();
  };
  return { databaseUrl: withDatabase(url, name), dataDir: folder.dataDir, drop };
}

/** These ids start past 32 bits, so that any test fails where a query still takes one for an `int`. */
const BIG_IDS = `SELECT setval(name || '_id_seq', 5000000000) FROM unnest('{trace,score,live_interaction}'::text[]) name`;

async function prepare(place: { databaseUrl?: string; dataDir: string }) {
  const { pool, close } = await openPostgres({ ...place, log });
  await pool.query(BIG_IDS).finally(close);
}

/** Changes whenever a prepared database would come out differently. */
function fingerprint() {
  const libraries = ['@electric-sql/pglite', 'graphile-worker'];
  const files = [...migrationFiles(), ...libraries.map((name) => packagePath(`node_modules/${name}/package.json`))];
  return contentHash([BIG_IDS, ...files.map((file) => readFileSync(file, 'utf8'))]).slice(0, 16);
}

/** Built by whoever asks first, while the others wait, and kept between runs. */
async function preparedFolder() {
  const cache = packagePath(`node_modules/.cache/evalgraph/${fingerprint()}`);
  const prepared = join(cache, 'prepared');
  while (!existsSync(prepared)) {
    let unlock;
    try {
      unlock = lockDataFolder(cache);
      if (existsSync(prepared)) break;
      const dataDir = join(cache, 'draft');
      await prepare({ dataDir });
      await rename(join(dataDir, 'postgres'), prepared);
    } catch (error) {
      if (!(error instanceof DataFolderBusyError)) throw error;
      await sleep(200);
    } finally {
      unlock?.();
    }
  }
  return prepared;
}

async function cloneTemplate(url: string) {
  const template = `evalgraph_template_${fingerprint()}`;
  await connected(url, async (admin) => {
    await admin.query('SELECT pg_advisory_lock(hashtext($1))', [template]);
    if ((await admin.query('SELECT FROM pg_database WHERE datname = $1', [template])).rowCount) return;
    const draft = `${template}_draft`;
    await admin.query(`DROP DATABASE IF EXISTS ${draft} WITH (FORCE)`);
    await admin.query(`CREATE DATABASE ${draft} TEMPLATE template0`);
    await prepare({ databaseUrl: withDatabase(url, draft), dataDir: tmpdir() });
    await admin.query(`ALTER DATABASE ${draft} RENAME TO ${template}`);
  });
  return createServerDatabase(url, template);
}

const withDatabase = (url: string, name: string) => Object.assign(new URL(url), { pathname: name }).href;

async function connected(url: string, work: (admin: pg.Client) => Promise<unknown>) {
  const admin = new pg.Client(url);
  await admin.connect();
  await work(admin).finally(() => admin.end());
}
