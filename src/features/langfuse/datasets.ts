import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { badInput, conflict, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Dataset, Db } from '../../db/client.ts';
import { allOf, firstRow, meteredRows, onlyRow, rows, type Sql, sql } from '../../db/sql.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { ensureDataset, lockDataset, updateDataset } from '../datasets/datasets.ts';
import { type Item, inVersion } from '../datasets/revisions.ts';
import { findVersion, freezeVersion } from '../datasets/versions.ts';
import { setArchived, upsertItems } from '../datasets/write-items.ts';
import { findMedia, linkTo } from '../media/media.ts';
import { referencesIn } from '../media/references.ts';
import { lockProject } from '../projects/projects.ts';
import { asMetadata, type Call, type Route, read } from './call.ts';

const PAGING = z.object({
  page: z.coerce.number().int().min(1).max(1e7).default(1),
  limit: z.coerce.number().int().min(1).max(100).default(50),
});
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

const pageOf = (data: unknown[], { page, limit }: z.output<typeof PAGING>, totalItems: number) => ({
  data,
  meta: { page, limit, totalItems, totalPages: Math.ceil(totalItems / limit) },
});

const showDataset = ({ project }: Call, { id, name, description, metadata, createdAt, updatedAt }: Dataset) => ({
  ...{ id: encodeGlobalID('Dataset', id), projectId: project.slug, name, description, metadata, createdAt, updatedAt },
  inputSchema: null,
  expectedOutputSchema: null,
});

async function showItems({ db, links, project, origin }: Call, dataset: Dataset, items: Item[]): Promise<unknown[]> {
  const references = items.map(referencesIn);
  const stored = (
    await findMedia(
      db,
      references.flat().map(({ mediaId }) => ({ projectId: project.id, mediaId })),
    )
  ).values();
  return items.map(({ key, archived, input, expectedOutput, metadata, source, createdAt }, at) => ({
    ...{
      id: key,
      status: archived ? 'ARCHIVED' : 'ACTIVE',
      input,
      expectedOutput,
      metadata,
      createdAt,
      updatedAt: createdAt,
    },
    ...{ sourceTraceId: source?.traceId ?? null, sourceObservationId: source?.spanId ?? null },
    ...{ datasetId: encodeGlobalID('Dataset', dataset.id), datasetName: dataset.name },
    mediaReferences: references[at]?.map(({ mediaId, ...reference }) => {
      const media = stored.next().value;
      if (!media) return { ...reference, media: null };
      const { url, expiresAt } = linkTo(links, media);
      return {
        ...reference,
        media: {
          mediaId,
          contentType: media.contentType,
          contentLength: media.contentLength,
          url: `${origin}${url}`,
          urlExpiry: expiresAt,
        },
      };
    }),
  }));
}

