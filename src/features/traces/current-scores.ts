import { sql } from '../../db/sql.ts';

/**
 * A FROM item named `score`: the current scores of the outer query's `trace`, those of its spans too.
 *
 * OFFSET keeps other conditions out. Given a name that is newer than its statistics, Postgres would go by the index of
 * names, and read every score of that name for each trace.
 */
export const SCORES_OF_TRACE = sql`(select * from score
  where (score.project_id, score.trace_id) = (trace.project_id, trace.trace_id) and current_key is not null offset 0) score`;
