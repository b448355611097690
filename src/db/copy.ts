// Copies rows between two databases that the same release has migrated, and so have the same tables.
import type { ClientBase } from 'pg';
import { MIGRATIONS_TABLE } from './migrate.ts';
import { copyJobs } from './queue-tables.ts';
import { quoteName } from './schema.ts';

const BATCH = { rows: 5_000, bytes: 16 * 2 ** 20 };

async function texts(db: ClientBase, text: string): Promise<string[]> {
  return (await db.query<[string]>({ text, rowMode: 'array' })).rows.map(([value]) => value);
}

/** A row travels as Postgres's own text for it, so no value is rounded or reinterpreted on the way. */
async function copyTable(from: ClientBase, to: ClientBase, table: string, target: string): Promise<number> {
  const [widest] = await texts(from, `select coalesce(max(octet_length(whole::text)), 1) from ${table} whole`);
  const size = Math.min(BATCH.rows, Math.ceil(BATCH.bytes / Number(widest)));
  await from.query(`declare copying no scroll cursor for select whole::text from ${table} whole`);
  let copied = 0;
  for (;;) {
    const batch = await texts(from, `fetch ${size} from copying`);
    if (batch.length === 0) break;
    await to.query(`insert into ${target} select * from unnest($1::text[]::${target}[])`, [batch]);
    copied += batch.length;
  }
  await from.query('close copying');
  return copied;
}

/** Tables refer to each other in circles, so no order of copying would satisfy their keys. Adding them back checks them. */
async function dropForeignKeys(db: ClientBase, tables: string[]): Promise<() => Promise<unknown>> {
  const { rows } = await db.query<{ drop: string; add: string }>(
    `select format('alter table %s drop constraint %I', conrelid::regclass, conname) as drop,
           format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as add
    from pg_constraint where contype = 'f' and conrelid = any($1::regclass[])`,
    [tables],
  );
  await db.query(rows.map(({ drop }) => drop).join(';'));
  return () => db.query(rows.map(({ add }) => add).join(';'));
}

/** Gives the target the partitions that the source has opened since its migrations. */
async function copyPartitions(from: ClientBase, to: ClientBase, schema: string): Promise<void> {
  const { rows } = await from.query<{ name: string; parent: string; bounds: string }>(
    `select oid::regclass::text as name, inhparent::regclass::text as parent, pg_get_expr(relpartbound, oid) as bounds
     from pg_class join pg_inherits on inhrelid = oid
     where relnamespace = 'public'::regnamespace and relkind = 'r' and relispartition`,
  );
  for (const { name, parent, bounds } of rows) {
    const tables = [parent, name].map((table) => `${quoteName(schema)}.${table}`);
    await to.query(`create table if not exists ${tables[1]} partition of ${tables[0]} ${bounds}`);
    await to.query('select copy_table_access($1, $2)', tables);
  }
}

async function copySequences(from: ClientBase, to: ClientBase, schema: string): Promise<void> {
  const { rows } = await from.query<{ name: string; value: string }>(
    `select quote_ident(sequencename) as name, last_value as value from pg_sequences
     where schemaname = 'public' and last_value is not null and sequencename not like '${MIGRATIONS_TABLE}%'`,
  );
  for (const { name, value } of rows) await to.query('select setval($1, $2)', [`${quoteName(schema)}.${name}`, value]);
}

/** Copies from `public` to `schema`. Call it with a transaction open on each side. Gives the number of rows. */
export async function copyDatabase(from: ClientBase, to: ClientBase, schema: string): Promise<number> {
  const tables = await texts(
    from,
    `select quote_ident(relname) from pg_class
     where relnamespace = 'public'::regnamespace and relkind in ('r', 'p') and not relispartition
       and relname not in ('${MIGRATIONS_TABLE}', 'worker')`,
  );
  const target = (table: string): string => `${quoteName(schema)}.${table}`;
  const restoreForeignKeys = await dropForeignKeys(to, tables.map(target));
  await copyPartitions(from, to, schema);
  let copied = 0;
  for (const table of tables) copied += await copyTable(from, to, table, target(table));
  await restoreForeignKeys();
  await copySequences(from, to, schema);
  await copyJobs(from, to);
  await to.query(`analyze ${tables.map(target).join(', ')}`);
  return copied;
}
