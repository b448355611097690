import { badInput, conflict, found, limitExceeded } from '../../base/errors.ts';
import { checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkName, MAX_NAME_LENGTH } from '../../base/names.ts';
import { packageVersion } from '../../base/package.ts';
import { checkShape } from '../../base/shape.ts';
import { listed, quoted } from '../../base/words.ts';
import { type Arena, type Db, jsonColumn } from '../../db/client.ts';
import { notify } from '../../db/notifications.ts';
import { deleteUnreferenced, seizeRow } from '../../db/references.ts';
import { firstRow, type Sql, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { cardBlock } from '../../models/settings.ts';
import { checkMatchedModels, HEAD_TO_HEAD, type PairwiseSettings, WIN_RATE } from '../../runner/arena/matches.ts';
import { ACCURACY } from '../../runner/arena/scorers.ts';
import type { StatsPool } from '../../stats/pool.ts';
import { lockDataset } from '../datasets/datasets.ts';
import { type ExperimentInput, insertExperiment } from '../experiments/experiments.ts';
import { newShuffleSeed } from './case-order.ts';
import { type Criteria, checkCriteria } from './criteria.ts';
import { markDroppedRuns } from './dropped-runs.ts';
import { checkDrops } from './drops.ts';
import { accuracyRunOf, type Measures, measureArena } from './measures.ts';
import { rank } from './ranking.ts';

export const MAX_ENTRIES = 100;
const MAX_LEASE_SECONDS = 3_600;
export const arenaTopic = (id: number): string => `arena ${id}`;

/** The name of the arena's spend account or, with a key, of that model's. */
export const accountName = (id: number, key?: string | null): string =>
  key == null ? `arena ${id}` : `arena ${id} ${key}`;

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
  pairwise?: PairwiseSettings;
  stopEarly?: boolean | null;
  seed?: number | null;
}

/** A win rate is a share, and is what an arena that asks for one is ranked by unless it has weights. */
function criteriaOf({ criteria, pairwise }: ArenaInput): Criteria {
  if (!pairwise) return checkCriteria(criteria ?? {});
  const weights = criteria?.weights ?? [{ name: WIN_RATE, value: 1 }];
  const scales = [...(criteria?.scales ?? []), { name: WIN_RATE, normalize: 'RAW' as const }];
  return checkCriteria({ ...criteria, weights, scales });
}

export const experimentName = (arenaName: string, key: string): string =>
  `${arenaName}/${key}`.slice(-MAX_NAME_LENGTH).toWellFormed();

