// How Python is started, and what it says of a file's code.
import { execFile } from 'node:child_process';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { z } from 'zod';
import { contentHash } from '../../base/content-hash.ts';
import type { JsonObject } from '../../base/json.ts';
import { packagePath } from '../../base/package.ts';
import { launch, type Program } from '../launch.ts';
import { isWithin } from '../paths.ts';
import type { PluginFile } from '../runner.ts';
import { PluginMistake } from '../thread/mistake.ts';
import { START_TIMEOUT_MS } from './limits.ts';
import type { Language } from './plugin.ts';

/** What Python and its numerical libraries need in order to find their packages, models and devices. */
const INHERITED =
  /^(PYTHON(PATH|HOME)|VIRTUAL_ENV|CONDA_PREFIX|PYENV_\w+|(DY)?LD_LIBRARY_PATH|CUDA_VISIBLE_DEVICES|\w+_NUM_THREADS|HF_(HOME|ENDPOINT|HUB_\w+)|TORCH_HOME|NLTK_DATA|XDG_CACHE_HOME|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|DO_NOT_TRACK)$/;

const MODULES = z.array(z.object({ name: z.string(), file: z.string(), text: z.string() })).min(1);

function interpreter(): string {
  const named = process.env.EVALGRAPH_PYTHON?.trim() || (process.platform === 'win32' ? 'python' : 'python3');
  // The process may be started in another folder than this one.
  return basename(named) === named ? named : resolve(named);
}

export const pythonProgram = (): Program => ({
  command: interpreter(),
  args: ['-u', '-X', 'utf8', packagePath('python/src/evalgraph/plugin/_launch.py')],
});

export const pythonMissing = (): string =>
  `could not start ${interpreter()}. Install Python 3.10 or later, and set EVALGRAPH_PYTHON to its interpreter, such as .venv/bin/python.`;

/** A sandbox must be shown the interpreter's own folders, which only the interpreter knows. No plugin code runs here. */
async function programForSandbox(): Promise<Program> {
  const script = 'import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep="\\n")';
  // A package can still run code as Python starts, so the server's variables stay out of this process too.
  const { stdout } = await promisify(execFile)(interpreter(), ['-I', '-c', script], {
    env: launch(programOutsideSandbox()).env,
    timeout: START_TIMEOUT_MS,
  }).catch(() => Promise.reject(new PluginMistake(`The plugin ${pythonMissing()}`)));
  const [command = '', ...prefixes] = stdout.trim().split('\n');
  return { ...pythonProgram(), command, runtime: [...new Set(prefixes), packagePath('python/src')] };
}

function programOutsideSandbox(): Program {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name)) as [string, string][];
  return { ...pythonProgram(), env: Object.fromEntries(inherited) };
}

export async function python({ path, sandbox }: PluginFile): Promise<Language> {
  const program = sandbox ? await programForSandbox() : programOutsideSandbox();
  return {
    launch: launch(program, sandbox),
    whenMissing: pythonMissing(),
    request: { file: path },
    codeOf({ modules: given }: JsonObject) {
      const modules = MODULES.safeParse(given).data;
      if (!modules) throw new PluginMistake('The plugin did not say which modules it imports.');
      const [entry, ...others] = modules;
      // Neither where the folder is nor the order of imports may change the hash.
      const folder = dirname(path);
      const imported = others
        .map(({ name, file, text }) =>
          contentHash([isWithin(folder, file) ? relative(folder, file).replaceAll(sep, '/') : name, text]),
        )
        .sort();
      return {
        hash: contentHash([entry?.text, ...imported]),
        // An isolated plugin's own code runs before this list is made, and must not have other folders watched.
        files: modules.map(({ file }) => file).filter((file) => !sandbox || isWithin(sandbox.root, file)),
        requestAgain: () => ({ file: path, modules }),
      };
    },
  };
}
