import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { badInput, conflict, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Dataset, Db } from '../../db/client.ts';
import { allOf, meteredRows, onlyRow, rows, type Sql, sql } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { ensureDataset, lockDataset, updateDataset } from '../datasets/datasets.ts';
import { logItems } from '../datasets/log-items.ts';
import { type Item, inVersion } from '../datasets/revisions.ts';
import { findVersion, freezeVersion } from '../datasets/versions.ts';
import { setArchived, upsertItems } from '../datasets/write-items.ts';
import { findMedia } from '../media/media.ts';
import { referencesIn } from '../media/references.ts';
import { lockProject } from '../projects/projects.ts';
import { asMetadata, type Call, PAGING, pageOf, type Reply, read, rowsOfPage } from './call.ts';
import { showMedia } from './media.ts';

const ITEM_PAGING = PAGING.extend({ datasetName: z.string(), version: z.string().optional() });
const DATASET = z.object({
  name: z.string(),
  description: z.string().nullish(),
  metadata: z.json().optional(),
  inputSchema: z.unknown().optional(),
  expectedOutputSchema: z.unknown().optional(),
});
const ITEM = z.object({
  datasetName: z.string(),
  id: z.string().nullish(),
  input: z.json().optional(),
  expectedOutput: z.json().optional(),
  metadata: z.json().optional(),
  sourceTraceId: z.string().nullish(),
  sourceObservationId: z.string().nullish(),
  status: z.enum(['ACTIVE', 'ARCHIVED']).nullish(),
});

const showDataset = ({ project }: Call, { id, name, description, metadata, createdAt, updatedAt }: Dataset) => ({
  ...{ id: encodeGlobalID('Dataset', id), projectId: project.slug, name, description, metadata, createdAt, updatedAt },
  inputSchema: null,
  expectedOutputSchema: null,
});

async function showItems(call: Call, dataset: Dataset, items: Item[]): Promise<unknown[]> {
  const { db, project } = call;
  const references = items.map(referencesIn);
  const keys = references.flat().map(({ mediaId }) => ({ projectId: project.id, mediaId }));
  const stored = (await findMedia(db, keys)).values();
  return items.map(({ key, archived, input, expectedOutput, metadata, source, createdAt }, at) => ({
    id: key,
    status: archived ? 'ARCHIVED' : 'ACTIVE',
    input,
    expectedOutput,
    metadata,
    createdAt,
    updatedAt: createdAt,
    sourceTraceId: source?.traceId ?? null,
    sourceObservationId: source?.spanId ?? null,
    datasetId: encodeGlobalID('Dataset', dataset.id),
    datasetName: dataset.name,
    mediaReferences: references[at]?.map(({ mediaId: _, ...reference }) => {
      const media = stored.next().value;
      return { ...reference, media: media ? showMedia(call, media) : null };
    }),
  }));
}

export async function datasetNamed(db: Db, projectId: number, name: string): Promise<Dataset> {
  const dataset = await db.dataset.findUnique({ where: { projectId_name: { projectId, name: name.trim() } } });
  if (!dataset) throw notFound(`There is no dataset ${quoted(name)}.`);
  return dataset;
}

/** The item with this key in each dataset of a project that has one, as it stands now. */
export const itemsWithKey = (db: Db, projectId: number, key: string): Promise<Item[]> =>
  rows(
    db,
    sql`select item.* from dataset cross join lateral (
          select * from item_revision where dataset_id = dataset.id and key = ${key} and until > dataset.latest_version limit 1
        ) item where project_id = ${projectId} order by dataset.id`,
  );

export async function onlyItem(db: Db, projectId: number, key: string): Promise<Item> {
  const [item, other] = await itemsWithKey(db, projectId, key);
  if (other) throw conflict(`Several datasets have an item ${quoted(key)}, so its id does not say which is meant.`);
  if (!item) throw notFound(`There is no dataset item ${quoted(key)}.`);
  return item;
}

function parseTime(version: string): Date {
  if (Number.isNaN(Date.parse(version))) throw badInput(`The version ${quoted(version)} is not a time.`);
  return new Date(version);
}

/** Langfuse names a version by a time. Before the dataset existed it is version 0, which is then reported as missing. */
export async function versionAt(db: Db, datasetId: number, time: string): Promise<number> {
  const query = sql`select coalesce(max(number), 0) as number from dataset_version where dataset_id = ${datasetId} and created_at <= ${parseTime(time)}`;
  return (await onlyRow<{ number: number }>(db, query)).number;
}

