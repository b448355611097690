// A Langfuse run is an experiment. It is made by whichever of its items is heard of first.
import { createHash } from 'node:crypto';
import { badInput, conflict, notFound } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { MAX_NAME_LENGTH } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment, RunItem } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { lockDataset } from '../datasets/datasets.ts';
import type { ItemDraft } from '../datasets/item-draft.ts';
import { findByKeys } from '../datasets/revisions.ts';
import { freezeVersion } from '../datasets/versions.ts';
import { upsertItems } from '../datasets/write-items.ts';
import { insertExperiment, lockExperiment, MAX_TRIALS } from '../experiments/experiments.ts';
import { outdateServerRuns } from '../experiments/staleness.ts';
import { asMetadata } from './call.ts';
import { versionAt } from './datasets.ts';

export interface Run {
  projectId: number;
  datasetId: number;
  runKey: string;
  name: string;
  description?: string | null;
  metadata?: Json;
  /** The time that names the dataset's version. */
  version?: string | null;
}

export interface Sighting {
  traceId: string;
  spanId: string;
  itemKey: string;
  /** For a run on local data, whose items exist nowhere else. */
  content?: Omit<ItemDraft, 'place' | 'key'>;
}

/** As version 6 of the SDK works it out, so that both versions name a run alike. */
export const runKeyOf = (slug: string, datasetId: number, runName: string): string =>
  createHash('sha256')
    .update(JSON.stringify(['langfuse-experiment-v1', slug, encodeGlobalID('Dataset', datasetId), runName]))
    .digest('hex')
    .slice(0, 16);

/** Runs that a client fills expect a result for every output, however many there come to be. */
async function resize(
  tx: Db,
  id: number,
  data: Partial<Pick<Experiment, 'trials' | 'itemCount' | 'datasetVersionNumber'>>,
): Promise<Experiment> {
  const experiment = await tx.experiment.update({ where: { id }, data });
  await tx.evaluationRun.updateMany({
    where: { experimentId: id, source: { not: 'SERVER' }, stale: false },
    data: { total: experiment.itemCount * experiment.trials },
  });
  await outdateServerRuns(tx, id);
  return experiment;
}

/** Local data has no list of items, so the experiment grows as they are seen. */
async function addLocalItems(
  tx: Db,
  run: Run,
  existing: Experiment | undefined,
  sightings: Sighting[],
): Promise<Experiment> {
  const { datasetId } = run;
  const keys = sightings.map(({ itemKey }) => itemKey);
  const drafts = sightings.map(({ itemKey: key, content }) => ({ ...content, key, place: `The item ${key}` }));
  // The span of a task that threw has no input. The item must stay as it is, or the failure would go unpaired.
  await upsertItems(tx, datasetId, () => [drafts.filter(({ input }) => input === undefined)], { keepExisting: true });
  const { version } = await upsertItems(tx, datasetId, () => [drafts.filter(({ input }) => input !== undefined)]);
  if (!existing) return createRun(tx, run, keys);
  await freezeVersion(tx, version);
  const items = await findByKeys<{ position: number }>(
    tx,
    keys.map((key) => ({ ...version, key })),
    sql`position`,
  );
  const added = await tx.$executeRaw`
    insert into experiment_item (experiment_id, position, since, weight)
    select ${existing.id}, position, since, weight from item_revision
    where dataset_id = ${datasetId} and position = any (${items.map((item) => item?.position)}::int[]) and until > ${version.number} on conflict do nothing`;
  return resize(tx, existing.id, { itemCount: existing.itemCount + added, datasetVersionNumber: version.number });
}

async function createRun(
  tx: Db,
  { datasetId, runKey, name, description, metadata, version }: Run,
  keys?: string[],
): Promise<Experiment> {
  const { id } = await insertExperiment(tx, {
    datasetId,
    name: name
      .replace(/\p{Cc}/gu, ' ')
      .slice(0, MAX_NAME_LENGTH)
      .toWellFormed(),
    description,
    metadata: asMetadata(metadata),
    datasetVersion: version ? await versionAt(tx, datasetId, version) : undefined,
    selection: keys && { keys },
  });
  return tx.experiment.update({ where: { id }, data: { runKey } });
}

/** Says which output each span is, all or none. An item that is seen again is another trial, or in local data another item. */
export async function linkItems(tx: Db, run: Run, seen: Sighting[]): Promise<Experiment> {
  const { projectId, datasetId, runKey } = run;
  // A span may name any dataset, and another project's must not even be locked.
  if ((await tx.dataset.count({ where: { id: datasetId, projectId } })) === 0)
    throw notFound('This project has no such dataset.');
  await lockDataset(tx, datasetId);
  const known = await tx.experiment.findUnique({ where: { projectId_runKey: { projectId, runKey } } });
  if (known && known.datasetId !== datasetId) throw conflict(`The run ${quoted(run.name)} is on another dataset.`);
  let experiment = known ? await lockExperiment(tx, known.id) : undefined;

  const linksOf = async (itemKey: string): Promise<RunItem[]> =>
    experiment ? tx.runItem.findMany({ where: { experimentId: experiment.id, itemKey } }) : [];
  const fresh: (Sighting & { trial: number })[] = [];
  const taken = new Map<string, number>();
  for (const sighting of seen) {
    const same = { projectId, traceId: sighting.traceId, spanId: sighting.spanId, experimentId: experiment?.id ?? 0 };
    if (experiment && (await tx.runItem.count({ where: same })) > 0) continue;
    for (let [itemKey, nth] = [sighting.itemKey, 1]; ; itemKey = `${sighting.itemKey}-${++nth}`) {
      const before = taken.get(itemKey) ?? (await linksOf(itemKey)).length;
      if (sighting.content && before > 0) continue;
      taken.set(itemKey, before + 1);
      fresh.push({ ...sighting, itemKey, trial: before + 1 });
      break;
    }
  }
  if (fresh[0]?.content) experiment = await addLocalItems(tx, run, experiment, fresh);
  experiment ??= await createRun(tx, run);

  const trials = fresh.reduce((most, { trial }) => Math.max(most, trial), experiment.trials);
  if (trials > MAX_TRIALS) throw badInput(`An item of a run can have at most ${MAX_TRIALS} traces.`);
  const { id: experimentId } = experiment;
  await tx.runItem.createMany({
    data: fresh.map(({ traceId, spanId, itemKey, trial }) => ({
      projectId,
      experimentId,
      traceId,
      spanId,
      itemKey,
      trial,
    })),
  });
  return trials > experiment.trials ? resize(tx, experimentId, { trials }) : experiment;
}
