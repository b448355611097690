import { createWriteStream } from 'node:fs';
import { access, constants, mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { z } from 'zod';
import { badInput } from '../base/errors.ts';
import { FILE_ERRORS, readYamlFile, throwFileError } from '../formats/local-file.ts';

/** A YAML or JSON file of settings, with faults reported by line. */
export async function readSettings<Schema extends z.ZodType>(
  path: string,
  schemaOf: (zod: typeof z) => Schema,
): Promise<z.output<Schema>> {
  const [{ checkDocument }, zod] = await Promise.all([import('../formats/yaml/settings.ts'), import('zod')]);
  return checkDocument(schemaOf(zod.z), await readYamlFile(path), path);
}

/** Fails now, not after the work, if `path` cannot be written. */
export async function prepareToWrite(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true }).catch(throwFileError(path));
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw badInput(`${path}: ${FILE_ERRORS.EISDIR}.`);
  await access(existing ? path : dirname(path), constants.W_OK).catch(throwFileError(path));
}

/** The file appears whole or not at all. */
export async function writeWhole(path: string, content: AsyncIterable<Uint8Array | string> | string[]): Promise<void> {
  await prepareToWrite(path);
  const isDevice = (await stat(path).catch(() => undefined))?.isFile() === false;
  if (isDevice) return pipeline(content, createWriteStream(path));
  const draft = `${path}.${process.pid}.part`;
  try {
    await pipeline(content, createWriteStream(draft)).catch(throwFileError(path));
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
