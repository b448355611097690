import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/**
 * A path inside this package. Threads and child processes start from `dist/…` by this route,
 * so they find built JavaScript even when the caller runs from source.
 */
export const packagePath = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const packageVersion: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
