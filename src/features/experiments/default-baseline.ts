// What an experiment is shown against when nobody names a baseline. It is never simply the try before it, since
// beating a bad try says nothing about what has shipped.
import type { Experiment } from '../../db/client.ts';
import { type Sql, sql } from '../../db/sql.ts';
import { stopInForce } from './stopped.ts';

/** In order of precedence. */
export const BASELINE_SOURCES = {
  EARLY_STOP: { description: 'It stopped early, and has a verdict only against the baseline that it stopped for.' },
  OWN: { description: 'Its own `baseline`.' },
  ALIAS: { description: 'What an alias on its dataset points at: `main`, or else the alias that moved last.' },
  EARLIER_ALIAS: { description: 'That alias points at the experiment itself, so this is where it pointed before.' },
  FIRST: { description: 'Its dataset has no alias, so this is the first experiment that was scored on it.' },
} as const;

export type BaselineSource = keyof typeof BASELINE_SOURCES;

export type DefaultBaseline = Experiment & { source: BaselineSource; alias: string | null };

const PRECEDENCE = Object.keys(BASELINE_SOURCES);

type Candidate = Pick<Experiment, 'id' | 'projectId' | 'datasetId' | 'baselineId'>;

/** A query of one DefaultBaseline, or none. */
export const defaultBaselineOf = ({ id, projectId, datasetId, baselineId }: Candidate): Sql => sql`
  with leading_alias as (
    select alias.name, alias.experiment_id from experiment_alias alias join experiment on experiment.id = alias.experiment_id
    where alias.project_id = ${projectId} and experiment.dataset_id = ${datasetId}
    order by alias.name = 'main' desc, alias.updated_at desc, alias.id desc limit 1
  ), choice (source, alias, id) as (
    select 'EARLY_STOP', null::text, baseline_id from early_stop where id = ${stopInForce(id)}
    union all select 'OWN', null, ${baselineId}::int
    union all select 'ALIAS', name, experiment_id from leading_alias
    union all select 'EARLIER_ALIAS', name, (
      select move.experiment_id from experiment_alias_move move join experiment on experiment.id = move.experiment_id
      where move.project_id = ${projectId} and move.alias = leading_alias.name
        and experiment.dataset_id = ${datasetId} and experiment.id <> ${id}
      order by move.id desc limit 1
    ) from leading_alias
    union all select 'FIRST', null, (
      select earlier.id from experiment earlier
      where earlier.dataset_id = ${datasetId} and earlier.id < ${id} and ${stopInForce(sql`earlier.id`)} is null
        and exists (
          select from evaluation_run
          where experiment_id = earlier.id and status = 'COMPLETED' and scored > 0 and not for_comparison)
      order by earlier.id limit 1
    ) where not exists (select from leading_alias)
  )
  select experiment.*, choice.source, choice.alias from choice join experiment on experiment.id = choice.id
  where experiment.id <> ${id} order by array_position(${PRECEDENCE}::text[], choice.source) limit 1`;

/** The largest id that Postgres can hold, so every experiment counts as earlier. */
const NEXT_EXPERIMENT_ID = 2 ** 31 - 1;

/** The same query, for an experiment that has not been made yet. */
export const defaultBaselineOn = ({ id: datasetId, projectId }: { id: number; projectId: number }): Sql =>
  defaultBaselineOf({ id: NEXT_EXPERIMENT_ID, projectId, datasetId, baselineId: null });

/** Of several experiments, the one that another of them has as its default baseline, or else the oldest. */
export function baselineAmong(experiments: Experiment[], defaults: DefaultBaseline[]): Experiment | undefined {
  const [named] = defaults
    .filter((baseline) => experiments.some(({ id }) => id === baseline.id))
    .toSorted((a, b) => PRECEDENCE.indexOf(a.source) - PRECEDENCE.indexOf(b.source) || a.id - b.id);
  return named ?? experiments.toSorted((a, b) => a.id - b.id)[0];
}
