import type { Db } from '../../db/client.ts';
import { onlyRow, raw, sql } from '../../db/sql.ts';
import { lockProject } from './projects.ts';

/** The next version number of a name in a table of (project_id, name, version). It is reserved until the commit. */
export async function nextVersion(tx: Db, table: string, projectId: number, name: string): Promise<number> {
  await lockProject(tx, projectId);
  const query = sql`select coalesce(max(version), 0) + 1 as version from ${raw(table)} where project_id = ${projectId} and name = ${name}`;
  return (await onlyRow<{ version: number }>(tx, query)).version;
}
