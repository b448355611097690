// Answers a grouping from rollups where it can.
import type { Db } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { type Grouping, isTimeUnit, periodOf, startOf, type TraceField, traceKeys } from '../keys.ts';
import type { Parts } from '../parts.ts';
import { blocksWithin, coverOf, coverParts, type RollupTraits } from './cover.ts';
import { staleQuarters } from './marks.ts';
import { without } from './ranges.ts';

const FIELDS: TraceField[] = ['MODEL', 'ENVIRONMENT', 'RELEASE', 'NAME', 'STATUS'];

export interface RollupQuestion {
  by: Grouping<TraceField>[];
  timeZone: string;
  filter?: (RollupTraits & { from?: Date | null; to?: Date | null }) | null;
}

const CONDITIONS = ['from', 'to', 'environment', 'release', 'name', 'status'];

/** Whether rollups keep all that it groups and filters by. */
export const suitsRollups = ({ by, filter }: Pick<RollupQuestion, 'by' | 'filter'>): boolean =>
  Object.entries(filter ?? {}).every(([condition, value]) => value == null || CONDITIONS.includes(condition)) &&
  by.every(({ field }) => FIELDS.includes(field) || (isTimeUnit(field) && field !== 'MINUTE'));

/**
 * Blocks where nothing has changed, and traces for the rest. Undefined if no block would help. All statements of `db`
 * must see the same rows, or a change could fall between the marks and the blocks.
 */
export async function rolledUpParts(
  db: Db,
  projectId: number,
  { by, timeZone, filter }: RollupQuestion,
): Promise<Parts | undefined> {
  if (!suitsRollups({ by, filter })) return undefined;
  const { from, to, environment, release, name, status } = filter ?? {};
  const window = { from: from?.getTime() ?? -Infinity, to: to?.getTime() ?? Infinity };
  const named = (name ?? status) != null || by.some(({ field }) => field === 'NAME' || field === 'STATUS');
  const period = periodOf(by, timeZone);
  const clean = without([window], await staleQuarters(db, projectId, window));
  const blocks = await blocksWithin(db, projectId, clean, { named, period });
  if (blocks.length === 0) return undefined;
  const keys = traceKeys(by, startOf(period, sql`trace.start_time`));
  return coverParts(projectId, coverOf([window], blocks, named), keys, { environment, release, name, status });
}
