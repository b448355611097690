// Ending a program together with all that it started, on any system.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';

const WINDOWS = process.platform === 'win32';

/** Options for `spawn`. A process group of its own also keeps a program from the terminal's Ctrl-C. */
export const OWN_TREE = { detached: !WINDOWS, windowsHide: true } as const;

/** Ends a program that was spawned with `OWN_TREE`, and its descendants. */
export function killTree({ pid, exitCode, signalCode }: Partial<ChildProcess>): void {
  if (pid === undefined) return;
  if (WINDOWS) {
    // Windows finds a tree from its living root, and soon gives a dead one's id to another process.
    if ((exitCode ?? signalCode) != null) return;
    // By its bare name, Windows would look for the program in the working folder first.
    const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
    spawnSync(taskkill, ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
  }
  try {
    process.kill(WINDOWS ? pid : -pid, 'SIGKILL');
  } catch {
    // They have all ended already.
  }
}

/**
 * Ends the program's tree if this process ends first, which a stuck program cannot notice. A shell waits on a pipe
 * that closes however we end. On Windows, Node's job object ends the program.
 */
export function guardTree(child: ChildProcess): void {
  if (WINDOWS || child.pid === undefined) return;
  const script = 'trap "" INT TERM HUP; read _; kill -s KILL -- "-$0"';
  const guard = spawn('/bin/sh', ['-c', script, String(child.pid)], {
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // With no shell, the program still sees the end of its input.
  guard.on('error', () => {});
  child.once('exit', () => guard.kill('SIGKILL'));
}
