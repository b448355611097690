import { badInput, found, Problems } from '../../base/errors.ts';
import { checkObject, type Json } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import { type Database, type DatasetVersion, type Db, type Experiment, jsonColumn } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { allOf, firstRow, type Sql, sql } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { lockDataset } from '../datasets/datasets.ts';
import { findByKeys, type Item, inVersion } from '../datasets/revisions.ts';
import { findVersion, freezeVersion } from '../datasets/versions.ts';
import { type ProvenanceInput, pinProvenance } from './provenance.ts';

export const MAX_TRIALS = 100;

export interface ItemSelection {
  keys?: string[] | null;
  tags?: string[] | null;
}

interface ExperimentDetails {
  description?: string | null;
  metadata?: Json;
  baselineId?: number | null;
}

export interface ExperimentInput extends ExperimentDetails, ProvenanceInput {
  name: string;
  datasetId: number;
  datasetVersion?: number | null;
  selection?: ItemSelection | null;
  trials?: number | null;
}

/** The one lock for everything that belongs to an experiment. */
export function tryLockExperiment(tx: Db, id: number): Promise<Experiment | undefined> {
  return firstRow<Experiment>(tx, sql`select * from experiment where id = ${id} for no key update`);
}

export const lockExperiment = async (tx: Db, id: number): Promise<Experiment> =>
  found(await tryLockExperiment(tx, id), 'experiment');

export function checkSameDataset(baseline: Experiment, datasetId: number): void {
  if (baseline.datasetId === datasetId) return;
  throw badInput(`The baseline ${quoted(baseline.name)} is on another dataset, so no item could be paired.`);
}

async function checkBaseline(tx: Db, id: number, datasetId: number): Promise<void> {
  checkSameDataset(await holdRow<Experiment>(tx, 'experiment', id), datasetId);
}

async function selectedItems(tx: Db, version: DatasetVersion, { keys, tags }: ItemSelection): Promise<Sql> {
  const { datasetId, number } = version;
  const wanted = (keys ?? []).map((key) => ({ datasetId, number, key }));
  const items = keys ? await findByKeys<Pick<Item, 'position' | 'archived'>>(tx, wanted, sql`position, archived`) : [];
  const problems = new Problems();
  for (const [at, { key }] of wanted.entries()) {
    if (items[at]?.archived === false) continue;
    problems.add(
      `selection.keys[${at}]`,
      `${quoted(key)} is ${items[at] ? 'archived in' : 'not in'} version ${number}.`,
    );
  }
  problems.throwIfAny();
  return allOf(
    inVersion(version),
    sql`not archived`,
    keys && sql`position = any (${items.map((item) => item?.position)}::int[])`,
    tags && sql`tags && ${tags}::text[]`,
  );
}

/** Pins a version of the dataset, and freezes it so that items cannot change under a running task. */
export async function insertExperiment(tx: Db, input: ExperimentInput): Promise<Experiment> {
  const { datasetId, description, baselineId } = input;
  const name = checkName(input.name);
  const trials = input.trials ?? 1;
  if (trials < 1 || trials > MAX_TRIALS) throw badInput(`trials is ${trials}. It must be from 1 to ${MAX_TRIALS}.`);
  const metadata = jsonColumn(checkObject(input.metadata, 'metadata'));

  const dataset = await lockDataset(tx, datasetId);
  const version = await findVersion(tx, dataset, input.datasetVersion ?? undefined);
  if (baselineId != null) await checkBaseline(tx, baselineId, datasetId);
  const selected = await selectedItems(tx, version, input.selection ?? {});
  const provenance = await pinProvenance(tx, dataset.projectId, input);
  const pins = {
    projectId: dataset.projectId,
    datasetId,
    datasetVersionNumber: version.number,
    baselineId,
    ...provenance,
  };
  const { id } = await tx.experiment.create({ data: { ...pins, name, description, metadata, trials, itemCount: 0 } });
  const itemCount = await tx.$executeRaw`
    insert into experiment_item (experiment_id, position, since, weight)
    select ${id}, position, since, weight from item_revision item where ${selected}`;
  if (itemCount === 0) {
    const lack = version.itemCount === 0 ? 'items. Add some first' : 'item that the selection matches';
    throw badInput(`Version ${version.number} of dataset ${quoted(dataset.name)} has no ${lack}.`);
  }
  await freezeVersion(tx, version);
  return tx.experiment.update({ where: { id }, data: { itemCount } });
}

/** Its baseline decides its verdict, and other entries of the activity log go by its name. */
async function loggedSettings(tx: Db, { name, baselineId: id }: Experiment) {
  const baseline = id === null ? null : await tx.experiment.findUnique({ where: { id } });
  return { name, baseline: baseline?.name, baselineId: id && encodeGlobalID('Experiment', id) };
}

export function updateExperiment(
  { db, caller }: { db: Database; caller: Caller },
  id: number,
  input: ExperimentDetails & { name?: string | null },
): Promise<Experiment> {
  const { description, baselineId } = input;
  const name = input.name == null ? undefined : checkName(input.name);
  const metadata = jsonColumn(checkObject(input.metadata, 'metadata'));
  if (baselineId === id) throw badInput('An experiment cannot be its own baseline.');
  return db.$transaction(async (tx) => {
    const old = await lockExperiment(tx, id);
    if (baselineId != null) await checkBaseline(tx, baselineId, old.datasetId);
    const before = await loggedSettings(tx, old);
    const updated = await tx.experiment.update({ where: { id }, data: { name, description, metadata, baselineId } });
    const entry = { projectId: old.projectId, type: 'Experiment', id, name: updated.name };
    await logActivity(tx, caller, { ...entry, action: 'CHANGED', before, after: await loggedSettings(tx, updated) });
    return updated;
  });
}
