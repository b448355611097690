import type { Json } from '../../base/json.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { rowForEach, sql } from '../../db/sql.ts';
import { withOwnCalls } from '../../formats/messages/history.ts';
import type { LocatedOutput } from './locate-outputs.ts';
import { joinItem } from './outputs.ts';

/** Leaves each output the calls that its application made. Inputs are read only where a transcript may repeat one. */
export async function keepOwnCalls(
  tx: Db,
  { id, datasetId }: Experiment,
  outputs: LocatedOutput[],
): Promise<LocatedOutput[]> {
  const calling = outputs.filter(({ transcript, toolCalls }) => transcript != null && toolCalls?.length);
  if (calling.length === 0) return outputs;
  const items = await rowForEach<{ input: Json }>(
    tx,
    calling.map(({ position }) => ({ position })),
    'position int',
    sql`select item.input from experiment_item covered ${joinItem(datasetId)}
        where (experiment_id, covered.position) = ((select ${id}::int), k.position)`,
  );
  const inputs = new Map(calling.map((output, at) => [output, items[at]?.input]));
  return outputs.map((output) => withOwnCalls(output, inputs.get(output)));
}
