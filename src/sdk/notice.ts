import { oneLine } from '../reports/blocks.ts';

/** For people, on standard error, so that standard output holds the result alone. */
export function notice(message: string): void {
  process.stderr.write(`${message.split('\n').map(oneLine).join('\n')}\n`);
}
