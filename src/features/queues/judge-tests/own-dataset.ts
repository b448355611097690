import { conflict } from '../../../base/errors.ts';
import { canonicalJson, isObject, type JsonObject } from '../../../base/json.ts';
import { checkName } from '../../../base/names.ts';
import { quoted } from '../../../base/words.ts';
import type { Dataset, Db } from '../../../db/client.ts';
import { insertDataset } from '../../datasets/datasets.ts';

/**
 * Finds or makes a dataset whose items will all be replaced. `mark` is kept in its metadata, so that a dataset which
 * only happens to have the name is never overwritten.
 */
export async function ownDataset(
  tx: Db,
  projectId: number,
  typed: string,
  description: string,
  mark: JsonObject,
): Promise<Dataset> {
  const name = checkName(typed, 'The name of the dataset');
  const existing = await tx.dataset.findUnique({ where: { projectId_name: { projectId, name } } });
  if (!existing) return insertDataset(tx, projectId, { name, description, metadata: { made_from: mark } });
  if (isObject(existing.metadata) && canonicalJson(existing.metadata.made_from ?? null) === canonicalJson(mark))
    return existing;
  throw conflict(
    `The project already has a dataset named ${quoted(name)}, which holds something else. Use another name.`,
  );
}
