// Which experiment a candidate is measured against, and what that one did on the candidate's items.
import { badInput, found } from '../../base/errors.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { rowForEach, type Sql, sql } from '../../db/sql.ts';
import { baselineSideOf } from '../../evaluation/pairwise.ts';
import type { BaselineSide } from '../../evaluation/sample.ts';
import { aliasTarget } from './aliases.ts';
import { lockExperiment } from './experiments.ts';
import { outputColumns, type Slot, type SlotKey, statusOf } from './outputs.ts';

export interface NamedBaseline {
  baselineId?: number;
  baselineAlias?: string | null;
}

/** The named baseline, or else the experiment's own. Undefined if there is none, or the alias is not set. */
export async function findBaseline(
  db: Db,
  candidate: Experiment,
  named: NamedBaseline,
): Promise<Experiment | undefined> {
  const { baselineId, baselineAlias } = named;
  if (baselineAlias != null && baselineId !== undefined) throw badInput('Give baselineId or baselineAlias, not both.');
  if (baselineAlias != null) return aliasTarget(db, candidate.projectId, baselineAlias);
  const wanted = baselineId ?? candidate.baselineId;
  return wanted === null
    ? undefined
    : found(await db.experiment.findUnique({ where: { id: wanted } }), 'baseline experiment');
}

/**
 * Locks an experiment and its baseline. A change to the baseline's outputs then either comes before a run that is made
 * under these locks, or finds that run and marks it stale.
 */
export async function lockWithBaseline(
  tx: Db,
  id: number,
  named: NamedBaseline,
): Promise<{ experiment: Experiment; baseline?: Experiment }> {
  const candidate = found(await tx.experiment.findUnique({ where: { id } }), 'experiment');
  const other = await findBaseline(tx, candidate, named);
  if (other && other.projectId !== candidate.projectId) throw badInput('The baseline is in another project.');
  // In order of id, so that two calls with the sides swapped cannot deadlock.
  if (other && other.id < id) await lockExperiment(tx, other.id);
  const experiment = await lockExperiment(tx, id);
  return { experiment, baseline: other && (await lockExperiment(tx, other.id)) };
}

export type PairKey = SlotKey & { baselineId: number };

/** A candidate with more trials than its baseline goes through the baseline's trials again. */
function baselineRows<Row>(db: Db, keys: readonly PairKey[], columns: Sql): Promise<(Row | null)[]> {
  const hashAt = (since: Sql): Sql => sql`(
    select content_hash from item_revision
    where (dataset_id, position, since) = (baseline.dataset_id, k.position, ${since}))`;
  const revisionIn = (experimentId: Sql): Sql =>
    sql`(select since from experiment_item where (experiment_id, position) = (${experimentId}, k.position) limit 1)`;
  return rowForEach(
    db,
    keys.map(({ experimentId, baselineId, position, trial }) => ({ experimentId, baselineId, position, trial })),
    '"experimentId" int, "baselineId" int, position int, trial int',
    sql`select baseline.id as experiment_id, k.position, baseline.trial, ${columns}
        from (
          select id, dataset_id, (k.trial - 1) % trials + 1 as trial from experiment
          where id = k."baselineId" and dataset_id = (select dataset_id from experiment where id = k."experimentId") limit 1
        ) baseline
        cross join lateral ${revisionIn(sql`k."experimentId"`)} own
        cross join lateral ${revisionIn(sql`baseline.id`)} other
        left join lateral (
          select * from output where (experiment_id, position, trial) = (baseline.id, k.position, baseline.trial) limit 1
        ) o on true
        where own.since = other.since or ${hashAt(sql`own.since`)} = ${hashAt(sql`other.since`)}`,
  );
}

/** For each of a candidate's slots, the baseline's. Null where the baseline does not cover the item, unchanged. */
export const loadBaselineSlots = (db: Db, keys: readonly PairKey[]): Promise<(Slot | null)[]> =>
  baselineRows(db, keys, outputColumns);

/** The same as the evaluation core takes it. Without `answers`, it tells only where the baseline failed. */
export async function loadBaselineSides(
  db: Db,
  keys: readonly PairKey[],
  { answers }: { answers: boolean },
): Promise<(BaselineSide | undefined)[]> {
  const columns = answers ? sql`o.failed, o.simulation, o.output` : sql`o.failed, o.simulation`;
  const slots = await baselineRows<Pick<Slot, 'failed' | 'simulation' | 'output'>>(db, keys, columns);
  return slots.map((slot) => (slot ? baselineSideOf(statusOf(slot), slot.output) : undefined));
}
