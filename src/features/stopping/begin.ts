// Stores the plan of an experiment that may stop early: its gate, and the order of its items.
import { randomInt } from 'node:crypto';
import { badInput, conflict } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment, Scoring } from '../../db/client.ts';
import { onlyRow, rows, sql } from '../../db/sql.ts';
import { type ItemOrder, orderItems } from '../../stats/item-order.ts';
import { checkSameDataset } from '../experiments/experiments.ts';
import { clusterNumbers, loadFacet, loadFlagged } from '../experiments/facets.ts';
import { findStopInForce, findStopOfTasks, howToFinish, stoppedAfter } from '../experiments/stopped.ts';
import { checkPolicyMetrics, type Policy, parsePolicy } from '../releases/policy.ts';
import {
  type BaselineChoice,
  chooseBaseline,
  findingsWithoutBaseline,
  metricsOfProject,
} from '../releases/release-check.ts';
import { activeRunsOf, currentRuns } from '../scoring/runs.ts';
import { allowMore, runToEnd } from './pacing.ts';

const SEEDS = 2 ** 31;

export interface StopEarlyInput extends BaselineChoice {
  policy: string;
  promote?: string | null;
  seed?: number | null;
  localMetrics?: string[] | null;
}

async function planOrder(tx: Db, experiment: Experiment, policy: Policy, seed: number): Promise<ItemOrder> {
  const items = await tx.experimentItem.findMany({
    where: { experimentId: experiment.id },
    select: { position: true, weight: true },
    orderBy: { position: 'asc' },
  });
  const clusterOf = clusterNumbers(policy.cluster_by ? await loadFacet(tx, experiment, policy.cluster_by) : new Map());
  const critical = policy.critical && (await loadFlagged(tx, experiment, policy.critical.by));
  return orderItems([...groupBy(items, ({ position }) => clusterOf(position)).values()], seed, critical);
}

/** Throws what the release check would, before any task has been paid for. */
async function planBaseline(tx: Db, experiment: Experiment, policy: Policy, choice: StopEarlyInput) {
  const baseline = await chooseBaseline(tx, experiment, choice);
  if ('why' in baseline) {
    const blocked = findingsWithoutBaseline(policy, baseline, choice).some((finding) => 'status' in finding);
    return { whyNever: blocked ? baseline.why : undefined };
  }
  checkSameDataset(baseline, experiment.datasetId);
  if (baseline.id === experiment.id) return { whyNever: 'it is its own baseline' };
  const stop = await findStopInForce(tx, baseline);
  if (!stop) return { baselineId: baseline.id };
  throw conflict(
    `${quoted(baseline.name)} ${stoppedAfter(stop, baseline)}, so it cannot be a baseline. ${howToFinish(baseline, stop)}`,
  );
}

async function localRunIds(tx: Db, experiment: Experiment, names: string[]): Promise<number[]> {
  const runs = names.length > 0 ? await currentRuns(tx, experiment.id) : [];
  return names.flatMap((name, at) => {
    const run = runs.find((known) => known.name === name && known.source === 'CLIENT' && known.earlyStopId === null);
    if (run) return run.skipReason ? [] : [run.id];
    throw badInput(`localMetrics[${at}]: ${quoted(name)} has no open run. Open one with recordResults first.`);
  });
}

/**
 * An experiment that is scored again keeps its seed, so that the judge's answers so far count. But an order is a fair
 * sample only of outputs that do not depend on it. Once outputs may have changed, the first items of an earlier order
 * have had their failures tried again or mended, and would flatter the rest. The next unused seed is taken then.
 */
async function seedOf(tx: Db, experimentId: number, follows: boolean, given?: number | null): Promise<number> {
  if ((given ?? 0) < 0) throw badInput(`The seed is ${given}. It must be a whole number from 0 to 2,147,483,647.`);
  const earlier = await rows<{ seed: number; isSpent: boolean }>(
    tx,
    sql`select seed, ${follows} or follows or exists (
          select from output where experiment_id = ${experimentId} and recorded_at >= stop.created_at) as is_spent
        from early_stop stop where experiment_id = ${experimentId} order by id desc`,
  );
  const spent = new Set(earlier.flatMap(({ seed, isSpent }) => (isSpent ? seed : [])));
  let seed = given ?? earlier[0]?.seed ?? randomInt(SEEDS);
  while (spent.has(seed)) seed = (seed + 1) % SEEDS;
  return seed;
}

/** Call it under the experiment's lock. A scoring of stored outputs must have queued none, since this hands them out. */
export async function beginEarlyStop(
  tx: Db,
  experiment: Experiment,
  input: StopEarlyInput,
  scoring?: Scoring,
): Promise<void> {
  const experimentId = experiment.id;
  const follows = !scoring || scoring.lastOutputAt !== null;
  const policy = parsePolicy(input.policy);
  checkPolicyMetrics(policy, await metricsOfProject(tx, experiment.projectId));
  const ofTasks = follows ? undefined : await findStopOfTasks(tx, experiment);
  if (ofTasks)
    throw conflict(
      `${quoted(experiment.name)} has already ${stoppedAfter(ofTasks, experiment)}. ${howToFinish(experiment, ofTasks)}`,
    );
  const { baselineId, whyNever } = await planBaseline(tx, experiment, policy, input);
  const alias = await tx.experimentAlias.findFirst({ where: { experimentId } });
  const runIds = [
    ...(scoring ? await activeRunsOf(tx, scoring.id) : []).map(({ id }) => id),
    ...(await localRunIds(tx, experiment, input.localMetrics ?? [])),
  ];
  const seed = await seedOf(tx, experimentId, follows, input.seed);
  for (const earlier of await tx.earlyStop.findMany({ where: { experimentId, status: 'WATCHING' } }))
    await runToEnd(tx, earlier, experiment);

  // Outputs are stamped by the database's clock, and this is compared with their stamps.
  const { now } = await onlyRow<{ now: Date }>(tx, sql`select clock_timestamp() as now`);
  const stop = await tx.earlyStop.create({
    data: {
      ...{ experimentId, baselineId, scoringId: scoring?.id, runIds, policy: input.policy, follows, seed },
      ...(await planOrder(tx, experiment, policy, seed)),
      whyNoPass:
        input.promote == null ? null : `it would move ${quoted(input.promote)}, and a baseline needs every item`,
      notes: [],
      createdAt: now,
    },
  });
  await tx.experiment.update({ where: { id: experimentId }, data: { earlyStopId: stop.id } });
  if (scoring) await tx.scoring.update({ where: { id: scoring.id }, data: { earlyStopId: stop.id } });
  const obstacle =
    whyNever ??
    (alias ? `${quoted(alias.name)} points at it, and a baseline needs every item` : undefined) ??
    (runIds.length === 0 ? 'no evaluator scores its outputs as they come' : undefined);
  if (obstacle) await runToEnd(tx, stop, experiment, [`It cannot stop early, because ${obstacle}.`]);
  else await allowMore(tx, stop, experiment, 0);
}