export async function insertArena(tx: Db, input: ArenaInput, plan?: JsonObject): Promise<Arena> {
  const { datasetId, datasetVersion, selection, trials, git, label, description, entries } = input;
  if (entries.length === 0) throw badInput('An arena needs at least one model.');
  if (entries.length > MAX_ENTRIES) throw limitExceeded(`An arena has at most ${MAX_ENTRIES} models.`);
  if (input.pairwise) checkMatchedModels(entries.length);
  const name = checkName(input.name);
  const criteria = criteriaOf(input);
  const { projectId } = await lockDataset(tx, datasetId);
  const config = checkObject(input.config, 'config') ?? {};
  const scoring = checkObject(input.scoring, 'scoring') ?? {};
  const arena = await tx.arena.create({
    data: {
      projectId,
      datasetId,
      name,
      label,
      description,
      version: packageVersion,
      config,
      criteria,
      plan,
      pairwise: input.pairwise,
      ...(input.stopEarly && { stopEarly: true, shuffleSeed: newShuffleSeed(input.seed) }),
    },
  });
  for (const [at, { model, provider, params, setup, card, appConfigId, skipReason, ...entry }] of entries.entries()) {
    const key = checkName(entry.key, `entries[${at}].key`);
    if (entries.findIndex((other) => other.key.trim() === key) < at)
      throw badInput(`Two models have the key ${quoted(key)}. Give each its own.`);
    const experiment = await insertExperiment(tx, {
      datasetId,
      datasetVersion,
      selection,
      trials,
      git,
      appConfigId,
      name: experimentName(name, key),
      modelConfig:
        appConfigId === undefined
          ? { model, provider: provider ?? null, params: params ?? {}, setup: setup ?? {} }
          : undefined,
    });
    const { id: experimentId, itemCount } = experiment;
    // The workers start a scoring of their own when they take up the arena.
    if (!plan) {
      const run = { name: ACCURACY, source: 'CLIENT', kind: 'client', status: 'COMPLETED' } as const;
      const total = itemCount * experiment.trials;
      await tx.evaluationRun.create({
        data: { ...run, config: scoring, projectId, experimentId, total, startedAt: new Date() },
      });
    }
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
export async function finishArena(tx: Db, stats: StatsPool, id: number, stopReason?: string | null): Promise<Arena> {
  const arena = await lockArena(tx, id);
  const { dropped, reinstated } = await checkDrops(tx, arena, { callsEnded: true });
  const measures = await measureArena(tx, stats, arena);
  await markDroppedRuns(tx, arena, measures);
  const noneLeft = dropped.length > 0 && measures.entries.every(({ drop, droppedOut }) => drop || droppedOut);
  const whole = noneLeft || (measures.rankedCases === measures.cases && measures.matches?.finished !== false);
  const unfinished =
    reinstated.length > 0
      ? `It had dropped ${listed(reinstated)}, which could win after all. Resume it.`
      : 'It ended before every case was finished.';
  const reason = whole ? null : (stopReason ?? arena.stopReason ?? unfinished);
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

/** Unless it is to stop early again, the models that it dropped are back in. */
export async function reopenArena(
  tx: Db,
  id: number,
  skipped: { key: string; reason: string }[],
  stopEarly: boolean,
): Promise<Arena> {
  const arena = await lockArena(tx, id);
  const { projectId, shuffleSeed } = arena;
  await markDroppedRuns(tx, arena);
  const entries = await tx.arenaEntry.updateManyAndReturn({
    where: { arenaId: id },
    data: { stopReason: null, ...(!stopEarly && { dropReason: null }) },
  });
  // A model that stopped for lack of a price may have been given one since.
  const accounts = [accountName(id), ...entries.map(({ key }) => accountName(id, key))];
  await tx.spendAccount.updateMany({ where: { projectId, name: { in: accounts } }, data: { unpricedCalls: 0 } });
  await stopEntries(tx, id, skipped);
  const cleared = { stopReason: null, finishedAt: null, measures: jsonColumn(null), ranking: jsonColumn(null) };
  const stopping = { stopEarly, shuffleSeed: stopEarly ? newShuffleSeed(shuffleSeed) : shuffleSeed };
  return tx.arena.update({
    where: { id },
    data: { ...cleared, ...stopping, status: 'RUNNING', round: { increment: 1 } },
  });
}

/** Lets one client at a time call an arena's models, so that two commands never pay for the same call. */
export async function leaseArena(tx: Db, id: number, holder: string, seconds: number): Promise<Arena> {
  if (seconds < 0 || seconds > MAX_LEASE_SECONDS)
    throw badInput(`seconds is ${seconds}. It must be from 0 to ${MAX_LEASE_SECONDS}.`);
  if ((await lockArena(tx, id)).plan) throw conflict('The server runs this arena, so no client can lease it.');
  const leased = await firstRow<Arena>(
    tx,
    sql`update arena set lease_holder = ${checkName(holder, 'holder')}, leased_until = clock_timestamp() + make_interval(secs => ${seconds})
        where id = ${id} and (lease_holder = ${holder.trim()} or leased_until is null or leased_until < clock_timestamp()) returning *`,
  );
  if (!leased) throw conflict('Another command is running this arena. Wait for it to end.');
  return leased;
}

export async function deleteArena(tx: Db, id: number): Promise<void> {
  await seizeRow(tx, 'arena', id);
  const entries = await tx.arenaEntry.findMany({ where: { arenaId: id } });
  await tx.arena.delete({ where: { id } });
  for (const { experimentId } of entries) await deleteUnreferenced(tx, 'experiment', experimentId);
}

export const measuresOf = async ({ db, stats }: Services, arena: Arena): Promise<Measures> =>
  (arena.measures as Measures | null) ?? measureArena(db, stats, arena);

export interface Spend {
  key: string;
  calls: number;
  plannedCalls: number;
  unpricedCalls: number;
  costUsd: number;
  judgeCostUsd: number;
}

/** The server keeps a match's cost on its run, and a client with each result. */
const matchRuns = sql`from evaluation_run where experiment_id = experiment.id and name = ${HEAD_TO_HEAD} and for_comparison`;

export const spendOf = (arenaId: number): Sql => sql`
  select key, output_count as calls, item_count * trials as planned_calls, own.*,
    (select coalesce(sum((metadata -> 'judge_cost_usd')::text::float8), 0) from evaluation_result
     where run_id = any (array(select id ${matchRuns} and not stale) || ${accuracyRunOf(sql`experiment.id`)})
       and json_typeof(metadata -> 'judge_cost_usd') = 'number')
    + (select coalesce(sum(cost_usd), 0) ${matchRuns}) as judge_cost_usd
  from arena_entry join experiment on experiment.id = arena_entry.experiment_id cross join lateral (
    select coalesce(sum(cost_usd), 0) as cost_usd, count(*) filter (where cost_usd is null and not failed)::int as unpriced_calls
    from output where experiment_id = experiment.id
  ) own where arena_id = ${arenaId}`;
