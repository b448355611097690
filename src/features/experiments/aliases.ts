import { conflict, found } from '../../base/errors.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment, ExperimentAlias } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { lockProject } from '../projects/projects.ts';
import { findStopInForce, howToFinish, stoppedAfter } from './stopped.ts';

export interface AliasMove {
  name: string;
  experimentId: number;
  /** Where the alias must point now; null for nowhere. Not checked when undefined. */
  expectedExperimentId?: number | null;
  /** Allows a move to another dataset or metrics set. */
  force?: boolean | null;
  note?: string | null;
}

export async function aliasTarget(db: Db, projectId: number, name: string): Promise<Experiment | undefined> {
  const where = { projectId_name: { projectId, name } };
  return (await db.experimentAlias.findUnique({ where, include: { experiment: true } }))?.experiment;
}

function checkMove(
  { name, expectedExperimentId, force }: AliasMove,
  from: Experiment | undefined,
  to: Experiment,
): void {
  if (expectedExperimentId !== undefined && expectedExperimentId !== (from?.id ?? null)) {
    throw conflict(
      `${quoted(name)} has moved meanwhile, and now points at ${from ? quoted(from.name) : 'nothing'}. Check against it again.`,
    );
  }
  if (!from || force) return;
  const other = from.datasetId !== to.datasetId ? 'dataset' : from.metricsSetId !== to.metricsSetId && 'metrics set';
  if (other) {
    throw conflict(
      `${quoted(name)} points at ${quoted(from.name)}, and ${quoted(to.name)} uses another ${other}. If that is meant, use "evalgraph alias set --force", or force in the API.`,
    );
  }
}

/** A baseline needs settled scores. A later scoring that failed or was cancelled takes none away. */
async function checkScored(tx: Db, alias: string, experiment: Experiment): Promise<void> {
  const { id, name, status } = experiment;
  const refuse = (why: string) => conflict(`${quoted(alias)} cannot point at ${quoted(name)}, ${why}`);
  if (status === 'RUNNING') throw refuse('which is being scored. Wait for that to end, or cancel it.');
  if ((await tx.evaluationRun.count({ where: { experimentId: id, status: 'COMPLETED' } })) === 0)
    throw refuse('which has no completed run. Score it first.');
  const stop = await findStopInForce(tx, experiment);
  if (stop) throw refuse(`which ${stoppedAfter(stop, experiment)}. ${howToFinish(experiment, stop)}`);
}

/** Two experiments can have one name, so the log keeps the id too. */
export const loggedTarget = ({ id, name }: Experiment) => ({
  experiment: name,
  experimentId: encodeGlobalID('Experiment', id),
});

/** Creates or moves an alias and logs the move. Call it in a transaction. */
export async function moveAlias(tx: Db, caller: Caller, move: AliasMove): Promise<ExperimentAlias> {
  const { experimentId, note } = move;
  const movedBy = caller.name;
  const name = checkName(move.name, 'alias');
  const to = await holdRow<Experiment>(tx, 'experiment', experimentId);
  const { id: projectId } = await lockProject(tx, to.projectId);
  const from = await aliasTarget(tx, projectId, name);
  const where = { projectId_name: { projectId, name } };
  if (from?.id === experimentId) return tx.experimentAlias.findUniqueOrThrow({ where });
  checkMove(move, from, to);
  await checkScored(tx, name, to);
  await tx.experimentAliasMove.create({
    data: { projectId, alias: name, experimentId, experimentName: to.name, previousName: from?.name, note, movedBy },
  });
  const alias = await tx.experimentAlias.upsert({
    where,
    create: { projectId, name, experimentId },
    update: { experimentId },
  });
  await logActivity(tx, caller, {
    projectId,
    action: 'MOVED',
    type: 'ExperimentAlias',
    id: alias.id,
    name,
    before: from && loggedTarget(from),
    after: { ...loggedTarget(to), note, forced: move.force || undefined },
  });
  return alias;
}

/** Reads an alias under its project's lock, which orders all changes to aliases. */
async function lockAlias(tx: Db, id: number): Promise<ExperimentAlias & { experiment: Experiment }> {
  const read = async () =>
    found(await tx.experimentAlias.findUnique({ where: { id }, include: { experiment: true } }), 'alias');
  await lockProject(tx, (await read()).projectId);
  return read();
}

/** Its history goes with it. Call it in a transaction. */
export async function renameAlias(tx: Db, caller: Caller, id: number, to: string): Promise<ExperimentAlias> {
  const name = checkName(to);
  const old = await lockAlias(tx, id);
  const { projectId } = old;
  if (name === old.name) return old;
  const holder = await aliasTarget(tx, projectId, name);
  if (holder)
    throw conflict(`The alias ${quoted(name)} already points at ${quoted(holder.name)}. Choose another name.`);
  await tx.experimentAliasMove.updateMany({ where: { projectId, alias: old.name }, data: { alias: name } });
  await logActivity(tx, caller, {
    projectId,
    action: 'CHANGED',
    type: 'ExperimentAlias',
    id,
    name,
    before: { name: old.name },
    after: { name },
  });
  // The time is that of its last move, which decides among aliases for a default baseline.
  return tx.experimentAlias.update({ where: { id }, data: { name, updatedAt: old.updatedAt } });
}

export async function deleteAlias(tx: Db, id: number, movedBy: string | undefined): Promise<void> {
  const { projectId, name, experiment } = await lockAlias(tx, id);
  await tx.experimentAliasMove.create({ data: { projectId, alias: name, previousName: experiment.name, movedBy } });
  await tx.experimentAlias.delete({ where: { id } });
}
