// Which Postgres schema holds the tables. Prisma is told its name, and plain SQL finds it by the search path.
import type { ClientBase } from 'pg';

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/**
 * The schema that has the tables, or the role's default schema if there are none yet. It looks beyond the search
 * path, because a second set of tables in one database would share the first one's queue.
 */
export async function findSchema(db: ClientBase): Promise<string> {
  const { rows } = await db.query<{ schema: string | null; path: string }>(`
    SELECT current_setting('search_path') AS path, coalesce((
      SELECT schemaname FROM pg_tables WHERE tablename IN ('item_revision', 'evaluation_result')
      GROUP BY schemaname HAVING count(*) = 2
      ORDER BY schemaname <> 'public', array_position(current_schemas(false), schemaname), schemaname LIMIT 1
    ), current_schema()) AS schema`);
  // If the role may use no schema on its path, return the last one, so that the error can suggest a grant on it.
  return rows[0]?.schema ?? /([^\s",$]+)"?$/.exec(rows[0]?.path.replace('"$user"', '') ?? '')?.[1] ?? 'public';
}

/**
 * Puts the schema first on a connection's search path, if any of the tables would not be found otherwise. A path that
 * works is left alone, because a transaction pooler would pass the change on to its other clients.
 */
export async function ensureSearchPath(db: ClientBase, schema: string, tables: string[]): Promise<void> {
  await db.query(
    `SELECT set_config('search_path', concat_ws(', ', quote_ident($1), nullif(current_setting('search_path'), '')), false)
     WHERE NOT coalesce((
       SELECT bool_and(pg_table_is_visible(pg_class.oid)) FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
       WHERE nspname = $1 AND relname = ANY($2)
     ), current_schema() = $1, false)`,
    [schema, tables],
  );
}
