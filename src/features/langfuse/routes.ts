// What Langfuse's JavaScript SDK calls, under /api/public.
import { z } from 'zod';
import { notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { type Call, type Route, read } from './call.ts';
import { DATASET_ROUTES, onlyItem } from './datasets.ts';
import { MEDIA_ROUTES } from './media.ts';
import { linkItems, runKeyOf } from './runs.ts';
import { SCORE_ROUTES } from './scores.ts';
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

async function linkRunItem({ db, project, body }: Call): Promise<unknown> {
  const { runName, runDescription, metadata, datasetItemId, traceId, observationId, datasetVersion } = read(
    RUN_ITEM,
    body,
  );
  const { datasetId, archived } = await onlyItem(db, project.id, datasetItemId);
  if (archived && !datasetVersion) throw notFound(`The dataset item ${quoted(datasetItemId)} is archived.`);
  const runKey = runKeyOf(project.slug, datasetId, runName);
  await db.$transaction(async (tx) => {
    const run = {
      projectId: project.id,
      datasetId,
      runKey,
      name: runName,
      description: runDescription,
      metadata,
      version: datasetVersion,
    };
    await linkItems(tx, run, [{ traceId, spanId: observationId ?? '', itemKey: datasetItemId }]);
    await queueSync(tx, { projectId: project.id, traceIds: [traceId] });
  });
  const now = new Date();
  return {
    id: `${runKey}-${observationId ?? traceId}`,
    datasetRunId: runKey,
    datasetRunName: runName,
    datasetItemId,
    traceId,
    observationId,
    createdAt: now,
    updatedAt: now,
  };
}

export const ROUTES: Route[] = [
  [
    'GET',
    '/projects',
    'ANY',
    async ({ project: { slug, name } }) => [200, { data: [{ id: slug, name, metadata: {} }] }],
  ],
  ...DATASET_ROUTES,
  ['POST', '/dataset-run-items', 'WRITE', async (call) => [200, await linkRunItem(call)]],
  ...SCORE_ROUTES,
  ...MEDIA_ROUTES,
];
