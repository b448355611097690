import type { Db } from '../db/client.ts';
import { rows, sql } from '../db/sql.ts';

export const JOB_STATES = ['ready', 'running', 'delayed', 'abandoned'] as const;

export interface Depth {
  state: (typeof JOB_STATES)[number];
  jobs: number;
  /** How long ago the oldest of these jobs was due. */
  seconds: number;
}

export function queueDepth(db: Db): Promise<Depth[]> {
  return rows(
    db,
    sql`select case when locked_at is not null then 'running' when attempts >= max_attempts then 'abandoned'
                    when run_at > now() then 'delayed' else 'ready' end as state,
               count(*)::int as jobs, extract(epoch from now() - min(run_at))::float8 as seconds
        from graphile_worker.jobs group by 1`,
  );
}
