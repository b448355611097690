import { limitExceeded } from '../base/errors.ts';

const MAX_BATCH = 5_000;

export function checkBatch<Entry>(entries: Entry[], field: string): Entry[] {
  if (entries.length <= MAX_BATCH) return entries;
  throw limitExceeded(`${field} has ${entries.length} entries. Send at most ${MAX_BATCH} a call.`);
}

/** The entries of a list argument, each with the place that an error would name. */
export const placed = <Entry extends object>(entries: Entry[], field: string): (Entry & { place: string })[] =>
  checkBatch(entries, field).map((entry, at) => ({ ...entry, place: `${field}[${at}]` }));
