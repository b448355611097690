import type { Json } from '../../base/json.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { inBatches, rows, sql } from '../../db/sql.ts';
import { joinItem } from './outputs.ts';

type CoveredInput = { position: number; key: string; input: Json };

/** The inputs of the items that an experiment covers, in batches and in the dataset's order. */
export const coveredInputs = (tx: Db, { id, datasetId }: Experiment): AsyncIterable<CoveredInput[]> =>
  inBatches<CoveredInput>((last) =>
    rows(
      tx,
      sql`select covered.position, item.key, item.input from experiment_item covered ${joinItem(datasetId)}
          where experiment_id = ${id} and covered.position > ${last?.position ?? 0} order by covered.position limit 2000`,
    ),
  );
