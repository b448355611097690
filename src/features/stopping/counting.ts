// Which items count: the unbroken start of the order, since the items that finish first are no fair sample.
import { groupBy } from '../../base/lists.ts';
import type { Db, EarlyStop, EvaluationRun, Experiment } from '../../db/client.ts';
import { onlyRow, rows, sql } from '../../db/sql.ts';
import { unitsOf } from '../../stats/item-order.ts';
import { abandoned } from '../experiments/outputs.ts';
import { resultsOfUnanswered, type Unanswered } from '../scoring/following.ts';
import type { ItemScore } from '../scoring/item-scores.ts';
import type { StoredResult } from '../scoring/results.ts';

type SlotResult = Pick<StoredResult, 'position' | 'trial' | 'status'> &
  Partial<Pick<StoredResult, 'score' | 'passed' | 'missing'>>;

export interface Counted {
  /** How many of the order's first items have every result. */
  finished: number;
  /** How many of those are in whole clusters. Only these count. */
  items: number;
  /** Some conversation, wherever it is in the order, was abandoned for good. Each run will have an error there. */
  hasAbandoned: boolean;
  /** A run's scores of the items that count, by position. */
  scoresOf(run: EvaluationRun): Map<number, ItemScore>;
}

export type FailedOutput = Unanswered & { isFinal: boolean };

/** The failed and abandoned outputs. One from before the plan is due again, until the scoring is told that the tasks have ended. */
export function loadFailedOutputs(db: Db, { id, experimentId }: EarlyStop): Promise<FailedOutput[]> {
  return rows(
    db,
    sql`select position, trial, failed, o.error, simulation, recorded_at >= stop.created_at or stop.tasks_ended as is_final
        from output o, (
          select created_at, exists (select from scoring where id = scoring_id and last_output_at is null) as tasks_ended
          from early_stop where id = ${id}
        ) stop
        where experiment_id = ${experimentId} and (failed or ${abandoned}) order by position, trial`,
  );
}

/** The results that a run has, and those that the full run would give its failed outputs at the end. */
async function loadResults(db: Db, run: EvaluationRun, failures: FailedOutput[]): Promise<SlotResult[]> {
  const { stored } = await onlyRow<{ stored: SlotResult[] | null }>(
    db,
    sql`select json_agg(result) as stored from (
          select position, trial, status, score, passed, missing from evaluation_result where run_id = ${run.id}) result`,
  );
  const slotOf = ({ position, trial }: Pick<SlotResult, 'position' | 'trial'>): string => `${position} ${trial}`;
  const failed = new Set(failures.map(slotOf));
  const final = failures.filter(({ isFinal }) => isFinal);
  return [
    ...(stored ?? []).filter((result) => !failed.has(slotOf(result))),
    ...(final.length > 0 ? await resultsOfUnanswered(db, run, final) : []),
  ];
}

function itemScoreOf(position: number, weight: number, results: SlotResult[] = []): ItemScore {
  const scores = results.flatMap(({ score }) => score ?? []);
  const count = (test: (result: SlotResult) => unknown): number => results.filter(test).length;
  return {
    position,
    weight,
    score: scores.length > 0 ? scores.reduce((sum, score) => sum + score) / scores.length : null,
    scored: scores.length,
    passed: count(({ passed }) => passed),
    skipped: count(({ status }) => status === 'SKIPPED'),
    missing: count(({ missing }) => missing),
  };
}

/** `runs` are all that the gate reads. Only those that the plan fills are waited for. */
export async function countItems(
  db: Db,
  stop: EarlyStop,
  { trials }: Experiment,
  runs: EvaluationRun[],
  failures: FailedOutput[],
): Promise<Counted> {
  const results = new Map<number, Map<number, SlotResult[]>>();
  for (const run of runs) {
    const own = await loadResults(db, run, stop.runIds.includes(run.id) ? failures : []);
    results.set(
      run.id,
      groupBy(own, ({ position }) => position),
    );
  }
  const firstOpen = stop.positions.findIndex((position) =>
    stop.runIds.some((id) => (results.get(id)?.get(position)?.length ?? 0) < trials),
  );
  const finished = firstOpen < 0 ? stop.positions.length : firstOpen;
  const items = [...unitsOf(stop, finished)].flat();
  const unanswered = stop.follows ? failures.filter(({ isFinal }) => isFinal) : await loadFailedOutputs(db, stop);
  return {
    finished,
    hasAbandoned: unanswered.some(({ failed }) => !failed),
    items: items.length,
    scoresOf: ({ id }) =>
      new Map(
        items.map(({ position, weight }) => [position, itemScoreOf(position, weight, results.get(id)?.get(position))]),
      ),
  };
}
