import { once } from 'node:events';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PROJECT } from './project.js';
import { evalgraph } from './server.js';

/** Runs the example arena, in a copy of its folder so that its reports are not left in the checkout. */
export async function rankModels({ client, read }) {
  if ((await read('arenas { totalCount }')).arenas.totalCount > 0) return;
  const scratch = await mkdtemp(join(tmpdir(), 'evalgraph-demo-'));
  const folder = join(scratch, 'routing');
  await cp(new URL('../../examples/arena', import.meta.url), folder, { recursive: true });
  const [code] = await once(
    evalgraph(['arena', 'run', folder, '--no-git', '--url', client.url, '--project', PROJECT], 'ignore'),
    'exit',
  );
  await rm(scratch, { recursive: true });
  if (code !== 0) throw new Error(`"evalgraph arena run" exited with ${code}.`);
}
