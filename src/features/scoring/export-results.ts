import { badInput, notFound } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import type { Db, EvaluationRun } from '../../db/client.ts';
import { join, rows, sql } from '../../db/sql.ts';
import type { FileFormat } from '../../formats/format.ts';
import { writeRecords } from '../../formats/write/records.ts';
import { fileSource } from '../../graphql/files.ts';
import { hasConditions } from '../../graphql/paging.ts';
import { allCases, BY_FIGURE, casesAt, figureColumn, loadPlaces } from '../experiments/export-outputs.ts';
import type { Case, Places } from '../experiments/outputs.ts';
import { type ResultFilter, type ResultOrder, resultKeys, resultsMatching } from './result-filter.ts';
import type { StoredResult } from './results.ts';
import { currentRuns } from './runs.ts';

const CASE_COLUMNS = ['id', 'trial', 'input', 'expected_output', 'output', 'error', 'latency_ms', 'cost_usd'];
const RESULT_FIELDS = ['score', 'passed', 'status', 'label', 'explanation'] as const;

async function* resultRecords(
  db: Db,
  batches: AsyncIterable<Case[]>,
  runs: EvaluationRun[],
): AsyncGenerator<JsonObject[]> {
  for await (const cases of batches) {
    const results = await rows<StoredResult>(
      db,
      sql`select run_id, position, trial, score, passed, status, label, explanation from evaluation_result
          where run_id = any (${runs.map(({ id }) => id)}::int[])
            and position = any (${[...new Set(cases.map(({ position }) => position))]}::int[])`,
    );
    const byPlace = new Map(results.map((result) => [`${result.runId} ${result.position} ${result.trial}`, result]));
    yield cases.map(({ key, position, trial, input, expectedOutput, output, error, latencyMs, costUsd }) => {
      const values = [key, trial, input, expectedOutput, output, error, latencyMs, costUsd];
      const record: JsonObject = Object.fromEntries(CASE_COLUMNS.map((column, at) => [column, values[at] ?? null]));
      for (const { id, name } of runs) {
        const result = byPlace.get(`${id} ${position} ${trial}`);
        for (const field of RESULT_FIELDS) record[`${name}.${field}`] = result?.[field] ?? null;
      }
      return record;
    });
  }
}

/** Which rows an export has, and in what order. */
type View = { metric?: string | null; filter?: ResultFilter; orderBy?: ResultOrder };

/** The runs whose results decide a view. */
export function runsToFilter(runs: EvaluationRun[], { metric, orderBy = 'ITEM' }: View): EvaluationRun[] {
  const names = runs.map(({ name }) => name);
  if (metric != null && !names.includes(metric))
    throw notFound(`The experiment has not been scored on ${quoted(metric)}.${didYouMean(metric, names)}`);
  if (metric == null && orderBy.startsWith('SCORE') && runs.length > 1)
    throw badInput(`To sort by score, name the metric: ${names.map((name) => quoted(name)).join(', ')}.`);
  return runs.filter(({ name }) => name === (metric ?? name));
}

async function placesIn(db: Db, runs: EvaluationRun[], view: View): Promise<Places> {
  const { filter = {}, orderBy = 'ITEM' } = view;
  const matching = runsToFilter(runs, view).map(
    (run) => sql`select position, trial, ${figureColumn(resultKeys(run, orderBy))}
      from evaluation_result result where ${resultsMatching(run, filter)}`,
  );
  if (matching.length === 0) return { positions: [], trials: [] };
  const once = sql`select distinct on (position, trial) * from (${join(matching, ' union all ')}) matching`;
  return loadPlaces(db, once, BY_FIGURE);
}

export const resultsFile = fileSource<View & { id: number; format: FileFormat }>(
  'results',
  async (db, { id, format, ...view }) => {
    const experiment = await db.experiment.findUnique({ where: { id } });
    if (!experiment) return null;
    const runs = await currentRuns(db, id);
    const columns = [...CASE_COLUMNS, ...runs.flatMap(({ name }) => RESULT_FIELDS.map((field) => `${name}.${field}`))];
    const isWhole = !hasConditions(view.filter) && (view.orderBy ?? 'ITEM') === 'ITEM';
    const places = isWhole ? undefined : await placesIn(db, runs, view);
    const cases = () => (places ? casesAt(db, experiment, places) : allCases(db, experiment));
    return writeRecords(format, columns, () => resultRecords(db, cases(), runs));
  },
);
