import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';

const SETTINGS = [
  'timezone=UTC',
  'shared_buffers=32MB',
  'work_mem=32MB',
  // ANALYZE holds up every client, so it samples 6,000 rows rather than 30,000.
  'default_statistics_target=20',
  // Nothing is fsynced, so filling a log file in advance buys nothing.
  'wal_init_zero=off',
  'wal_recycle=off',
  // Statements hold users' data, and their errors reach the client anyway.
  'log_min_error_statement=panic',
];

const EMSCRIPTEN_ENOSPC = 51;

class Backend extends PGlite {
  /**
   * Clients parse their own arrays, so PGlite need not read the catalog at every start. No option turns that off, so
   * PGlite's version is pinned; test/db/data-folder.test.ts checks that this still takes effect.
   */
  override async _initArrayTypes(): Promise<void> {}
}

/** Opens the database in `folder`. A new one is unpacked beside it and moved in whole, so a killed start leaves none. */
export async function openBackend(folder: string): Promise<PGlite> {
  if (!existsSync(folder)) {
    const draft = `${folder}.new`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { mode: 0o700 });
    (await import('./empty-database.ts')).unpackEmptyDatabase(draft);
    renameSync(draft, folder);
  }
  return boot(folder);
}

async function boot(dataDir: string): Promise<PGlite> {
  let fatal: string | undefined;
  const backend = new Backend({
    dataDir,
    startParams: [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ['-c', setting])],
    onStderr: (line) => {
      fatal ??= /(?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
      return false;
    },
  });
  await backend.waitReady.catch((error) => {
    // Emscripten's file system throws plain objects, with error numbers of its own.
    if (error?.errno === EMSCRIPTEN_ENOSPC) fatal ??= 'No space left on device';
    throw fatal ? new Error(fatal) : error;
  });
  return backend;
}
