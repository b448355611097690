import type { Db, Experiment } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { onlyRow, type Sql, sql } from '../../db/sql.ts';
import type { FileFormat } from '../../formats/format.ts';
import { fileSource } from '../../graphql/files.ts';
import type { SortKey } from '../../graphql/paging.ts';
import { writeOutputs } from './files/write-outputs.ts';
import { type OutputFilter, outputsMatching } from './output-filter.ts';
import { figureKeys, type OutputOrder } from './output-order.ts';
import { type Case, type Places, readCases, readCasesAt } from './outputs.ts';

export function allCases(db: Db, experiment: Experiment): AsyncGenerator<Case[]> {
  return inSizedBatches<Case>(db, Math.ceil(1_000 / experiment.trials), (from, last, items) =>
    readCases(from, experiment, { after: last?.position ?? 0, items }),
  );
}

/** The column `figure`, by which `loadPlaces` can sort: the first of these keys, if there is one. */
export const figureColumn = ([first]: SortKey[]): Sql => sql`${first?.[0] ?? sql`0`} as figure`;

export const BY_FIGURE = sql`figure, position, trial`;

/** The places that a query's `position` and `trial` name. An export finds them once, so that no batch searches or sorts again. */
export function loadPlaces(db: Db, query: Sql, order = sql`position, trial`): Promise<Places> {
  return onlyRow(
    db,
    sql`select coalesce(json_agg(position order by ${order}), '[]') as positions,
               coalesce(json_agg(trial order by ${order}), '[]') as trials from (${query}) places`,
  );
}

export function casesAt(
  db: Db,
  experiment: Experiment,
  places: Places,
  { transcripts = false } = {},
): AsyncGenerator<Case[]> {
  return inSizedBatches<Case & { at: number }>(db, 1_000, (from, last, count) =>
    readCasesAt(from, experiment, places, { after: last?.at ?? 0, count, transcripts }),
  );
}

export const outputsFile = fileSource<{ id: number; filter?: OutputFilter; orderBy?: OutputOrder; format: FileFormat }>(
  'outputs',
  async (db, { id, filter = {}, orderBy = 'ITEM', format }) => {
    const experiment = await db.experiment.findUnique({ where: { id } });
    if (!experiment) return null;
    const { from, where } = outputsMatching(experiment, filter);
    // A missing output is written only when asked for, since importing its row would record a failure.
    const wanted = filter.status?.includes('MISSING') ? sql`true` : sql`o.failed is not null`;
    const places = await loadPlaces(
      db,
      sql`select covered.position, trial.trial, ${figureColumn(figureKeys(orderBy))} from ${from} where ${where} and ${wanted}`,
      BY_FIGURE,
    );
    return writeOutputs(format, async function* () {
      for await (const cases of casesAt(db, experiment, places, { transcripts: true }))
        yield cases.map(({ key, input: _, ...output }) => ({ ...output, itemKey: key }));
    });
  },
);
