import type { JsonObject } from '../../base/json.ts';
import type { Db } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import { meteredRows, raw, recordSet, rows, type Sql, snakeCase, sql } from '../../db/sql.ts';
import type { FileFormat } from '../../formats/format.ts';
import { writeRecords } from '../../formats/write/records.ts';
import { fileSource } from '../../graphql/files.ts';
import { joinItem } from '../experiments/outputs.ts';
import { type ComparedRuns, type DeltaFilter, deltasMatching, itemDeltas } from './item-deltas.ts';

const FIELDS = [
  'id',
  'trial',
  'input',
  'expectedOutput',
  'change',
  'delta',
  'baselineScore',
  'candidateScore',
  'baselineOutput',
  'candidateOutput',
  'baselineError',
  'candidateError',
  'baselineExplanation',
  'candidateExplanation',
];

const sideColumns = (side: 'baseline' | 'candidate', experimentId: number, runId: number | null): Sql => sql`
  left join lateral (
    select output as ${raw(side)}_output, error as ${raw(side)}_error from output
    where (experiment_id, position, trial) = (${experimentId}, pair.position, trial.trial) limit 1
  ) ${raw(side)} on true
  left join lateral (
    select explanation as ${raw(side)}_explanation from evaluation_result
    where (run_id, position, trial) = (${runId}::int, pair.position, trial.trial) limit 1
  ) ${raw(side)}_result on true`;

async function* records(db: Db, runs: ComparedRuns, pairs: object[], trials: number): AsyncGenerator<JsonObject[]> {
  const columns = 'at int, position int, change text, delta float8, "baselineScore" float8, "candidateScore" float8';
  const batches = inSizedBatches<JsonObject & { at: number }>(db, Math.ceil(1_000 / trials), (from, last, size) => {
    const done = last?.at ?? 0;
    return meteredRows(
      from,
      sql`select pair.*, item.key as id, trial.trial, item.input, item.expected_output,
                 baseline.*, baseline_result.*, candidate.*, candidate_result.*
          from ${recordSet(pairs.slice(done, done + size), 'pair', columns)}
          cross join lateral (
            select * from experiment_item where (experiment_id, position) = (${runs.candidateId}, pair.position) limit 1
          ) covered ${joinItem(runs.datasetId)}
          cross join generate_series(1, ${trials}::int) as trial(trial)
          ${sideColumns('baseline', runs.baselineId, runs.baselineRunId)}
          ${sideColumns('candidate', runs.candidateId, runs.candidateRunId)}
          order by pair.at, trial.trial`,
    );
  });
  for await (const batch of batches)
    yield batch.map((row) => Object.fromEntries(FIELDS.map((field) => [snakeCase(field), row[field] ?? null])));
}

export const comparedItemsFile = fileSource<{ runs: ComparedRuns; filter: DeltaFilter; format: FileFormat }>(
  'compared-items',
  async (db, { runs, filter, format }) => {
    const runIds = [...new Set([runs.baselineRunId, runs.candidateRunId])].filter((id) => id !== null);
    const sides = await db.experiment.findMany({ where: { id: { in: [runs.baselineId, runs.candidateId] } } });
    // A deleted run would otherwise give an empty file, which reads as "nothing got worse".
    const runsLeft = await db.evaluationRun.count({ where: { id: { in: runIds } } });
    if (runsLeft < runIds.length || sides.length < new Set([runs.baselineId, runs.candidateId]).size) return null;
    const pairs = await rows<object>(
      db,
      sql`select (row_number() over (order by delta, position))::int as at, position, change, delta, baseline_score, candidate_score
          from ${itemDeltas(runs)} where ${deltasMatching(runs, filter)} order by delta, position`,
    );
    const trials = Math.max(...sides.map((side) => side.trials));
    return writeRecords(format, FIELDS.map(snakeCase), () => records(db, runs, pairs, trials));
  },
);
