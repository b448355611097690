// Reads and deletes a dataset's runs, as versions 3 and 4 of Python's SDK and version 5 of JavaScript's do.
import { z } from 'zod';
import { notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Dataset, Experiment, RunItem } from '../../db/client.ts';
import { encodeGlobalID, idOfType } from '../../graphql/global-id.ts';
import { deleteLogged } from '../../graphql/logged-deletion.ts';
import { type Call, PAGING, pageOf, type Reply, read, rowsOfPage } from './call.ts';
import { datasetNamed } from './datasets.ts';
import { runKeyOf } from './runs.ts';

const RUN_ITEM_PAGING = PAGING.extend({ datasetId: z.string(), runName: z.string() });
const IN_ORDER = [{ itemKey: 'asc' as const }, { trial: 'asc' as const }];

const showRun = (dataset: Dataset, { runKey, name, description, metadata, createdAt }: Experiment) => ({
  id: runKey,
  name,
  description,
  metadata,
  datasetId: encodeGlobalID('Dataset', dataset.id),
  datasetName: dataset.name,
  createdAt,
  updatedAt: createdAt,
});

export const showRunItem = (
  { runKey, name, createdAt }: Experiment,
  { traceId, spanId, itemKey }: Pick<RunItem, 'traceId' | 'spanId' | 'itemKey'>,
) => ({
  id: `${runKey}-${spanId || traceId}`,
  datasetRunId: runKey,
  datasetRunName: name,
  datasetItemId: itemKey,
  traceId,
  observationId: spanId || null,
  createdAt,
  updatedAt: createdAt,
});

/** Experiments that no Langfuse SDK made are not runs, so these routes can neither show nor delete them. */
async function runNamed({ db, project }: Call, datasetId: number, name: string): Promise<Experiment> {
  const runs = { projectId: project.id, datasetId };
  const run =
    (await db.experiment.findFirst({ where: { ...runs, runKey: runKeyOf(project.slug, datasetId, name) } })) ??
    (await db.experiment.findFirst({ where: { ...runs, name, runKey: { not: null } }, orderBy: { id: 'desc' } }));
  if (!run) throw notFound(`The dataset has no run ${quoted(name)}.`);
  return run;
}

export async function getRun(call: Call): Promise<Reply> {
  const dataset = await datasetNamed(call.db, call.project.id, call.id);
  const run = await runNamed(call, dataset.id, call.runName);
  const links = await call.db.runItem.findMany({ where: { experimentId: run.id }, orderBy: IN_ORDER });
  return [200, { ...showRun(dataset, run), datasetRunItems: links.map((link) => showRunItem(run, link)) }];
}

export async function listRuns({ db, project, id, query }: Call): Promise<Reply> {
  const paging = read(PAGING, query);
  const dataset = await datasetNamed(db, project.id, id);
  const where = { datasetId: dataset.id, runKey: { not: null } };
  const runs = await db.experiment.findMany({ where, orderBy: { id: 'desc' }, ...rowsOfPage(paging) });
  const shown = runs.map((run) => showRun(dataset, run));
  return [200, pageOf(shown, paging, await db.experiment.count({ where }))];
}

export async function listRunItems(call: Call): Promise<Reply> {
  const { datasetId, runName, ...paging } = read(RUN_ITEM_PAGING, call.query);
  const run = await runNamed(call, idOfType(datasetId, 'Dataset'), runName);
  const where = { experimentId: run.id };
  const links = await call.db.runItem.findMany({ where, orderBy: IN_ORDER, ...rowsOfPage(paging) });
  const shown = links.map((link) => showRunItem(run, link));
  return [200, pageOf(shown, paging, await call.db.runItem.count({ where }))];
}

export async function deleteRun(call: Call): Promise<Reply> {
  const dataset = await datasetNamed(call.db, call.project.id, call.id);
  const run = await runNamed(call, dataset.id, call.runName);
  await call.db.$transaction((tx) => deleteLogged(tx, call.caller, 'Experiment', run.id));
  return [200, { message: 'The run is deleted. Its traces stay.' }];
}
