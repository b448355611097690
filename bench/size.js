// What `npm install` of the packed tarball puts on disk, with every dependency. It needs the npm registry.
import { exec } from 'node:child_process';
import { lstat, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { round } from './support.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
// Through a shell, since npm is a script on Windows.
const npm = (line, cwd) => promisify(exec)(`npm ${line} --silent`, { cwd });

async function sizeOf(part, folder) {
  const entries = await Promise.all(
    (await readdir(folder, { recursive: true })).map((name) => lstat(join(folder, name))),
  );
  const megabytes = (bytesOf) => round(entries.reduce((sum, entry) => sum + bytesOf(entry), 0) / 1e6, 1);
  return {
    part,
    files: entries.filter((entry) => entry.isFile()).length,
    'content, MB': megabytes((entry) => (entry.isFile() ? entry.size : 0)),
    'on disk, MB': megabytes(({ blocks }) => blocks * 512),
  };
}

export default async function size() {
  const folder = await mkdtemp(join(tmpdir(), 'evalgraph-bench-'));
  try {
    await writeFile(join(folder, 'package.json'), '{ "private": true }');
    await npm(`pack --pack-destination "${folder}"`, ROOT);
    const tarball = (await readdir(folder)).find((name) => name.endsWith('.tgz'));
    await npm(`install --no-audit --no-fund --prefer-offline ./${tarball}`, folder);
    return [
      await sizeOf('all', join(folder, 'node_modules')),
      await sizeOf('Evalgraph itself', join(folder, 'node_modules/evalgraph')),
    ];
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
