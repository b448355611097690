import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const inRoot = (...parts) => join(ROOT, ...parts);
export const manifest = JSON.parse(readFileSync(inRoot('package.json'), 'utf8'));

/** Leaves an equal file alone and replaces any other whole, so that a build can run beside tests that use it. */
export function writeIfChanged(path, content, mode) {
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(content))) return;
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.new`;
  writeFileSync(draft, content, { mode });
  renameSync(draft, path);
}

/** The files at any depth of a folder, with "/" between the parts of each name. */
export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) =>
      join(parentPath, name)
        .slice(folder.length + 1)
        .replaceAll('\\', '/'),
    )
    .sort();

/** Writes `files`, a map from name to content, and removes what an earlier build left among the names that `owns`. */
export function replaceFiles(folder, files, owns) {
  for (const [name, content] of files)
    writeIfChanged(join(folder, name), content, content.startsWith('#!') ? 0o755 : undefined);
  for (const name of filesIn(folder)) if (owns(name) && !files.has(name)) rmSync(join(folder, name));
}
