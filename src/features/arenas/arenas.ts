import { badInput, found, limitExceeded } from '../../base/errors.ts';
import { checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkName, MAX_NAME_LENGTH } from '../../base/names.ts';
import { packageVersion } from '../../base/package.ts';
import { checkShape } from '../../base/shape.ts';
import { quoted } from '../../base/words.ts';
import { type Arena, type Db, jsonColumn } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { deleteUnreferenced, seizeRow } from '../../db/references.ts';
import { firstRow, type Sql, sql } from '../../db/sql.ts';
import { cardBlock } from '../../models/settings.ts';
import { ACCURACY } from '../../runner/arena/saver.ts';
import { lockDataset } from '../datasets/datasets.ts';
import { type ExperimentInput, insertExperiment } from '../experiments/experiments.ts';
import { type Criteria, checkCriteria } from './criteria.ts';
import { accuracyRunOf, type Measures, measureArena } from './measures.ts';
import { rank } from './ranking.ts';

export const MAX_ENTRIES = 100;
export const arenaTopic = (id: number): string => `arena ${id}`;

export interface EntryInput {
  key: string;
  model: string;
  provider?: string | null;
  label?: string | null;
  card?: Json;
  params?: Json;
  setup?: Json;
  appConfigId?: number;
  skipReason?: string | null;
}

export interface ArenaInput
  extends Pick<
    ExperimentInput,
    'datasetId' | 'datasetVersion' | 'selection' | 'trials' | 'git' | 'name' | 'description'
  > {
  label?: string | null;
  entries: EntryInput[];
  criteria?: Parameters<typeof checkCriteria>[0] | null;
  config?: Json;
  /** How the cases are scored. Experiments that were scored differently are not compared. */
  scoring?: Json;
}

export async function insertArena(tx: Db, input: ArenaInput, plan?: JsonObject): Promise<Arena> {
  const { datasetId, datasetVersion, selection, trials, git, label, description, entries } = input;
  if (entries.length === 0) throw badInput('An arena needs at least one model.');
  if (entries.length > MAX_ENTRIES) throw limitExceeded(`An arena has at most ${MAX_ENTRIES} models.`);
  const [name, criteria] = [checkName(input.name), checkCriteria(input.criteria ?? {})];
  const { projectId } = await lockDataset(tx, datasetId);
  const config = checkObject(input.config, 'config') ?? {};
  const arena = await tx.arena.create({
    data: { projectId, datasetId, name, label, description, version: packageVersion, config, criteria, plan },
  });
  for (const [at, { model, provider, params, setup, card, appConfigId, skipReason, ...entry }] of entries.entries()) {
    const key = checkName(entry.key, `entries[${at}].key`);
    if (entries.findIndex((other) => other.key.trim() === key) < at)
      throw badInput(`Two models have the key ${quoted(key)}. Give each its own.`);
    const experiment = await insertExperiment(tx, {
      ...{ datasetId, datasetVersion, selection, trials, git, appConfigId },
      name: `${name}/${key}`.slice(-MAX_NAME_LENGTH).toWellFormed(),
      modelConfig:
        appConfigId === undefined
          ? { model, provider: provider ?? null, params: params ?? {}, setup: setup ?? {} }
          : undefined,
    });
    const { id: experimentId, itemCount } = experiment;
    const run = {
      name: ACCURACY,
      source: 'CLIENT',
      kind: 'client',
      status: 'COMPLETED',
      config: checkObject(input.scoring, 'scoring') ?? {},
    } as const;
    await tx.evaluationRun.create({
      data: { ...run, projectId, experimentId, total: itemCount * experiment.trials, startedAt: new Date() },
    });
    const checked = card == null ? null : checkShape(cardBlock, card, () => `entries[${at}].card`);
    await tx.arenaEntry.create({
      data: {
        arenaId: arena.id,
        key,
        experimentId,
        model,
        provider,
        label: entry.label,
        card: jsonColumn(checked),
        stopReason: skipReason,
      },
    });
  }
  return arena;
}

export const lockArena = async (tx: Db, id: number): Promise<Arena> =>
  found(await firstRow<Arena>(tx, sql`select * from arena where id = ${id} for no key update`), 'arena');

export async function stopEntries(tx: Db, arenaId: number, stopped: { key: string; reason: string }[]): Promise<void> {
  for (const { key, reason: stopReason } of stopped) {
    const { count } = await tx.arenaEntry.updateMany({ where: { arenaId, key }, data: { stopReason } });
    found(count > 0 ? key : null, `model ${quoted(key)} in the arena`);
  }
}

/** Stores the ranking of what has been recorded. Doing it again takes in what has been recorded since. */
export async function finishArena(tx: Db, id: number, stopReason?: string | null): Promise<Arena> {
  const arena = await lockArena(tx, id);
  const measures = await measureArena(tx, id);
  const whole = measures.rankedCases === measures.cases;
  const reason = whole ? null : (stopReason ?? arena.stopReason ?? 'It ended before every case was finished.');
  await notify(tx, arenaTopic(id));
  return tx.arena.update({
    where: { id },
    data: {
      status: whole ? 'COMPLETED' : 'STOPPED',
      stopReason: reason,
      measures: jsonColumn(measures),
      ranking: jsonColumn(rank(measures, arena.criteria as Criteria)),
      finishedAt: new Date(),
    },
  });
}

export async function reopenArena(tx: Db, id: number, skipped: { key: string; reason: string }[]): Promise<Arena> {
  await lockArena(tx, id);
  await tx.arenaEntry.updateMany({ where: { arenaId: id }, data: { stopReason: null } });
  await stopEntries(tx, id, skipped);
  const cleared = { stopReason: null, finishedAt: null, measures: jsonColumn(null), ranking: jsonColumn(null) };
  return tx.arena.update({ where: { id }, data: { ...cleared, status: 'RUNNING', round: { increment: 1 } } });
}

export async function deleteArena(tx: Db, id: number): Promise<void> {
  await seizeRow(tx, 'arena', id);
  const entries = await tx.arenaEntry.findMany({ where: { arenaId: id } });
  await tx.arena.delete({ where: { id } });
  for (const { experimentId } of entries) await deleteUnreferenced(tx, 'experiment', experimentId);
}

export const measuresOf = async (db: Db, { id, measures }: Arena): Promise<Measures> =>
  (measures as Measures | null) ?? measureArena(db, id);

export interface Spend {
  key: string;
  calls: number;
  plannedCalls: number;
  unpricedCalls: number;
  costUsd: number;
  judgeCostUsd: number;
}

export const spendOf = (arenaId: number): Sql => sql`
  select key, output_count as calls, item_count * trials as planned_calls, own.*,
    (select coalesce(sum((metadata -> 'judge_cost_usd')::text::float8), 0) from evaluation_result
     where run_id = ${accuracyRunOf(sql`experiment.id`)} and json_typeof(metadata -> 'judge_cost_usd') = 'number') as judge_cost_usd
  from arena_entry join experiment on experiment.id = arena_entry.experiment_id cross join lateral (
    select coalesce(sum(cost_usd), 0) as cost_usd, count(*) filter (where cost_usd is null and not failed)::int as unpriced_calls
    from output where experiment_id = experiment.id
  ) own where arena_id = ${arenaId}`;
