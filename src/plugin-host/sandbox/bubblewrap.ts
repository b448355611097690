// Confines an isolated source with bubblewrap. docs/plugins.md says what that stops, and what it does not.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../base/errors.ts';
import type { Launch, Program, Sandbox } from '../launch.ts';
import { ISOLATED_TMP_MB, LOAD_TIMEOUT_MS } from '../limits.ts';
import { dependenciesOf, packageFolders } from '../packages.ts';
import { isWithin, realPathOf } from '../paths.ts';
import type { RootedSource } from '../sources.ts';
import { NETWORK, SYSTEM, viewArguments } from './view.ts';

/** A file or folder that no isolated plugin may see. `what` names it in a message, as in "the data folder". */
export interface PrivatePath {
  path: string;
  what: string;
}

const INHERITED = ['TZ', 'LANG', 'LC_ALL', 'NODE_ENV'];
/** These hold the operator's credentials more often than anything of the plugin's. */
const HIDDEN_IN_SOURCE = /^(\.env(\..*)?|\.git|\.npmrc|\.evalgraph|evalgraph\.yaml)$/;

export class Bubblewrap implements Sandbox {
  readonly root: string;
  readonly #source: RootedSource;
  readonly #private: PrivatePath[];
  // PATH is not searched: under npm it holds the programs of installed packages, and so of the plugin itself.
  readonly #command = process.env.EVALGRAPH_BWRAP?.trim() || '/usr/bin/bwrap';

  constructor(source: RootedSource, privatePaths: PrivatePath[]) {
    this.root = source.root;
    this.#source = source;
    this.#private = privatePaths;
  }

  /** Why the source cannot be isolated here, if it cannot. */
  async obstacle(): Promise<string | undefined> {
    const held = this.#private.find(({ path }) => isWithin(this.root, realPathOf(path) ?? path));
    if (held) return `its folder holds ${held.what}, ${held.path}. Give it a folder of its own.`;
    const absent = this.#source.read?.find((path) => !existsSync(path));
    if (absent) return `${absent}, which it is granted under "read", does not exist.`;
    if (process.platform !== 'linux') return 'isolation needs Linux, with bubblewrap.';
    if (!existsSync(this.#command))
      return `bubblewrap is not at ${this.#command}. Install version 0.8 or later, as with "apt install bubblewrap", or set EVALGRAPH_BWRAP to its path.`;
    try {
      const { command, args, env } = this.confine({ command: 'true', args: [] });
      await promisify(execFile)(command, args, { env, timeout: LOAD_TIMEOUT_MS });
      return undefined;
    } catch (error) {
      const said = String(Object(error).stderr ?? '').trim() || messageOf(error).split('\n')[0]?.slice(0, 200);
      return `bubblewrap could not make a sandbox (${said}). It must be version 0.8 or later, and be allowed to create user namespaces, which containers and some systems forbid by default.`;
    }
  }

  confine({ command, args, env, cwd = this.root, runtime = [] }: Program): Launch {
    const { network, read = [] } = this.#source;
    const certificates = network ? process.env.NODE_EXTRA_CA_CERTS : undefined;
    const shown = [
      ...SYSTEM,
      ...runtime,
      this.root,
      ...packageFolders(dependenciesOf(this.root), this.root, { trusted: false }),
      ...read,
      ...(network ? NETWORK : []),
      ...(certificates ? [certificates] : []),
    ];
    const own = existsSync(this.root) ? readdirSync(this.root, { withFileTypes: true }) : [];
    const hidden = [
      ...this.#private.map(({ path }) => path),
      // Covering a link would cover what it leads to, which the plugin chooses.
      ...own
        .filter((entry) => HIDDEN_IN_SOURCE.test(entry.name) && !entry.isSymbolicLink())
        .map(({ name }) => join(this.root, name)),
    ];
    const variables = {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      PATH: [...(isAbsolute(command) ? [dirname(command)] : []), '/usr/local/bin', '/usr/bin', '/bin'].join(':'),
      HOME: '/tmp',
      NODE_EXTRA_CA_CERTS: certificates,
      ...env,
    };
    const scratch = (path: string): string[] => ['--size', String(ISOLATED_TMP_MB * 2 ** 20), '--tmpfs', path];
    return {
      command: this.#command,
      // The program's variables are set inside, so that none of them, such as LD_PRELOAD, acts on bubblewrap itself.
      env: {},
      args: [
        ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
        ...(network ? [] : ['--unshare-net']),
        ...['--disable-userns', '--cap-drop', 'ALL', '--die-with-parent', '--new-session', '--hostname', 'localhost'],
        ...['--proc', '/proc', '--dev', '/dev', ...scratch('/dev/shm'), ...scratch('/tmp')],
        ...viewArguments(shown, hidden),
        ...['--remount-ro', '/proc', '--remount-ro', '/dev', '--remount-ro', '/', '--chdir', cwd],
        ...Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
        ...['--', command, ...args],
      ],
    };
  }
}
