import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cachedFolder } from './cache.ts';

/** The `python` of a virtual environment that holds the packages of a requirements file, given by its path. */
export async function pythonWith(requirements) {
  const venv = await cachedFolder('venv', await readFile(requirements, 'utf8'), async (folder) => {
    await uv('venv', '--relocatable', '--no-project', folder);
    await uv('pip', 'install', '--python', folder, '--requirements', requirements);
  });
  return join(venv, 'bin', 'python');
}

async function uv(...args) {
  try {
    await promisify(execFile)('uv', ['--quiet', ...args]);
  } catch (error) {
    if (error.code === 'ENOENT') throw new Error('These tests need uv on PATH. Install it with `pip install uv`.');
    throw error;
  }
}
