import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import { distinctValues } from '../traces/search/values.ts';

/** Says so when production has no score of this name, and no live rule is about to give one. */
export async function scoreNameWarnings(db: Db, projectId: number, typed: string): Promise<string[]> {
  const name = typed.trim();
  if (await db.score.findFirst({ where: { projectId, name }, select: { id: true } })) return [];
  const found = await rows<{ value: string }>(
    db,
    sql`(${distinctValues('score', 'name', projectId)})
        union
        select entry.name from live_rule rule
        join metrics_set on metrics_set.project_id = rule.project_id
          and coalesce(metrics_set.id = rule.metrics_set_id, is_project_default)
        join metrics_set_entry entry on entry.metrics_set_id = metrics_set.id
        where rule.project_id = ${projectId} and rule.enabled and entry.enabled`,
  );
  const known = found.map(({ value }) => value);
  if (known.includes(name)) return [];
  return [`Production has had no score named ${quoted(name)}, and no live rule gives one.${didYouMean(name, known)}`];
}
