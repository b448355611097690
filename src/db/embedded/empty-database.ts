// A new database is a copy of one that the build has migrated, since making and migrating one takes seconds.
// Every installation gets the same copy, so a migration must not make an id or a secret: see `loadInstance`.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { packagePath } from '../../base/package.ts';

/** The zip only holds the names, empty folders among them. Node's own gzip unpacks much faster than a zip library. */
export function packFolder(folder: string): Buffer {
  const entries = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((path) => {
      const name = path.replaceAll('\\', '/');
      const isFolder = statSync(join(folder, path)).isDirectory();
      return isFolder ? [`${name}/`, new Uint8Array()] : [name, readFileSync(join(folder, path))];
    });
  return gzipSync(zipSync(Object.fromEntries(entries), { level: 0 }));
}

/** `folder` must exist. */
export function unpackEmptyDatabase(folder: string): void {
  const zip = gunzipSync(readFileSync(packagePath('dist/empty-database.zip.gz')), { chunkSize: 2 ** 26 });
  for (const [name, bytes] of Object.entries(unzipSync(zip))) {
    if (name.endsWith('/')) mkdirSync(join(folder, name), { mode: 0o700 });
    else writeFileSync(join(folder, name), bytes, { mode: 0o600 });
  }
}
