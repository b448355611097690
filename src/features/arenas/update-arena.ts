import { presentFields } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import type { Arena, Db } from '../../db/client.ts';
import { logActivity } from '../../graphql/activity.ts';
import type { Context } from '../../graphql/context.ts';
import { type ArenaInput, experimentName, finishArena, lockArena } from './arenas.ts';
import { type Criteria, checkCriteria, checkWeightNames } from './criteria.ts';
import { type Measures, measureArena } from './measures.ts';

type ArenaChange = Pick<ArenaInput, 'label' | 'description' | 'criteria'> & { name?: string | null };

function loggedSettings({ name, label, criteria }: Arena) {
  const { constraints, weights, ...rest } = criteria as Criteria;
  return { name, label, ...constraints, ...rest, weights: Object.fromEntries(weights.map((w) => [w.name, w.value])) };
}

async function renameExperiments(tx: Db, { id, name: oldName }: Arena, name: string): Promise<void> {
  const entries = await tx.arenaEntry.findMany({ where: { arenaId: id }, orderBy: { experimentId: 'asc' } });
  for (const { key, experimentId } of entries) {
    const where = { id: experimentId, name: experimentName(oldName, key) };
    await tx.experiment.updateMany({ where, data: { name: experimentName(name, key) } });
  }
}

export function updateArena({ db, stats, caller }: Context, id: number, change: ArenaChange): Promise<Arena> {
  const { label, description } = change;
  const name = change.name == null ? undefined : checkName(change.name);
  return db.$transaction(async (tx) => {
    const old = await lockArena(tx, id);
    const own = old.criteria as Criteria;
    const criteria = change.criteria
      ? checkCriteria({ ...own, ...presentFields<Partial<Criteria>>(change.criteria) })
      : undefined;
    if (criteria && change.criteria?.weights) {
      const { entries } = (old.measures as Measures | null) ?? (await measureArena(tx, stats, old));
      checkWeightNames(criteria.weights, own, entries);
    }
    if (name) await renameExperiments(tx, old, name);
    // The models that were dropped under the old criteria are checked against the new ones, as at any end.
    const reranks = criteria && old.status !== 'RUNNING';
    await tx.arena.update({ where: { id }, data: { name, label, description, criteria } });
    if (reranks) await finishArena(tx, stats, id);
    const arena = await tx.arena.update({ where: { id }, data: { finishedAt: old.finishedAt } });
    await logActivity(tx, caller, {
      projectId: arena.projectId,
      action: 'CHANGED',
      type: 'Arena',
      id,
      name: arena.name,
      before: loggedSettings(old),
      after: loggedSettings(arena),
    });
    return arena;
  });
}
