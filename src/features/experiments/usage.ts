import type { Db } from '../../db/client.ts';
import { onlyRow, type Sql, sql } from '../../db/sql.ts';

export type Usage = {
  timedOutputs: number;
  untimedFailures: number;
  meanLatencyMs: number | null;
  p50LatencyMs: number | null;
  p95LatencyMs: number | null;
  pricedOutputs: number;
  meanCostUsd: number | null;
  totalCostUsd: number | null;
  inputTokens: number | null;
  outputTokens: number | null;
};

/** One Usage row. `percentile_disc` is the nearest-rank percentile. */
export const usageOf = (experimentId: number): Sql => sql`
  select count(latency_ms)::int as timed_outputs, avg(latency_ms) as mean_latency_ms,
         count(*) filter (where failed and latency_ms is null)::int as untimed_failures,
         percentile_disc(0.5) within group (order by latency_ms) as p50_latency_ms,
         percentile_disc(0.95) within group (order by latency_ms) as p95_latency_ms,
         count(cost_usd)::int as priced_outputs, avg(cost_usd) as mean_cost_usd, sum(cost_usd) as total_cost_usd,
         sum(input_tokens)::float8 as input_tokens, sum(output_tokens)::float8 as output_tokens
  from output where experiment_id = ${experimentId}`;

/** Call it under the experiment's lock. */
export async function keepUsage(tx: Db, id: number): Promise<void> {
  await tx.experiment.update({ where: { id }, data: { usage: await onlyRow<Usage>(tx, usageOf(id)) } });
}
