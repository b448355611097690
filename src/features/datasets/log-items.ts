import type { Db } from '../../db/client.ts';
import type { Caller } from '../../graphql/access.ts';
import { type Details, logActivity } from '../../graphql/activity.ts';
import type { DatasetChange } from './versions.ts';

/** Logs that `items` of a dataset's items were promoted, archived or restored. Its versions show which they were. */
export async function logItems(
  tx: Db,
  caller: Caller,
  action: 'PROMOTED' | 'ARCHIVED' | 'RESTORED',
  { version, dryRun }: DatasetChange,
  after: Details & { items: number },
): Promise<void> {
  if (dryRun || after.items === 0) return;
  const { id, projectId, name } = await tx.dataset.findUniqueOrThrow({ where: { id: version.datasetId } });
  const entry = { projectId, action, type: 'Dataset', id, name };
  await logActivity(tx, caller, { ...entry, after: { ...after, version: version.number } });
}
