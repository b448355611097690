import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';

const OUTPUT_KEPT = 4_000;
/** How long to wait for output that a child, having left the process group, still holds open. */
const DRAIN_MS = 500;
const INHERITED = /^(PATH|HOME|USERPROFILE|SYSTEMROOT|TZ|LANG|LC_ALL)$/i;
const POSIX = process.platform !== 'win32';

export interface Ending {
  /** The exit status, or the signal that ended it. */
  status: number | string;
  timedOut: boolean;
  /** The end of what it wrote to stdout and stderr. */
  output: string;
}

/** By its bare name, Windows would look for the program in the working folder first. */
const TASKKILL = `${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\taskkill.exe`;

function endTree(pid: number): void {
  try {
    if (POSIX) process.kill(-pid, 'SIGKILL');
    else spawn(TASKKILL, ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore' }).on('error', () => {});
  } catch {
    // They have all ended already.
  }
}

/** The program has a process group of its own, which would outlive us. This ends it when our end of a pipe closes. */
function guard(pid: number): ChildProcess {
  const script = 'read _; kill -s KILL -- "-$0"';
  const stdio: ['pipe', 'ignore', 'ignore'] = ['pipe', 'ignore', 'ignore'];
  return spawn('/bin/sh', ['-c', script, String(pid)], { detached: true, stdio }).on('error', () => {});
}

/** Rejects only when the program cannot be started. Its children end with it. */
export async function runProgram(
  command: string,
  args: string[],
  { folder, timeoutMs, signal }: { folder: string; timeoutMs: number; signal: AbortSignal },
): Promise<Ending> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
  const child = spawn(command, args, {
    cwd: folder,
    env: { ...inherited, TMPDIR: folder, TEMP: folder, PYTHONUTF8: '1', PYTHONUNBUFFERED: '1' },
    detached: POSIX,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const { pid } = child;
  if (pid === undefined) {
    const [error]: Error[] = await once(child, 'error');
    throw new Error(`Could not start ${command} (${error?.message}). Install it on the worker's PATH.`);
  }

  let output = '';
  let timedOut = false;
  const streams = [child.stdout, child.stderr];
  for (const stream of streams) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-OUTPUT_KEPT);
    });
  }
  const guardian = POSIX ? guard(pid) : undefined;
  const stop = (): void => {
    timedOut = true;
    endTree(pid);
  };
  let timer = setTimeout(stop, timeoutMs);
  signal.addEventListener('abort', stop);
  child.once('exit', () => {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    if (POSIX) endTree(pid);
    guardian?.kill('SIGKILL');
    timer = setTimeout(() => {
      for (const stream of streams) stream.destroy();
    }, DRAIN_MS);
  });
  await once(child, 'close');
  clearTimeout(timer);
  return { status: child.exitCode ?? String(child.signalCode), timedOut, output: output.toWellFormed() };
}