async function datasetNamed(db: Db, projectId: number, name: string): Promise<Dataset> {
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

/** Langfuse names a version by a time. */
export async function versionAt(db: Db, datasetId: number, time: string): Promise<number> {
  if (Number.isNaN(Date.parse(time))) throw badInput(`The version ${quoted(time)} is not a time.`);
  const newest = await firstRow<{ number: number }>(
    db,
    sql`select number from dataset_version where dataset_id = ${datasetId} and created_at <= ${new Date(time)} order by number desc limit 1`,
  );
  return newest?.number ?? 0;
}

/** Langfuse merges field by field, and can read every past state; so a change never overwrites a revision. */
async function writeItem(tx: Db, projectId: number, given: z.output<typeof ITEM>): Promise<[Dataset, Item]> {
  const [key, dataset] = [
    given.id ?? randomUUID(),
    await lockDataset(tx, (await datasetNamed(tx, projectId, given.datasetName)).id),
  ];
  await lockProject(tx, projectId);
  const here = (items: Item[]) => items.find(({ datasetId }) => datasetId === dataset.id);
  const namesakes = await itemsWithKey(tx, projectId, key);
  const old = here(namesakes);
  if (!old && namesakes.length > 0)
    throw conflict(`The item id ${quoted(key)} belongs to another dataset of this project.`);

  const [traceId = old?.source?.traceId, spanId = old?.source?.spanId] = [
    given.sourceTraceId ?? undefined,
    given.sourceObservationId ?? undefined,
  ];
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
  await upsertItems(tx, dataset.id, () => [[draft]]);
  if (archived) await setArchived(tx, dataset.id, [key], true, {});
  return [dataset, here(await itemsWithKey(tx, projectId, key)) as Item];
}

async function listItems(call: Call): Promise<unknown> {
  const { db, project, query } = call;
  const { datasetName, version, ...paging } = read(
    PAGING.extend({ datasetName: z.string(), version: z.string().optional() }),
    query,
  );
  const dataset = await datasetNamed(db, project.id, datasetName);
  const number = version ? await versionAt(db, dataset.id, version) : dataset.latestVersion;
  // At a time, an item is its last revision by then, even if the version has changed since.
  const standing: Sql = version
    ? sql`dataset_id = ${dataset.id} and since = (select max(since) from item_revision past
            where (past.dataset_id, past.position) = (item.dataset_id, item.position) and past.created_at <= ${new Date(version)})`
    : inVersion({ datasetId: dataset.id, number });
  const { sourceTraceId: traceId, sourceObservationId: spanId } = query;
  const from = sql`item_revision item where ${allOf(standing, sql`not archived`, traceId && sql`source ->> 'traceId' = ${traceId}`, spanId && sql`source ->> 'spanId' = ${spanId}`)}`;
  const items = await meteredRows<Item>(
    db,
    sql`select * from ${from} order by position limit ${paging.limit} offset ${(paging.page - 1) * paging.limit}`,
  );
  const { count } = await onlyRow<{ count: number }>(db, sql`select count(*)::int from ${from}`);
  return pageOf(await showItems(call, dataset, items), paging, count);
}

async function saveDataset(call: Call): Promise<Dataset> {
  const { name, description, metadata, inputSchema, expectedOutputSchema } = read(DATASET, call.body);
  if (inputSchema != null || expectedOutputSchema != null)
    throw badInput('Evalgraph does not check items against inputSchema or expectedOutputSchema. Leave them out.');
  const { id } = await call.db.$transaction((tx) => ensureDataset(tx, call.project.id, name));
  return updateDataset(call.db, id, { description: description ?? undefined, metadata: asMetadata(metadata) });
}

export const DATASET_ROUTES: Route[] = [
  ['POST', '/v2/datasets', 'WRITE', async (call) => [200, showDataset(call, await saveDataset(call))]],
  [
    'GET',
    '/v2/datasets/{name}',
    'READ',
    async (call) => [200, showDataset(call, await datasetNamed(call.db, call.project.id, call.id))],
  ],
  [
    'GET',
    '/v2/datasets',
    'READ',
    async (call) => {
      const [paging, where] = [read(PAGING, call.query), { projectId: call.project.id }];
      const datasets = await call.db.dataset.findMany({
        where,
        orderBy: { id: 'desc' },
        take: paging.limit,
        skip: (paging.page - 1) * paging.limit,
      });
      return [
        200,
        pageOf(
          datasets.map((dataset) => showDataset(call, dataset)),
          paging,
          await call.db.dataset.count({ where }),
        ),
      ];
    },
  ],
  [
    'POST',
    '/dataset-items',
    'WRITE',
    async (call) => {
      const [dataset, item] = await call.db.$transaction((tx) => writeItem(tx, call.project.id, read(ITEM, call.body)));
      return [200, (await showItems(call, dataset, [item]))[0]];
    },
  ],
  ['GET', '/dataset-items', 'READ', async (call) => [200, await listItems(call)]],
  [
    'GET',
    '/dataset-items/{id}',
    'READ',
    async (call) => {
      const item = await onlyItem(call.db, call.project.id, call.id);
      return [
        200,
        (await showItems(call, await call.db.dataset.findUniqueOrThrow({ where: { id: item.datasetId } }), [item]))[0],
      ];
    },
  ],
  [
    'DELETE',
    '/dataset-items/{id}',
    'WRITE',
    async ({ db, project, id }) => {
      const { datasetId } = await onlyItem(db, project.id, id);
      const { name: datasetName } = await db.dataset.findUniqueOrThrow({ where: { id: datasetId } });
      await db.$transaction((tx) => writeItem(tx, project.id, { datasetName, id, status: 'ARCHIVED' }));
      return [200, { message: 'The item is archived, since experiments may rest on it.' }];
    },
  ],
];
