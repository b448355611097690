// A Langfuse run is an experiment. It is created when the first of its items arrives.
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
import { outdateRunsAgainst, outdateServerRuns } from '../experiments/staleness.ts';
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
  /** A run on local data that is known only by its name, so that an item may come again from a second call. */
  repeatsAreTrials?: boolean;
}

/** Says that a span is the output for an item. */
export interface ItemLink {
  traceId: string;
  spanId: string;
  itemKey: string;
  /** The item itself. It is set for a run on local data, whose items exist nowhere else. */
  content?: Omit<ItemDraft, 'place' | 'key'>;
}

/** Derives the key as version 6 of the SDK does, so that versions 5 and 6 give a run the same key. */
export const runKeyOf = (slug: string, datasetId: number, runName: string): string =>
  createHash('sha256')
    .update(JSON.stringify(['langfuse-experiment-v1', slug, encodeGlobalID('Dataset', datasetId), runName]))
    .digest('hex')
    .slice(0, 16);

/** Changes an experiment's size. Runs that a client fills expect a result for every output, so their totals follow. */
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
  await outdateRunsAgainst(tx, id);
  return experiment;
}

/** Local data has no list of items, so the experiment grows as they are seen. */
async function addLocalItems(
  tx: Db,
  run: Run,
  existing: Experiment | undefined,
  links: ItemLink[],
): Promise<Experiment> {
  const { datasetId } = run;
  const distinct = [...new Map(links.map((link) => [link.itemKey, link])).values()];
  const keys = distinct.map(({ itemKey }) => itemKey);
  const drafts = distinct.map(({ itemKey: key, content }) => ({ ...content, key, place: `The item ${key}` }));
  // The span of a task that threw has no input. The item must stay as it is, or the failure would go unpaired.
  await upsertItems(tx, datasetId, () => [drafts.filter(({ input }) => input === undefined)], { keepExisting: true });
  const { version } = await upsertItems(tx, datasetId, () => [drafts.filter(({ input }) => input !== undefined)]);
  if (!existing) return createRun(tx, run, keys);
  await freezeVersion(tx, version);
  const versionKeys = keys.map((key) => ({ ...version, key }));
  const items = await findByKeys<{ position: number }>(tx, versionKeys, sql`position`);
  const newItems = await tx.$executeRaw`
    insert into experiment_item (experiment_id, position, since, weight)
    select ${existing.id}, position, since, weight from item_revision
    where dataset_id = ${datasetId} and position = any (${items.map((item) => item?.position)}::int[]) and until > ${version.number} on conflict do nothing`;
  return resize(tx, existing.id, { itemCount: existing.itemCount + newItems, datasetVersionNumber: version.number });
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

/** Links spans to items, all or none. A repeated item becomes another trial or, in local data, another item. */
export async function linkItems(tx: Db, run: Run, seen: ItemLink[]): Promise<Experiment> {
  const { projectId, datasetId, runKey } = run;
  // A span may name any dataset, and another project's must not even be locked.
  if ((await tx.dataset.count({ where: { id: datasetId, projectId } })) === 0)
    throw notFound('This project has no such dataset.');
  await lockDataset(tx, datasetId);
  const known = await tx.experiment.findUnique({ where: { projectId_runKey: { projectId, runKey } } });
  if (known && known.datasetId !== datasetId) throw conflict(`The run ${quoted(run.name)} is on another dataset.`);
  let experiment = known ? await lockExperiment(tx, known.id) : undefined;

  const countLinks = async (where: Partial<RunItem>): Promise<number> =>
    experiment ? tx.runItem.count({ where: { ...where, experimentId: experiment.id } }) : 0;
  const added: (ItemLink & { trial: number })[] = [];
  const trialsByKey = new Map<string, number>();
  const trialsOf = async (itemKey: string): Promise<number> => trialsByKey.get(itemKey) ?? countLinks({ itemKey });
  for (const link of seen) {
    if ((await countLinks({ projectId, traceId: link.traceId, spanId: link.spanId })) > 0) continue;
    let { itemKey } = link;
    if (link.content && !run.repeatsAreTrials)
      for (let nth = 2; (await trialsOf(itemKey)) > 0; nth++) itemKey = `${link.itemKey}-${nth}`;
    const trial = (await trialsOf(itemKey)) + 1;
    trialsByKey.set(itemKey, trial);
    added.push({ ...link, itemKey, trial });
  }
  if (added[0]?.content) experiment = await addLocalItems(tx, run, experiment, added);
  experiment ??= await createRun(tx, run);

  const trials = added.reduce((most, { trial }) => Math.max(most, trial), experiment.trials);
  if (trials > MAX_TRIALS) throw badInput(`An item of a run can have at most ${MAX_TRIALS} traces.`);
  const { id: experimentId } = experiment;
  await tx.runItem.createMany({ data: added.map(({ content: _, ...link }) => ({ ...link, projectId, experimentId })) });
  return trials > experiment.trials ? resize(tx, experimentId, { trials }) : experiment;
}
