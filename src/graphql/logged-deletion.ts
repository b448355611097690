import { found } from '../base/errors.ts';
import type { Db } from '../db/client.ts';
import { deleteUnreferenced } from '../db/references.ts';
import { firstRow, raw, sql } from '../db/sql.ts';
import type { Caller } from './access.ts';
import { type Details, logActivity, versionName } from './activity.ts';
import { tableOf } from './global-id.ts';

export interface DeletionSteps<Row> {
  /** Unless given, the row is deleted if nothing refers to it. It must throw if the row is gone. */
  remove?(tx: Db, id: number, caller: Caller): Promise<void>;
  /** What the activity log keeps of the row. Unless given, that is its name and version. */
  describe?(row: Row, tx: Db): Description | Promise<Description>;
}

interface Description {
  name?: string;
  before?: Details;
}

interface Named {
  projectId?: number | null;
  name?: string | null;
  version?: unknown;
}

function nameOf({ name, version }: Named, id: number): string {
  if (!name) return `#${id}`;
  return typeof version === 'number' ? versionName({ name, version }) : name;
}

/** Deletes one object and logs who did. Call it in a transaction. */
export async function deleteLogged<Row>(
  tx: Db,
  caller: Caller,
  type: string,
  id: number,
  { remove, describe }: DeletionSteps<Row> = {},
): Promise<void> {
  const table = tableOf(type);
  // This takes no lock, since `remove` knows in which order its locks must be taken.
  const query = sql`select * from ${raw(table)} where id = ${id}`;
  const row = found(await firstRow<Row & Named>(tx, query), table.replaceAll('_', ' '));
  const { name = nameOf(row, id), before } = (await describe?.(row, tx)) ?? {};
  const projectId = type === 'Project' ? id : (row.projectId ?? null);
  // The entry comes first, while a project that is being deleted still has its slug.
  await logActivity(tx, caller, { projectId, action: 'DELETED', type, id, name, before });
  await (remove ? remove(tx, id, caller) : deleteUnreferenced(tx, table, id));
}
