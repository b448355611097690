import type { Db } from '../../db/client.ts';
import { raw, rows, type Sql, sql } from '../../db/sql.ts';
import type { Ending } from '../../plugin/sample.ts';

const AMOUNTS = ['turns', 'modelCalls', 'inputTokens', 'outputTokens', 'costUsd', 'durationMs'] as const;

type Totals = Record<(typeof AMOUNTS)[number], number | null>;

export interface SimulationSummary extends Totals {
  conversations: number;
  models: string[];
  endings: { endedBy: Ending; count: number }[];
}

/** A total is unknown while any part of it is. */
const totalOf = (field: string): Sql =>
  raw(
    `case when count(simulation ->> '${field}') = count(*) then sum((simulation ->> '${field}')::float8) end as "${field}"`,
  );

/** Null for an experiment that had no simulated user. */
export async function summariseSimulations(db: Db, experimentId: number): Promise<SimulationSummary | null> {
  const totals = AMOUNTS.map(totalOf).reduce((list, total) => sql`${list}, ${total}`);
  // The rollup's first row is that of all endings together.
  const [all, ...endings] = await rows<Totals & { endedBy: Ending; count: number; models: string[] }>(
    db,
    sql`select simulation ->> 'endedBy' as ended_by, count(*)::int as count, ${totals},
               array_remove(array_agg(distinct simulation ->> 'model'), null) as models
        from output where experiment_id = ${experimentId} and simulation is not null
        group by rollup (simulation ->> 'endedBy') order by grouping(simulation ->> 'endedBy') desc, 2 desc, 1`,
  );
  return all?.count ? { ...all, conversations: all.count, endings } : null;
}
