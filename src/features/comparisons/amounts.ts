import type { Db } from '../../db/client.ts';
import { onlyRow, raw, sql } from '../../db/sql.ts';
import type { Comparison } from './compare.ts';
import { compareValues, type Finding } from './pairs.ts';

export type Amount = 'latency_ms' | 'cost_usd';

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
  return pairs.length > 0 ? compareValues(comparison.method, pairs, 'amount') : null;
}
