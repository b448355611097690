// Opens the files on this machine that a command or a config names.
import { openAsBlob } from 'node:fs';
import { access, constants, readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { badInput } from '../base/errors.ts';
import type { YamlDocument } from './yaml/document.ts';

export const FILE_ERRORS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of its path is not a folder',
  EEXIST: 'a part of its path is not a folder',
};

export const throwFileError =
  (path: string) =>
  (error: NodeJS.ErrnoException): never => {
    throw error.code && FILE_ERRORS[error.code] ? badInput(`${path}: ${FILE_ERRORS[error.code]}.`) : error;
  };

/** The content is read from disk only as the file is consumed. */
export async function openFile(path: string): Promise<File> {
  await access(path, constants.R_OK).catch(throwFileError(path));
  const entry = await stat(path);
  if (entry.isDirectory()) throw badInput(`${path}: ${FILE_ERRORS.EISDIR}.`);
  // A pipe has no size to announce, so it must be read first.
  return new File([entry.isFile() ? await openAsBlob(path) : await readFile(path)], basename(path));
}

export async function readText(path: string): Promise<string> {
  const { openText, wholeText } = await import('./read/text.ts');
  return wholeText(await openText(await openFile(path)));
}

export async function readYamlFile(path: string, name = path): Promise<YamlDocument> {
  return (await import('./yaml/document.ts')).parseYamlDocument(await readText(path), name);
}
