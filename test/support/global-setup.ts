import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default async function setup({ provide }) {
  const scratch = await mkdtemp(join(tmpdir(), 'evalgraph-scratch-'));
  provide('scratch', scratch);
  return () => rm(scratch, { recursive: true, force: true });
}
