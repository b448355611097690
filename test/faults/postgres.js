import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const INSTALLED = '/usr/lib/postgresql';
const run = promisify(execFile);

/** A temporary cluster on loopback, with Postgres's own durability settings. Given `primaryUrl`, a streaming replica. */
export async function createCluster(port, primaryUrl) {
  if (!existsSync(INSTALLED)) throw new Error(`No Postgres is in ${INSTALLED}. Install the postgresql package.`);
  const bin = join(INSTALLED, String(Math.max(...readdirSync(INSTALLED).map(Number))), 'bin');
  const folder = await mkdtemp(join(tmpdir(), 'evalgraph-cluster-'));
  // Postgres refuses to run as root.
  const isRoot = process.getuid() === 0;
  if (isRoot) await run('chown', ['postgres', folder]);
  function tool(name, ...args) {
    const [file, ...rest] = [...(isRoot ? ['runuser', '-u', 'postgres', '--'] : []), join(bin, name), ...args];
    return run(file, [...rest, '-D', join(folder, 'data')], { cwd: folder });
  }
  if (primaryUrl) await tool('pg_basebackup', '-d', primaryUrl, '--write-recovery-conf', '-c', 'fast', '--no-sync');
  else await tool('initdb', '-A', 'trust', '-U', 'postgres', '-E', 'UTF8', '--no-sync');
  const settings = `-p ${port} -k ${folder} -c listen_addresses=127.0.0.1 -c max_connections=150`;
  const stop = (mode) => tool('pg_ctl', 'stop', '-m', mode);
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start: () => tool('pg_ctl', 'start', '-l', join(folder, 'log'), '-o', settings),
    stop,
    async remove() {
      await stop('immediate').catch(() => {});
      await rm(folder, { recursive: true, force: true });
    },
  };
}
