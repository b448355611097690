import type { Command } from 'commander';
import { badInput } from '../base/errors.ts';
import { checkStopEarly, type StopEarly } from '../sdk/stop-early.ts';
import { wholeNumber } from './options.ts';

export interface StopEarlyOptions {
  stopEarly?: boolean;
  seed?: number;
}

export const withStopEarly = (command: Command): Command =>
  command
    .option('--stop-early', "stop scoring the candidate once the gate's verdict is settled")
    .option('--seed <n>', 'with --stop-early, repeat the order of an earlier run', wholeNumber(0, 2 ** 31 - 1));

export function stopEarlyOf({ stopEarly, seed }: StopEarlyOptions, gated: boolean): StopEarly {
  if (seed !== undefined && !stopEarly) throw badInput('--seed orders the items for --stop-early. Give both.');
  checkStopEarly(stopEarly, gated);
  return stopEarly ? { seed } : false;
}
