import { closeSync, existsSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

/** Another process has the data folder open. */
export class DataFolderBusyError extends Error {
  readonly dataDir: string;

  constructor(dataDir: string) {
    super(
      `The data folder ${dataDir} is in use by another Evalgraph process. ` +
        'Wait for it or stop it, choose another folder, or set DATABASE_URL to share a Postgres server.',
    );
    this.dataDir = dataDir;
  }
}

/**
 * Takes the folder for this process and returns the function that gives it back. The lock is the kernel's, so it ends
 * with the process however that ends. The file stays: deleting it would let two starters lock two different files.
 */
export function lockDataFolder(dataDir: string): () => void {
  // Loaded here, so that a process that uses a Postgres server never needs the native addon.
  // Its version is pinned because 1.6.0 crashes Node 20.
  const { tryLock }: { tryLock(fd: number): boolean } = createRequire(import.meta.url)('fs-native-extensions');
  const isNew = mkdirSync(dataDir, { recursive: true, mode: 0o700 }) !== undefined;
  // The folder is usually inside a checkout, where a database must not be committed by accident.
  if (isNew) writeFileSync(join(dataDir, '.gitignore'), '*\n');
  const fd = openSync(join(dataDir, 'lock'), 'a+', 0o600);
  try {
    if (!tryLock(fd)) throw new DataFolderBusyError(dataDir);
  } catch (error) {
    closeSync(fd);
    throw error;
  }
  return () => closeSync(fd);
}

/** Throws as `lockDataFolder` would, but neither makes the folder nor keeps it. */
export function requireFreeFolder(dataDir: string): void {
  if (existsSync(join(dataDir, 'lock'))) lockDataFolder(dataDir)();
}
