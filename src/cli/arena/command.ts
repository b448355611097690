import { spawn } from 'node:child_process';
import { guardTree, killTree, OWN_TREE } from '../../base/process-tree.ts';
import { ModelError } from '../../models/failures.ts';

const MAX_ANSWER_MIB = 64;
const ERROR_KEPT = 500;

/** Gives what the command printed. One that is aborted or prints too much is ended, with all that it started. */
export function runCommand(
  command: string | string[],
  cwd: string,
  input: string,
  signal: AbortSignal,
): Promise<string> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const [program = '', ...args] = [command].flat();
    const child = spawn(program, args, { ...OWN_TREE, cwd, shell: typeof command === 'string' });
    guardTree(child);
    const fail = (error: unknown): void => {
      killTree(child);
      child.stdout.destroy();
      child.stderr.destroy();
      reject(error);
    };
    const abort = (): void => fail(signal.reason);
    signal.addEventListener('abort', abort);

    const printed: Buffer[] = [];
    let size = 0;
    let complaint = '';
    child.stdout.on('data', (chunk: Buffer) => {
      printed.push(chunk);
      size += chunk.length;
      if (size > MAX_ANSWER_MIB * 2 ** 20) fail(new Error(`The command printed more than ${MAX_ANSWER_MIB} MiB.`));
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      complaint = (complaint + text).slice(-ERROR_KEPT);
    });
    child.on('error', (error: NodeJS.ErrnoException) =>
      reject(error.code === 'ENOENT' ? new ModelError('setup', `There is no program ${program}.`) : error),
    );
    child.on('close', (code, endedBy) => {
      signal.removeEventListener('abort', abort);
      if (code === 0) resolve(Buffer.concat(printed).toString());
      else reject(new Error(`The command ended with ${code ?? endedBy}. ${complaint.trim()}`));
    });
    child.stdin.on('error', () => {}).end(input);
  });
}
