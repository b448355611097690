import { createWriteStream, openAsBlob } from 'node:fs';
import { access, constants, mkdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { z } from 'zod';
import { badInput } from '../base/errors.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of its path is not a folder',
  EEXIST: 'a part of its path is not a folder',
};

const explained = (path: string) => (error: NodeJS.ErrnoException) => {
  throw error.code && CAUSES[error.code] ? badInput(`${path}: ${CAUSES[error.code]}.`) : error;
};

/** A file to upload. It is read as it is sent. */
export async function openFile(path: string): Promise<File> {
  await access(path, constants.R_OK).catch(explained(path));
  const entry = await stat(path);
  if (entry.isDirectory()) throw badInput(`${path}: ${CAUSES.EISDIR}.`);
  // A pipe has no size to announce, so it must be read first.
  return new File([entry.isFile() ? await openAsBlob(path) : await readFile(path)], basename(path));
}

export async function readText(path: string): Promise<string> {
  const { openText, wholeText } = await import('../formats/text.ts');
  return wholeText(await openText(await openFile(path)));
}

/** A YAML or JSON file of settings, with faults reported by line. */
export async function readSettings<Schema extends z.ZodType>(
  path: string,
  schemaOf: (zod: typeof z) => Schema,
): Promise<z.output<Schema>> {
  const [{ parseYamlDocument }, { checkDocument }, zod] = await Promise.all([
    import('../formats/yaml.ts'),
    import('../formats/settings.ts'),
    import('zod'),
  ]);
  return checkDocument(schemaOf(zod.z), parseYamlDocument(await readText(path), path), path);
}

/** Fails now, not after the work, if `path` cannot be written. */
export async function prepareToWrite(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true }).catch(explained(path));
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw badInput(`${path}: ${CAUSES.EISDIR}.`);
  await access(existing ? path : dirname(path), constants.W_OK).catch(explained(path));
}

/** The file appears whole or not at all. */
export async function writeWhole(path: string, content: AsyncIterable<Uint8Array> | string[]): Promise<void> {
  await prepareToWrite(path);
  const isDevice = (await stat(path).catch(() => undefined))?.isFile() === false;
  if (isDevice) return pipeline(content, createWriteStream(path));
  const draft = `${path}.${process.pid}.part`;
  try {
    await pipeline(content, createWriteStream(draft)).catch(explained(path));
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
