import { checkVersion, type VersionGuard } from '../../base/guards.ts';
import type { Db } from '../../db/client.ts';
import { onlyRow, raw, sql } from '../../db/sql.ts';
import { lockProject } from './projects.ts';

/** The next version number of a name in a table of (project_id, name, version). It is reserved until the commit. */
export async function nextVersion(
  tx: Db,
  table: string,
  projectId: number,
  name: string,
  guard: VersionGuard = {},
): Promise<number> {
  await lockProject(tx, projectId);
  const query = sql`select coalesce(max(version), 0) as latest from ${raw(table)} where project_id = ${projectId} and name = ${name}`;
  const { latest } = await onlyRow<{ latest: number }>(tx, query);
  checkVersion(table.replace('_', ' '), name, latest, guard);
  return latest + 1;
}
