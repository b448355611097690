import { conflict, found } from '../../base/errors.ts';
import { checkObject, type Json } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import { type Database, type Dataset, type Db, isUniqueViolation, jsonColumn, type TaskType } from '../../db/client.ts';
import { firstRow, sql } from '../../db/sql.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity } from '../../graphql/activity.ts';
import { lockProject } from '../projects/projects.ts';

interface DatasetDetails {
  description?: string | null;
  metadata?: Json;
}

const nameTaken = (name: string | undefined) => (error: unknown) => {
  throw isUniqueViolation(error) ? conflict(`The project already has a dataset named ${quoted(name ?? '')}.`) : error;
};

export async function insertDataset(
  tx: Db,
  projectId: number,
  input: DatasetDetails & { name: string; taskType?: TaskType | null },
): Promise<Dataset> {
  const { description, taskType } = input;
  const name = checkName(input.name);
  const metadata = jsonColumn(checkObject(input.metadata, 'metadata'));
  await lockProject(tx, projectId);
  return tx.dataset
    .create({ data: { projectId, name, description, metadata, taskType, versions: { create: { number: 1 } } } })
    .catch(nameTaken(name));
}

/** Every write to a dataset's items or versions starts here, so writers take turns. */
export async function lockDataset(tx: Db, id: number): Promise<Dataset> {
  return found(await firstRow<Dataset>(tx, sql`select * from dataset where id = ${id} for no key update`), 'dataset');
}

export function updateDataset(
  { db, caller }: { db: Database; caller: Caller },
  id: number,
  input: DatasetDetails & { name?: string | null },
): Promise<Dataset> {
  const name = input.name == null ? undefined : checkName(input.name);
  const data = { name, description: input.description, metadata: jsonColumn(checkObject(input.metadata, 'metadata')) };
  return db.$transaction(async (tx) => {
    const old = await lockDataset(tx, id);
    const dataset = await tx.dataset.update({ where: { id }, data }).catch(nameTaken(name));
    const entry = { projectId: old.projectId, type: 'Dataset', id, name: dataset.name };
    await logActivity(tx, caller, {
      ...entry,
      action: 'CHANGED',
      before: { name: old.name },
      after: { name: dataset.name },
    });
    return dataset;
  });
}

/** Finds the dataset of this name, or creates it. */
export async function ensureDataset(tx: Db, projectId: number, typed: string): Promise<Dataset> {
  const name = checkName(typed);
  const find = () => tx.dataset.findUnique({ where: { projectId_name: { projectId, name } } });
  // Writers lock a dataset before its project, so the project is locked only when there is no dataset yet.
  const existing = await find();
  if (existing) return existing;
  await lockProject(tx, projectId);
  return (await find()) ?? insertDataset(tx, projectId, { name });
}
