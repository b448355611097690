// Makes blocks again, whole: quarters from traces, and each longer block from the shorter ones in it.
import type { Db } from '../../../db/client.ts';
import { raw, rows, type Sql, sql } from '../../../db/sql.ts';
import { type Keys, type TraceField, traceKeys } from '../keys.ts';
import { sumBins, sumFigures, sumScores } from '../totals.ts';
import { type Block, blocksWithin, type Cover, coverOf, coverParts } from './cover.ts';
import { staleQuarters } from './marks.ts';
import { BLOCK_MINUTES, blockAround, type Range, timestamps, without } from './ranges.ts';

export interface BlockLimits {
  /** Fewer traces are quicker to read than to roll up, and their rollup would be no smaller. */
  minTraces: number;
  /** Names that hold an id would give a row for each trace. */
  maxNames: number;
}

export const BLOCK_LIMITS: BlockLimits = { minTraces: 100, maxNames: 200 };

const keysOf = (minutes: number, fields: TraceField[]): Keys =>
  traceKeys(
    fields.map((field) => ({ field })),
    sql`date_bin(${minutes}::int * interval '1 minute', trace.start_time, 'epoch')`,
  );

async function insertRows(tx: Db, projectId: number, minutes: number, cover: Cover, named: boolean): Promise<void> {
  if (cover.blocks.length + cover.rest.length === 0) return;
  for (const byModel of [false, true]) {
    const fields: TraceField[] = ['ENVIRONMENT', 'RELEASE'];
    if (named) fields.push('NAME', 'STATUS');
    if (byModel) fields.push('MODEL');
    const parts = coverParts(projectId, cover, keysOf(minutes, fields));
    const key = (field: TraceField): Sql => raw(fields.includes(field) ? `keys[${fields.indexOf(field) + 1}]` : 'null');
    const columns = sql`project_id, minutes, start_time, named, by_model, position, environment, release, name, status, model`;
    const values = sql`${projectId}::int, ${minutes}::int, start, ${named}::bool, ${byModel}::bool, row_number() over (),
      ${key('ENVIRONMENT')}, ${key('RELEASE')}, ${key('NAME')}, ${key('STATUS')}::span_status, ${key('MODEL')}`;
    const figures = sql`count, errors, duration_sum, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd,
      unread, bins, bin_counts`;
    const scores = sql`score, scores, valued, value_sum, square_sum, lowest, highest, judged, pass_sum`;
    await tx.$executeRaw`
      insert into trace_rollup (${columns}, ${figures}) select ${values}, ${figures} from (${sumFigures(parts)}) figures
      full join (select start, keys, array_agg(bin) as bins, array_agg(count) as bin_counts
                 from (${sumBins(parts)}) bin group by start, keys) histogram using (start, keys)`;
    await tx.$executeRaw`
      insert into score_rollup (${columns}, ${scores}) select ${values}, ${scores} from (${sumScores(parts, 'all')}) scored`;
  }
}

const isIn = (blocks: Range[]) => (part: Range) => blocks.some(({ from, to }) => part.from >= from && part.to <= to);

/** Decides which blocks are worth keeping, and which of them by name. */
async function insertBlocks(
  tx: Db,
  projectId: number,
  minutes: number,
  cover: Cover,
  { minTraces, maxNames }: BlockLimits,
): Promise<Block[]> {
  const unnamed = cover.blocks.filter(({ named }) => !named).map(({ from }) => blockAround(from, minutes).from);
  const made = await rows<{ startTime: Date; named: boolean }>(
    tx,
    sql`insert into rollup_block (project_id, minutes, start_time, named)
        select ${projectId}::int, ${minutes}::int, start, count(*) <= ${maxNames} and start <> all (${timestamps(unnamed)})
        from (${sumFigures(coverParts(projectId, cover, keysOf(minutes, ['NAME'])))}) by_name
        group by start having sum(count) >= ${minTraces} returning start_time, named`,
  );
  return made.map(({ startTime, named }) => ({ ...blockAround(startTime.getTime(), minutes), minutes, named }));
}

/**
 * Makes every block that holds one of `quarters`. Hold the project's lock, and take the quarters' marks first.
 * Quarters that are still marked are left out: no reader uses a block around them, and their turn makes it again.
 */
export async function rebuildBlocks(tx: Db, projectId: number, quarters: Range[], limits: BlockLimits): Promise<void> {
  const days = quarters.map(({ from }) => blockAround(from, Math.max(...BLOCK_MINUTES)));
  const around = { from: Math.min(...days.map(({ from }) => from)), to: Math.max(...days.map(({ to }) => to)) };
  const stale = await staleQuarters(tx, projectId, around);
  for (const minutes of BLOCK_MINUTES) {
    const starts = [...new Set(quarters.map(({ from }) => blockAround(from, minutes).from))];
    await tx.$executeRaw`
      delete from rollup_block where (project_id, minutes) = (${projectId}, ${minutes}) and start_time = any (${timestamps(starts)})`;
    const ranges = without(
      starts.map((start) => blockAround(start, minutes)),
      stale,
    );
    const children = await blocksWithin(tx, projectId, ranges, { shorterThan: minutes });
    const made = await insertBlocks(
      tx,
      projectId,
      minutes,
      { blocks: children, rest: without(ranges, children) },
      limits,
    );
    const below = (named: boolean): Cover => {
      const isTheirs = isIn(made.filter((block) => block.named === named));
      return coverOf(ranges.filter(isTheirs), children.filter(isTheirs), named);
    };

    await insertRows(tx, projectId, minutes, below(true), true);
    // A block that has rows by name gets its other rows from those, which spares a second reading of its traces.
    const { blocks, rest } = below(false);
    await insertRows(
      tx,
      projectId,
      minutes,
      { blocks: [...blocks, ...made.filter(({ named }) => named)], rest },
      false,
    );
  }
}
