// The routes that Langfuse's JavaScript SDK calls, under /api/public.

import { z } from 'zod';
import { notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Scope } from '../../graphql/access.ts';
import { type Call, type Reply, read } from './call.ts';
import {
  archiveItem,
  getDataset,
  getItem,
  listDatasets,
  listItems,
  onlyItem,
  saveDataset,
  saveItem,
} from './datasets.ts';
import { getMedia, requestUpload } from './media.ts';
import { linkItems, runKeyOf } from './runs.ts';
import { ingestEvents, saveScores } from './scores.ts';
import { queueSync } from './sync.ts';

const id = z.string().min(1).max(255);
const RUN_ITEM = z.object({
  runName: z.string(),
  runDescription: z.string().nullish(),
  metadata: z.json().optional(),
  datasetItemId: id,
  traceId: id.toLowerCase(),
  observationId: id.toLowerCase().nullish(),
  datasetVersion: z.string().nullish(),
});

async function linkRunItem({ db, project, body }: Call): Promise<Reply> {
  const given = read(RUN_ITEM, body);
  const { runName: name, runDescription: description, datasetVersion: version, metadata } = given;
  const { datasetItemId, traceId, observationId } = given;
  const { datasetId, archived } = await onlyItem(db, project.id, datasetItemId);
  if (archived && !version) throw notFound(`The dataset item ${quoted(datasetItemId)} is archived.`);
  const runKey = runKeyOf(project.slug, datasetId, name);
  const run = { projectId: project.id, datasetId, runKey, name, description, metadata, version };
  await db.$transaction(async (tx) => {
    await linkItems(tx, run, [{ traceId, spanId: observationId ?? '', itemKey: datasetItemId }]);
    await queueSync(tx, { projectId: project.id, traceIds: [traceId] });
  });
  const now = new Date();
  const runItem = {
    id: `${runKey}-${observationId ?? traceId}`,
    datasetRunId: runKey,
    datasetRunName: name,
    datasetItemId,
    traceId,
    observationId,
    createdAt: now,
    updatedAt: now,
  };
  return [200, runItem];
}

async function listProjects({ project: { slug, name } }: Call): Promise<Reply> {
  return [200, { data: [{ id: slug, name, metadata: {} }] }];
}

export const ROUTES: [method: string, path: string, scope: Scope | 'ANY', handler: (call: Call) => Promise<Reply>][] = [
  ['GET', '/projects', 'ANY', listProjects],
  ['POST', '/v2/datasets', 'WRITE', saveDataset],
  ['GET', '/v2/datasets/{name}', 'READ', getDataset],
  ['GET', '/v2/datasets', 'READ', listDatasets],
  ['POST', '/dataset-items', 'WRITE', saveItem],
  ['GET', '/dataset-items', 'READ', listItems],
  ['GET', '/dataset-items/{id}', 'READ', getItem],
  ['DELETE', '/dataset-items/{id}', 'WRITE', archiveItem],
  ['POST', '/dataset-run-items', 'WRITE', linkRunItem],
  ['POST', '/scores', 'INGEST', saveScores],
  ['POST', '/ingestion', 'INGEST', ingestEvents],
  ['POST', '/media', 'INGEST', requestUpload],
  // The SDK reports here how an upload went, which the server already knows.
  ['PATCH', '/media/{id}', 'INGEST', async () => [204]],
  ['GET', '/media/{id}', 'READ', getMedia],
];
