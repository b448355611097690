import type { Db, Experiment } from '../../db/client.ts';
import { onlyRow, raw, sql } from '../../db/sql.ts';
import type { Comparison } from './compare.ts';
import { compareValues, type Finding } from './pairs.ts';
import { amongItems } from './shared-items.ts';

export type Amount = 'latency_ms' | 'cost_usd';

/** The figure that policies bound: the nearest-rank 95th percentile of latency, or the mean cost. */
export interface AmountSummary {
  /** One output for each item and trial. */
  expected: number;
  recorded: number;
  reported: number;
  unreportedFailures: number;
  overAll: number | null;
  overSucceeded: number | null;
}

export function summariseAmount(
  db: Db,
  { id, itemCount, trials }: Experiment,
  amount: Amount,
  positions?: number[],
): Promise<AmountSummary> {
  const figure =
    amount === 'latency_ms' ? sql`percentile_disc(0.95) within group (order by latency_ms)` : sql`avg(cost_usd)`;
  return onlyRow(
    db,
    sql`select ${(positions?.length ?? itemCount) * trials}::int as expected, count(*)::int as recorded,
               count(${raw(amount)})::int as reported,
               count(*) filter (where failed and ${raw(amount)} is null)::int as unreported_failures,
               ${figure} as over_all, ${figure} filter (where not failed) as over_succeeded
        from output where experiment_id = ${id} and ${amongItems(positions)}`,
  );
}

type ItemAmounts = [position: number, baseline: number, candidate: number | null][];

/** The shared items that report an amount in the baseline, with each side's mean over its trials. */
export async function loadAmounts(
  db: Db,
  { baseline, candidate, overlap }: Comparison,
  amount: Amount,
  { failedToo = false } = {},
): Promise<ItemAmounts> {
  const meanIn = (id: number) => sql`avg(${raw(amount)}) filter (where experiment_id = ${id})`;
  const { items } = await onlyRow<{ items: ItemAmounts | null }>(
    db,
    sql`select json_agg(json_build_array(position, before, after) order by position) as items from (
          select position, ${meanIn(baseline.id)} as before, ${meanIn(candidate.id)} as after from output
          where experiment_id in (${baseline.id}, ${candidate.id}) and (${failedToo} or not failed) group by position
        ) amounts where before is not null`,
  );
  return (items ?? []).filter(([position]) => overlap.shared.has(position));
}

/** Failed outputs are left out, since failing is often quick and free. */
export async function compareAmounts(db: Db, comparison: Comparison, amount: Amount): Promise<Finding | null> {
  const pairs = (await loadAmounts(db, comparison, amount)).flatMap(([position, baseline, candidate]) =>
    candidate === null ? [] : [{ position, weight: 1, baseline, candidate }],
  );
  const { method, candidate, baseline } = comparison;
  // Where only the scoring stopped early, every output has its amount.
  const hasAll = [candidate, baseline].every((side) => side.outputCount === side.itemCount * side.trials);
  return pairs.length > 0 ? compareValues(hasAll ? { ...method, stopped: undefined } : method, pairs, 'amount') : null;
}
