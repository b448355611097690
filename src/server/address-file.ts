import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** How the owner of a data folder reaches the server that has it open. */
export interface ServerAddress {
  url: string;
  /** A key with every scope, which works until that server stops. */
  token: string;
}

const fileIn = (dataDir: string): string => join(dataDir, 'server.json');

export async function publishAddress(dataDir: string, address: ServerAddress): Promise<void> {
  await writeFile(`${fileIn(dataDir)}.new`, JSON.stringify(address), { mode: 0o600 });
  await rename(`${fileIn(dataDir)}.new`, fileIn(dataDir));
}

export const withdrawAddress = (dataDir: string): Promise<void> => rm(fileIn(dataDir), { force: true });

/** A killed server leaves its file behind, so trust it only while the folder is locked. */
export async function readAddress(dataDir: string): Promise<ServerAddress | undefined> {
  const text = await readFile(fileIn(dataDir), 'utf8').catch(() => undefined);
  return text ? JSON.parse(text) : undefined;
}
