// Applies the drop rule to what an arena has recorded, and stores the outcome on its entries.
import type { Arena, Db } from '../../db/client.ts';
import type { Card } from '../../models/settings.ts';
import type { Criteria } from './criteria.ts';
import { decideDrops } from './drop-rule.ts';
import { loadRecord } from './measures.ts';

export interface DropChanges {
  dropped: string[];
  /** They were dropped, and could win after all now that the others have finished. */
  reinstated: string[];
}

/** Call it under the arena's lock. While calls are being made it only drops models, and once they end it only reinstates. */
export async function checkDrops(tx: Db, arena: Arena, { callsEnded }: { callsEnded: boolean }): Promise<DropChanges> {
  const changes: DropChanges = { dropped: [], reinstated: [] };
  if (!arena.stopEarly) return changes;
  const { cases, models } = await loadRecord(tx, arena);
  const reasons = decideDrops({
    models: models.map(({ entry, counted }) => ({ ...entry, card: entry.card as Card | null, counted })),
    cases,
    criteria: arena.criteria as Criteria,
    pairwise: arena.pairwise !== null,
  });
  for (const { key, experimentId, dropReason: before } of models.map(({ entry }) => entry)) {
    const now = reasons.get(key) ?? null;
    const dropReason = callsEnded ? before && now : (before ?? now);
    if (dropReason !== before) await tx.arenaEntry.update({ where: { experimentId }, data: { dropReason } });
    if (dropReason !== null) changes.dropped.push(key);
    else if (before !== null) changes.reinstated.push(key);
  }
  return changes;
}
