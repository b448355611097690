import { constants } from 'node:os';

/** bubblewrap reports the signal that ended its program as a shell does, in its exit code. */
export const signalOf = (code: number | null): string | undefined =>
  Object.entries(constants.signals).find(([, number]) => number + 128 === code)?.[0];
