import { dirname, resolve } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import type { PrivatePath } from '../plugin-host/sandbox/bubblewrap.ts';
import type { AppSettings } from './settings.ts';

/** The folder of a Postgres server's socket, in each way that its address can name one. */
function socketFolderOf(databaseUrl: string | undefined): string | undefined {
  const encoded = /[?&]host=((?:\/|%2f)[^&#]*)|[@/](%2f[^/:?]*)|^(?:socket:)?(\/[^ ?]*)/i.exec(databaseUrl ?? '');
  const host = encoded ? percentDecoded(encoded[1] ?? encoded[2] ?? encoded[3] ?? '') : process.env.PGHOST;
  return host?.startsWith('/') ? host : undefined;
}

/** What no isolated plugin may see. */
export function privatePathsOf(
  settings: Pick<AppSettings, 'dataDir' | 'configFile' | 'databaseUrl' | 'replicaUrl'>,
): PrivatePath[] {
  const { dataDir, configFile, databaseUrl, replicaUrl } = settings;
  const paths = {
    'the data folder': dataDir,
    'the config file': configFile,
    "the config file's folder": configFile && dirname(configFile),
    "the database's socket": socketFolderOf(databaseUrl),
    "the replica's socket": replicaUrl && socketFolderOf(replicaUrl),
  };
  return Object.entries(paths).flatMap(([what, path]) => (path ? { what, path: resolve(path) } : []));
}
