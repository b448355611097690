// Each check fails with the statements that an administrator can paste to put it right.
import type { ClientBase } from 'pg';
import { quoteName } from './schema.ts';

export const missingPrivilege = (role: string, action: string, statements: string[]): Error =>
  new Error(`The role ${quoteName(role)} may not ${action}; as an administrator, run: ${statements.join('; ')};`);

type TableOwner = { role: string; owner: string; isSuperuser: boolean };

/** Finds the owner of one of our tables, or the queue's, that meets the condition and belongs to another role. */
async function findOtherOwner(
  db: ClientBase,
  schema: string,
  tables: string[],
  condition: string,
): Promise<TableOwner | undefined> {
  const { rows } = await db.query<TableOwner>(
    `SELECT current_user AS role, rolname AS owner, rolsuper AS "isSuperuser"
     FROM pg_class t JOIN pg_namespace s ON s.oid = relnamespace JOIN pg_roles ON pg_roles.oid = relowner
     WHERE relkind IN ('r', 'p') AND (nspname = $1 AND relname = ANY($2) OR nspname = 'graphile_worker')
       AND NOT pg_has_role(relowner, 'USAGE') AND (${condition}) LIMIT 1`,
    [schema, tables],
  );
  return rows[0];
}

const grantOwnerRole = ({ role, owner }: TableOwner): string => `GRANT ${quoteName(owner)} TO ${quoteName(role)}`;

/** The queue's tables have row security and no policy, so grants alone leave a role unable to queue a job. */
export async function requireAccess(db: ClientBase, schema: string, tables: string[]): Promise<void> {
  const table = await findOtherOwner(
    db,
    schema,
    tables,
    `NOT has_schema_privilege(s.oid, 'USAGE') OR NOT has_table_privilege(t.oid, 'SELECT')
     OR relname NOT LIKE '%migrations' AND NOT has_table_privilege(t.oid, 'INSERT')
     OR row_security_active(t.oid) AND NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = t.oid)`,
  );
  if (!table) return;
  const role = quoteName(table.role);
  const schemas = `SCHEMA ${quoteName(schema)}, graphile_worker TO ${role}`;
  // Never suggest granting a superuser's role, which gives control of the whole server.
  const grants = table.isSuperuser
    ? [
        `GRANT USAGE ON ${schemas}`,
        `GRANT ALL ON ALL TABLES IN ${schemas}`,
        `GRANT ALL ON ALL SEQUENCES IN ${schemas}`,
        `ALTER ROLE ${role} BYPASSRLS`,
      ]
    : [grantOwnerRole(table)];
  throw missingPrivilege(table.role, `use Evalgraph's tables, which ${quoteName(table.owner)} owns`, grants);
}

/** Only a table's owner may alter it. */
export async function requireOwnership(db: ClientBase, schema: string, tables: string[]): Promise<void> {
  const table = await findOtherOwner(db, schema, tables, 'nspname = $1');
  if (!table) return;
  const action = `upgrade Evalgraph's tables, which ${quoteName(table.owner)} owns`;
  if (!table.isSuperuser) throw missingPrivilege(table.role, action, [grantOwnerRole(table)]);
  throw new Error(`The role ${quoteName(table.role)} may not ${action}; start Evalgraph once as that owner.`);
}

/** Migrations make tables in the schema, and the first start makes the queue's schema as well. */
export async function requireSchema(
  db: ClientBase,
  schema: string,
  { isFirstStart }: { isFirstStart: boolean },
): Promise<void> {
  const { rows } = await db.query<{ role: string; database: string; inDatabase: boolean; inSchema: boolean | null }>(
    `SELECT current_user AS role, current_database() AS database,
            has_database_privilege(current_database(), 'CREATE') AS "inDatabase",
            (SELECT has_schema_privilege(oid, 'USAGE') AND has_schema_privilege(oid, 'CREATE')
             FROM pg_namespace WHERE nspname = $1) AS "inSchema"`,
    [schema],
  );
  for (const { role, database, inDatabase, inSchema } of rows) {
    const grants = [
      isFirstStart && !inDatabase && `GRANT CREATE ON DATABASE ${quoteName(database)} TO ${quoteName(role)}`,
      inSchema === false && `GRANT USAGE, CREATE ON SCHEMA ${quoteName(schema)} TO ${quoteName(role)}`,
      inSchema === null && `CREATE SCHEMA ${quoteName(schema)} AUTHORIZATION ${quoteName(role)}`,
    ].filter((grant) => grant !== false);
    if (grants.length > 0)
      throw missingPrivilege(role, `create Evalgraph's tables in the database ${quoteName(database)}`, grants);
  }
}
