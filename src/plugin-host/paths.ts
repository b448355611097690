import { realpathSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';

/** True for the folder itself too. Links are not followed. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Undefined for a path that leads nowhere. */
export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}
