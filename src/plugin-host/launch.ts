// How every process that runs a plugin's code is started, whatever its language.

const INHERITED = /^(PATH|HOME|USERPROFILE|SYSTEMROOT|TMPDIR|TEMP|TMP|TZ|LANG|LC_ALL|NODE_ENV|NODE_EXTRA_CA_CERTS)$/i;

export interface Program {
  command: string;
  args: string[];
  /** Variables that its runtime needs, such as PYTHONPATH. */
  env?: Record<string, string>;
  cwd?: string;
  /** The files and folders of its runtime, such as an interpreter's prefix. A sandbox shows them read-only. */
  runtime?: string[];
}

/** Pass these to `spawn`, with `OWN_TREE`, and end the process with `killTree`. */
export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

/** Confines the processes of one isolated source. They keep the pipes that they are given, and paths stay the same. */
export interface Sandbox {
  /** The source's own folder. */
  readonly root: string;
  confine(program: Program): Launch;
}

export function launch(program: Program, sandbox?: Sandbox): Launch {
  if (sandbox) return sandbox.confine(program);
  const { command, args, env, cwd } = program;
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name)) as [string, string][];
  return { command, args, cwd, env: { ...Object.fromEntries(inherited), ...env } };
}
