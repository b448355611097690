// The routes that Langfuse's SDKs call, under /api/public.

import { z } from 'zod';
import { notFound } from '../../base/errors.ts';
import { packageVersion } from '../../base/package.ts';
import { quoted } from '../../base/words.ts';
import type { Scope } from '../../graphql/access.ts';
import { type Call, type Reply, read } from './call.ts';
import { deleteRun, getRun, listRunItems, listRuns, showRunItem } from './dataset-runs.ts';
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
import { listExperimentItems, listExperiments } from './experiments.ts';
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
  const link = { traceId, spanId: observationId ?? '', itemKey: datasetItemId };
  const experiment = await db.$transaction(async (tx) => {
    await queueSync(tx, { projectId: project.id, traceIds: [traceId] });
    return linkItems(tx, run, [link]);
  });
  return [200, showRunItem(experiment, link)];
}

async function listProjects({ project: { slug, name } }: Call): Promise<Reply> {
  return [200, { data: [{ id: slug, name, organization: { id: 'evalgraph', name: 'Evalgraph' }, metadata: {} }] }];
}

export const ROUTES: [method: string, path: string, scope: Scope | 'ANY', handler: (call: Call) => Promise<Reply>][] = [
  ['GET', '/projects', 'ANY', listProjects],
  ['GET', '/health', 'ANY', async () => [200, { status: 'OK', version: packageVersion }]],
  ['POST', '/v2/datasets', 'WRITE', saveDataset],
  ['GET', '/v2/datasets/{name}', 'READ', getDataset],
  ['GET', '/v2/datasets', 'READ', listDatasets],
  ['POST', '/dataset-items', 'WRITE', saveItem],
  ['GET', '/dataset-items', 'READ', listItems],
  ['GET', '/dataset-items/{id}', 'READ', getItem],
  ['DELETE', '/dataset-items/{id}', 'WRITE', archiveItem],
  ['POST', '/dataset-run-items', 'WRITE', linkRunItem],
  ['GET', '/dataset-run-items', 'READ', listRunItems],
  ['GET', '/datasets/{name}/runs/{run}', 'READ', getRun],
  ['DELETE', '/datasets/{name}/runs/{run}', 'WRITE', deleteRun],
  ['GET', '/datasets/{name}/runs', 'READ', listRuns],
  ['GET', '/experiments', 'READ', listExperiments],
  ['GET', '/experiment-items', 'READ', listExperimentItems],
  ['POST', '/scores', 'INGEST', saveScores],
  ['POST', '/ingestion', 'INGEST', ingestEvents],
  ['POST', '/media', 'INGEST', requestUpload],
  // The SDK reports here how an upload went, which the server already knows.
  ['PATCH', '/media/{id}', 'INGEST', async () => [204]],
  ['GET', '/media/{id}', 'READ', getMedia],
];
