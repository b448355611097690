import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PGlite } from '@electric-sql/pglite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { packagePath } from '../../src/base/package.ts';
import { openBackend } from '../../src/db/embedded/backend.ts';
import { DataFolderBusyError, lockDataFolder } from '../../src/db/embedded/lock.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { openConnection } from '../../src/sdk/connection.ts';
import { createEmbeddedDatabase, createEmptyFolder } from '../support/database.ts';

const log = createLogger('silent');
const built = (path: string) => JSON.stringify(pathToFileURL(packagePath(`build/${path}`)));

async function folder(create = createEmbeddedDatabase) {
  const { dataDir, drop } = await create();
  onTestFinished(drop);
  return dataDir;
}

async function open(dataDir: string) {
  const postgres = await openPostgres({ dataDir, log });
  onTestFinished(postgres.close);
  return postgres;
}

/** Another process, which opens the folder, runs `sql` and stays. */
async function otherProcess(dataDir: string, sql: string) {
  const script = `
    import { openPostgres } from ${built('db/postgres.js')};
    import { createLogger } from ${built('base/log.js')};
    const { pool } = await openPostgres({ dataDir: process.argv[1], log: createLogger('silent') });
    await (await pool.connect()).query(process.argv[2]);
    console.log('done');`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, dataDir, sql], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(kill);
  await Promise.race([once(child.stdout, 'data'), exited]);
  return { kill };
}

test('a folder is refused while another process has it, and after kill -9 holds just what was committed', async () => {
  const dataDir = await folder();
  const other = await otherProcess(
    dataDir,
    'BEGIN; CREATE TABLE kept AS SELECT generate_series(1, 1000) AS n; COMMIT; BEGIN; DELETE FROM kept',
  );
  await expect(open(dataDir)).rejects.toThrow(DataFolderBusyError);

  await other.kill();

  const { pool } = await open(dataDir);
  expect((await pool.query('SELECT count(*)::int FROM kept')).rows).toEqual([{ count: 1000 }]);
});

test('of two starters exactly one gets the folder', async () => {
  const dataDir = await folder();
  const attempts = await Promise.allSettled([open(dataDir), open(dataDir)]);
  expect(attempts.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('a client starts nothing of a server until the folder is free', async () => {
  const dataDir = await folder(createEmptyFolder);
  const onNotice = vi.fn(lockDataFolder(dataDir));

  // Looking for plugins is among the first things that a server does.
  const opening = openConnection({ dataDir, pluginFolders: ['./missing'], direct: true, onNotice });

  await expect(opening).rejects.toThrow('does not exist');
  expect(onNotice).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('Waiting for another'));
});

test('a first start succeeds in a deep folder, over the remains of one that was killed', async () => {
  const dataDir = join(await folder(createEmptyFolder), 'a deep (folder)'.repeat(10));
  mkdirSync(join(dataDir, 'postgres.new'), { recursive: true });
  writeFileSync(join(dataDir, 'postgres.new', 'PG_VERSION'), '18');

  const { pool } = await open(dataDir);

  expect((await pool.query('SELECT FROM project, graphile_worker.jobs')).rowCount).toBe(0);
  expect(existsSync(join(dataDir, 'postgres.new'))).toBe(false);
});

test('PGlite starts without reading the array types, which would delay every command', async () => {
  const backend = await openBackend(join(await folder(), 'postgres'));
  onTestFinished(() => backend.close());
  const array = async () => (await backend.query("SELECT '{GENERIC}'::task_type[] AS value")).rows[0].value;

  expect(await array()).toBe('{GENERIC}');
  await PGlite.prototype._initArrayTypes.call(backend);
  expect(await array()).toEqual(['GENERIC']);
});

test('a damaged folder is named with the cause, and is not left locked', async () => {
  const dataDir = await folder();
  writeFileSync(join(dataDir, 'postgres', 'PG_VERSION'), '9.6\n');

  await expect(open(dataDir)).rejects.toThrow(/Cannot open the embedded database in .*incompatible/);
  await expect(open(dataDir)).rejects.not.toThrow(DataFolderBusyError);
});
