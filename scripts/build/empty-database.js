// Makes the migrated database that a first start unpacks.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inRoot, writeIfChanged } from './files.js';
import { unlessFresh } from './stamps.js';

const ARCHIVE = 'dist/empty-database.zip.gz';
const INPUTS = [
  'prisma/migrations',
  'node_modules/@electric-sql/pglite/package.json',
  'node_modules/graphile-worker/package.json',
  'src/db/migrate.ts',
  'src/db/embedded/empty-database.ts',
  'scripts/build/empty-database.js',
];

async function writeArchive() {
  const { PGlite } = await import('@electric-sql/pglite');
  const { createLogger } = await import('../../build/base/log.js');
  const { packFolder } = await import('../../build/db/embedded/empty-database.js');
  const { openPostgres } = await import('../../build/db/postgres.js');
  const dataDir = mkdtempSync(join(tmpdir(), 'evalgraph-build-'));
  try {
    const folder = join(dataDir, 'postgres');
    const created = await PGlite.create(folder);
    // Nothing makes a second database here, and the templates for one are nearly half of the files.
    for (const template of ['template0', 'template1']) {
      await created.exec(`ALTER DATABASE ${template} IS_TEMPLATE false`);
      await created.exec(`DROP DATABASE ${template}`);
    }
    await created.close();
    await (await openPostgres({ dataDir, log: createLogger('error') })).close();
    writeIfChanged(inRoot(ARCHIVE), packFolder(folder));
  } finally {
    rmSync(dataDir, { recursive: true, force: true });
  }
}

export const buildEmptyDatabase = () => unlessFresh(ARCHIVE, INPUTS, writeArchive);
