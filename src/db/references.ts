import { conflict, found } from '../base/errors.ts';
import { counted, listed } from '../base/words.ts';
import type { Db } from './client.ts';
import { firstRow, onlyRow, raw, sql } from './sql.ts';

const nounOf = (table: string): string => table.replaceAll('_', ' ');
const pluralOf = (noun: string): string =>
  noun.endsWith('s') ? `${noun}es` : noun.endsWith('y') ? `${noun.slice(0, -1)}ies` : `${noun}s`;

/** Reads a row and keeps it from being deleted or edited until the transaction ends. It must be in the given project. */
export async function holdRow<Row>(tx: Db, table: string, id: number, projectId?: number): Promise<Row> {
  const query = sql`select * from ${raw(table)} where id = ${id} and project_id = coalesce(${projectId ?? null}::int, project_id) for key share`;
  return found(
    await firstRow<Row>(tx, query),
    projectId === undefined ? nounOf(table) : `${nounOf(table)} of this project`,
  );
}

/** Reads a row and locks it exclusively until the transaction ends. It waits for any `holdRow` on that row. */
export async function seizeRow<Row>(tx: Db, table: string, id: number): Promise<Row> {
  return found(await firstRow<Row>(tx, sql`select * from ${raw(table)} where id = ${id} for update`), nounOf(table));
}

/** Describes the rows that refer to this one. It reads the foreign keys, so a new table is covered automatically. */
export async function referencesTo(tx: Db, table: string, id: number): Promise<string[]> {
  const { keys } = await onlyRow<{ keys: [string, string][] | null }>(
    tx,
    sql`select json_agg(json_build_array(conrelid::regclass::text, attname) order by conname) as keys
        from pg_constraint join pg_attribute on attrelid = conrelid and attnum = conkey[1]
        where confrelid = ${table}::regclass and confdeltype = 'a'`,
  );
  const references: string[] = [];
  for (const [owner, column] of keys ?? []) {
    const { count } = await onlyRow<{ count: number }>(
      tx,
      sql`select count(*)::int from ${raw(owner)} where ${raw(column)} = ${id}`,
    );
    const role = column.startsWith('baseline') ? ' (as the baseline)' : '';
    if (count > 0) references.push(counted(count, nounOf(owner), pluralOf(nounOf(owner))) + role);
  }
  return references;
}

/** Deletes a row that nothing refers to, and otherwise says what does. Call it in a transaction. */
export async function deleteUnreferenced(tx: Db, table: string, id: number): Promise<void> {
  const { name } = await seizeRow<{ name?: string }>(tx, table, id);
  const references = await referencesTo(tx, table, id);
  if (references.length > 0) {
    throw conflict(
      `The ${nounOf(table)} ${JSON.stringify(name)} is used by ${listed(references)}. Change or delete those first.`,
    );
  }
  await tx.$executeRaw`delete from ${raw(table)} where id = ${id}`;
}
