import type { JsonObject } from '../../base/json.ts';
import type { Db, EvaluationResult } from '../../db/client.ts';
import { recordSet, rows, type Sql, sql } from '../../db/sql.ts';
import type { Result } from '../../plugin-host/types.ts';

export type StoredResult = Omit<EvaluationResult, 'metrics' | 'metadata'> & {
  experimentId: number;
  metrics: Record<string, number> | null;
  metadata: JsonObject | null;
};

export type NewResult = Result & Pick<StoredResult, 'runId' | 'position' | 'trial'>;

export interface Tally {
  runId: number;
  scored: number;
  skipped: number;
  errors: number;
  missing: number;
}

function tallyOf(tx: Db, insert: Sql): Promise<Tally[]> {
  return rows(
    tx,
    sql`with inserted as (${insert} returning run_id, status, missing)
        select run_id, count(*) filter (where status = 'SCORED')::int as scored,
               count(*) filter (where status = 'SKIPPED')::int as skipped,
               count(*) filter (where status = 'ERROR')::int as errors, count(*) filter (where missing)::int as missing
        from inserted group by run_id`,
  );
}

/** Stores the results that do not exist yet, and counts those alone: jobs may run twice, results exist once. */
export function insertResults(tx: Db, results: NewResult[]): Promise<Tally[]> {
  const columns = `"runId" int, position int, trial int, status result_status, score float8, "durationMs" real, passed bool,
    missing bool, label text, explanation text, metrics json, metadata json`;
  return tallyOf(
    tx,
    sql`insert into evaluation_result (run_id, position, trial, status, score, duration_ms, passed, missing, label,
                                       explanation, metrics, metadata)
        select "runId", position, trial, status, score, "durationMs", passed, coalesce(missing, false), label,
               explanation, metrics, metadata
        from ${recordSet(results, 'r', columns)} on conflict do nothing`,
  );
}

export async function addTallies(tx: Db, tallies: Tally[]): Promise<void> {
  await tx.$executeRaw`
    update evaluation_run run
    set scored = run.scored + t.scored, skipped = run.skipped + t.skipped, errors = run.errors + t.errors,
        missing = run.missing + t.missing
    from ${recordSet(tallies, 't', '"runId" int, scored int, skipped int, errors int, missing int')}
    where run.id = any (${tallies.map(({ runId }) => runId)}::int[]) and run.id = t."runId"`;
}

/** Gives a new, empty run the results of an old one that meet a condition. */
export async function copyResults(tx: Db, fromRunId: number, toRunId: number, condition: Sql): Promise<void> {
  const columns = sql`position, trial, status, score, duration_ms, passed, missing, label, explanation, metrics, metadata`;
  const copy = sql`insert into evaluation_result (run_id, ${columns})
    select ${toRunId}, ${columns} from evaluation_result where run_id = ${fromRunId} and ${condition}`;
  await addTallies(tx, await tallyOf(tx, copy));
}
