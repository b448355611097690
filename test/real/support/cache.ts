import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { contentHash } from '../../../src/base/content-hash.ts';

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'evalgraph-tests');

/**
 * A folder outside the checkout that `fill(folder)` fills once for each value of `inputs`. It is filled under another
 * name and then renamed, so an interrupted run leaves nothing half made for the next one to use.
 */
export async function cachedFolder(name, inputs, fill) {
  const folder = join(CACHE, `${name}-${contentHash(inputs).slice(0, 16)}`);
  if (existsSync(folder)) return folder;
  await mkdir(CACHE, { recursive: true });
  const draft = await mkdtemp(`${folder}-draft-`);
  try {
    await fill(draft);
    await rename(draft, folder);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    // Another run may have finished the same folder first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}