/** Merges field by field, as Langfuse does. Its SDK can read every past state, so a change never overwrites a revision. */
async function writeItem(
  tx: Db,
  caller: Caller,
  projectId: number,
  given: z.output<typeof ITEM>,
): Promise<[Dataset, Item]> {
  const key = given.id ?? randomUUID();
  const dataset = await lockDataset(tx, (await datasetNamed(tx, projectId, given.datasetName)).id);
  await lockProject(tx, projectId);
  const inThisDataset = (items: Item[]) => items.find(({ datasetId }) => datasetId === dataset.id);
  const sameKey = await itemsWithKey(tx, projectId, key);
  const old = inThisDataset(sameKey);
  if (!old && sameKey.length > 0)
    throw conflict(`The item id ${quoted(key)} belongs to another dataset of this project.`);

  const traceId = given.sourceTraceId ?? old?.source?.traceId;
  const spanId = given.sourceObservationId ?? old?.source?.spanId;
  const draft = {
    ...old,
    place: 'The item',
    key,
    input: given.input ?? old?.input,
    expectedOutput: given.expectedOutput ?? old?.expectedOutput,
    metadata: asMetadata(given.metadata) ?? old?.metadata,
    source: (traceId ?? spanId) ? { ...old?.source, traceId, spanId } : old?.source,
  };
  const archived = given.status ? given.status === 'ARCHIVED' : Boolean(old?.archived);
  if (old?.since === dataset.latestVersion) {
    const { unchanged } = await upsertItems(tx, dataset.id, () => [[draft]], { dryRun: true });
    if (!unchanged || archived) await freezeVersion(tx, await findVersion(tx, dataset));
  }
  const change = await upsertItems(tx, dataset.id, () => [[draft]]);
  if (archived) await setArchived(tx, dataset.id, [key], true, {});
  if (old && old.archived !== archived)
    await logItems(tx, caller, archived ? 'ARCHIVED' : 'RESTORED', change, { items: 1 });
  return [dataset, inThisDataset(await itemsWithKey(tx, projectId, key)) as Item];
}

export async function listItems(call: Call): Promise<Reply> {
  const { db, project, query } = call;
  const { datasetName, version, ...paging } = read(ITEM_PAGING, query);
  const dataset = await datasetNamed(db, project.id, datasetName);
  const time = version && parseTime(version);
  // For a given time, each item is its last revision before then, even if that version was edited later.
  const current: Sql = time
    ? sql`dataset_id = ${dataset.id} and since = (select max(since) from item_revision past
            where (past.dataset_id, past.position) = (item.dataset_id, item.position) and past.created_at <= ${time})`
    : inVersion({ datasetId: dataset.id, number: dataset.latestVersion });
  const { sourceTraceId: traceId, sourceObservationId: spanId } = query;
  const from = sql`item_revision item where ${allOf(current, sql`not archived`, traceId && sql`source ->> 'traceId' = ${traceId}`, spanId && sql`source ->> 'spanId' = ${spanId}`)}`;
  const items = await meteredRows<Item>(
    db,
    sql`select * from ${from} order by position limit ${paging.limit} offset ${(paging.page - 1) * paging.limit}`,
  );
  const { count } = await onlyRow<{ count: number }>(db, sql`select count(*)::int from ${from}`);
  return [200, pageOf(await showItems(call, dataset, items), paging, count)];
}

export async function saveDataset(call: Call): Promise<Reply> {
  const { name, description, metadata, inputSchema, expectedOutputSchema } = read(DATASET, call.body);
  if (inputSchema != null || expectedOutputSchema != null)
    throw badInput('Evalgraph does not check items against inputSchema or expectedOutputSchema. Leave them out.');
  const { id } = await call.db.$transaction((tx) => ensureDataset(tx, call.project.id, name));
  const details = { description: description ?? undefined, metadata: asMetadata(metadata) };
  return [200, showDataset(call, await updateDataset(call, id, details))];
}

export async function getDataset(call: Call): Promise<Reply> {
  return [200, showDataset(call, await datasetNamed(call.db, call.project.id, call.id))];
}

export async function listDatasets(call: Call): Promise<Reply> {
  const paging = read(PAGING, call.query);
  const where = { projectId: call.project.id };
  const datasets = await call.db.dataset.findMany({ where, orderBy: { id: 'desc' }, ...rowsOfPage(paging) });
  const shown = datasets.map((dataset) => showDataset(call, dataset));
  return [200, pageOf(shown, paging, await call.db.dataset.count({ where }))];
}

export async function saveItem(call: Call): Promise<Reply> {
  const [dataset, item] = await call.db.$transaction((tx) =>
    writeItem(tx, call.caller, call.project.id, read(ITEM, call.body)),
  );
  return [200, (await showItems(call, dataset, [item]))[0]];
}

export async function getItem(call: Call): Promise<Reply> {
  const item = await onlyItem(call.db, call.project.id, call.id);
  const dataset = await call.db.dataset.findUniqueOrThrow({ where: { id: item.datasetId } });
  return [200, (await showItems(call, dataset, [item]))[0]];
}

export async function archiveItem({ db, caller, project, id }: Call): Promise<Reply> {
  const { datasetId } = await onlyItem(db, project.id, id);
  const { name: datasetName } = await db.dataset.findUniqueOrThrow({ where: { id: datasetId } });
  await db.$transaction((tx) => writeItem(tx, caller, project.id, { datasetName, id, status: 'ARCHIVED' }));
  return [200, { message: 'The item is archived, since experiments may rest on it.' }];
}
