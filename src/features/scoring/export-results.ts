import type { JsonObject } from '../../base/json.ts';
import type { Db, EvaluationRun, Experiment } from '../../db/client.ts';
import { rows, sql } from '../../db/sql.ts';
import type { FileFormat } from '../../formats/format.ts';
import { writeRecords } from '../../formats/write/records.ts';
import { fileSource } from '../../graphql/files.ts';
import { allCases } from '../experiments/export-outputs.ts';
import type { StoredResult } from './results.ts';
import { currentRuns } from './runs.ts';

const CASE_COLUMNS = ['id', 'trial', 'input', 'expected_output', 'output', 'error', 'latency_ms', 'cost_usd'];
const RESULT_FIELDS = ['score', 'passed', 'status', 'label', 'explanation'] as const;

async function* resultRecords(db: Db, experiment: Experiment, runs: EvaluationRun[]): AsyncGenerator<JsonObject[]> {
  for await (const cases of allCases(db, experiment)) {
    const results = await rows<StoredResult>(
      db,
      sql`select run_id, position, trial, score, passed, status, label, explanation from evaluation_result
          where run_id = any (${runs.map(({ id }) => id)}::int[])
            and position between ${cases[0]?.position} and ${cases.at(-1)?.position}`,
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

export const resultsFile = fileSource<{ id: number; format: FileFormat }>('results', async (db, { id, format }) => {
  const experiment = await db.experiment.findUnique({ where: { id } });
  if (!experiment) return null;
  const runs = await currentRuns(db, id);
  const columns = [...CASE_COLUMNS, ...runs.flatMap(({ name }) => RESULT_FIELDS.map((field) => `${name}.${field}`))];
  return writeRecords(format, columns, () => resultRecords(db, experiment, runs));
});
