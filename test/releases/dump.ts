// Not pg_dump, which an embedded install lacks, and whose output only psql reads.
import { createLogger } from '../../src/base/log.ts';
import { MIGRATIONS_TABLE } from '../../src/db/migrate.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { migrations } from './migrations.ts';

const COLUMNS = `
  SELECT table_name AS name, array_agg(quote_ident(column_name) ORDER BY ordinal_position) AS columns
  FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
  WHERE table_schema = 'public' AND table_type = 'BASE TABLE' AND is_generated = 'NEVER'
    AND table_name NOT IN (SELECT relname FROM pg_class WHERE relispartition)
  GROUP BY 1 ORDER BY 1`;
const SEQUENCES = `
  SELECT format('SELECT setval(%L, %s);', sequencename, last_value) AS statement
  FROM pg_sequences WHERE schemaname = 'public' AND last_value IS NOT NULL ORDER BY 1`;

export async function withPool({ databaseUrl, dataDir }, work) {
  const { pool, close } = await openPostgres({ databaseUrl, dataDir, log: createLogger('silent') });
  return work(pool).finally(close);
}

/** SQL that fills every table and sets every sequence. */
export async function dumpRows(pool) {
  const inserts = [];
  for (const { name, columns } of (await pool.query(COLUMNS)).rows) {
    const literals = columns.map((column) => `quote_nullable(${column})`);
    const { rows } = await pool.query(`SELECT concat_ws(', ', ${literals}) AS line FROM "${name}" ORDER BY 1`);
    if (rows.length === 0) throw new Error(`The table ${name} is empty. Give it a row in test/releases/keep.ts.`);
    const values = rows.map(({ line }) => `  (${line})`).join(',\n');
    inserts.push(`"${name}_rows" AS (INSERT INTO "${name}" (${columns.join(', ')}) VALUES\n${values})`);
  }
  const sequences = (await pool.query(SEQUENCES)).rows.map(({ statement }) => statement);
  // Foreign keys are checked at the end of a statement, so within one the tables can come in any order.
  return `WITH\n${inserts.join(',\n')}\nSELECT;\n${sequences.join('\n')}\n`;
}

/** Leaves the database as the release with these migrations left it. */
export async function restore(pool, released, rows) {
  await pool.query('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
  await pool.query(
    `CREATE TABLE ${MIGRATIONS_TABLE} (id serial PRIMARY KEY, name varchar(255) NOT NULL, run_on timestamp NOT NULL)`,
  );
  for (const { sql } of migrations.slice(0, released.length)) await pool.query(sql);
  await pool.query(rows);
}
