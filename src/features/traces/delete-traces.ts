import type { Db } from '../../db/client.ts';
import type { Partition } from './partitions.ts';

/**
 * Deletes traces and their spans, which no foreign key does. Every deletion but a whole project's comes through here.
 * Spans in the partitions `soonDropped` are left to go with those.
 */
export async function deleteTraces(tx: Db, ids: number[], soonDropped: Partition[] = []): Promise<void> {
  if (ids.length === 0) return;
  await tx.$executeRaw`delete from trace where id = any (${ids}::bigint[])`;
  const others = ids.filter((id) => !soonDropped.some(({ firstId, endId }) => id >= firstId && id < endId));
  if (others.length > 0) await tx.$executeRaw`delete from span where trace_row_id = any (${others}::bigint[])`;
}
