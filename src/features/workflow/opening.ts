// Projects and datasets are made when they are first written to, and taken back if that write fails.
import { badInput, conflict, ExpectedError, orRefusal } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { checkName, isSlug } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { Database, Dataset, Db, TaskType } from '../../db/client.ts';
import { type Caller, requireScope } from '../../graphql/access.ts';
import { deleteLogged } from '../../graphql/logged-deletion.ts';
import { insertDataset } from '../datasets/datasets.ts';
import { createProject, deleteProject, lockProject } from '../projects/projects.ts';
import { findNamed, orNotFound, scopeOf, whyNotASlug } from './names.ts';

interface Asker {
  db: Database;
  caller: Caller;
}

/** The ids of the rows that a command made. */
export interface Created {
  projectId?: number;
  datasetId?: number;
  experimentIds?: number[];
}

export async function openProject(asker: Asker, slug: string): Promise<{ projectId: number; created: Created }> {
  const scope = await scopeOf(asker, slug);
  if (scope.projectId !== undefined) return { projectId: scope.projectId, created: {} };
  if (!isSlug(slug)) throw badInput(await whyNotASlug(scope));
  requireScope(asker.caller, 'ADMIN', `There is no project ${quoted(slug)}, and createProject`, null);
  const made = await orRefusal(() => createProject(asker, { name: slug, slug }));
  if (!(made instanceof ExpectedError)) return { projectId: made.id, created: { projectId: made.id } };
  // Another command may have made it just now.
  const { projectId } = await scopeOf(asker, slug);
  if (projectId === undefined) throw made;
  return { projectId, created: {} };
}

export interface DatasetChoice {
  projectSlug: string;
  name: string;
  /** Without this or `mirror`, the dataset must exist. */
  create?: { description?: string | null; metadata?: Json; taskType?: TaskType | null } | null;
  /** It follows a list or files that are kept elsewhere, so items which leave them are archived. */
  mirror?: boolean | null;
  /** Refuses an existing dataset of another task type than `create` names. */
  sameTaskType?: boolean | null;
}

function checkFits(dataset: Dataset, { create, mirror, sameTaskType }: DatasetChoice): void {
  const { name, taskType, metadata } = dataset;
  if (mirror && !(metadata as JsonObject | null)?.mirrors_local_data)
    throw badInput(
      `The dataset "${name}" holds cases of its own, which local data would replace. Choose another name.`,
    );
  if (sameTaskType && create?.taskType && create.taskType !== taskType)
    throw conflict(
      `The dataset ${quoted(name)} exists with ${taskType ? `the task type ${taskType.toLowerCase()}` : 'no task type'}, which cannot change. Use another name.`,
    );
}

export async function openDataset(
  asker: Asker,
  choice: DatasetChoice,
): Promise<{ dataset: Dataset; created: Created }> {
  const { projectSlug, name, create, mirror } = choice;
  const scope = await scopeOf(asker, projectSlug);
  const existing = await findNamed<Dataset>(scope, 'dataset', { name });
  if (existing || !(create || mirror)) {
    const dataset = await orNotFound(scope, existing, 'dataset', name);
    checkFits(dataset, choice);
    return { dataset, created: {} };
  }
  requireScope(
    asker.caller,
    'WRITE',
    `There is no dataset ${quoted(name)}, and createDataset`,
    scope.projectId ?? null,
  );
  const details = { ...create, name: checkName(name), ...(mirror && { metadata: { mirrors_local_data: true } }) };
  const { projectId, created } = await openProject(asker, projectSlug);
  return undoneOnFailure(asker, created, () =>
    asker.db.$transaction(async (tx) => {
      await lockProject(tx, projectId);
      const raced = await findNamed<Dataset>({ ...scope, db: tx, projectId }, 'dataset', { name });
      const dataset = raced ?? (await insertDataset(tx, projectId, details));
      checkFits(dataset, choice);
      return { dataset, created: { ...created, datasetId: raced ? undefined : dataset.id } };
    }),
  );
}

async function deleteEmptyProject(tx: Db, projectId: number): Promise<void> {
  const inUse = async (): Promise<void> => {
    if ((await tx.dataset.count({ where: { projectId } })) > 0) throw conflict('Another command has begun to use it.');
  };
  // Writers lock a dataset before its project, so the project is locked only if it has none.
  await inUse();
  await lockProject(tx, projectId);
  await inUse();
  await deleteProject(tx, projectId);
}

/** Deletes these, newest first, but leaves what somebody else now relies on. Gives how many it deleted. */
export async function undoCreation({ db, caller }: Asker, created: Created): Promise<number> {
  const { projectId, datasetId, experimentIds = [] } = created;
  if (projectId !== undefined) requireScope(caller, 'ADMIN', 'Deleting a project', projectId);
  const steps = [
    ...experimentIds.toSorted((a, b) => b - a).map((id) => (tx: Db) => deleteLogged(tx, caller, 'Experiment', id)),
    ...(datasetId === undefined ? [] : [(tx: Db) => deleteLogged(tx, caller, 'Dataset', datasetId)]),
    ...(projectId === undefined
      ? []
      : [(tx: Db) => deleteLogged(tx, caller, 'Project', projectId, { remove: deleteEmptyProject })]),
  ];
  let deleted = 0;
  for (const step of steps) if (!((await orRefusal(() => db.$transaction(step))) instanceof ExpectedError)) deleted++;
  return deleted;
}

export async function undoneOnFailure<Result>(
  asker: Asker,
  created: Created,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    // The first error matters more than one in cleaning up.
    await undoCreation(asker, created).catch(() => {});
    throw error;
  }
}
