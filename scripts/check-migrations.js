// Fails when the migrations build other tables than prisma/schema.prisma (or the schema given) describes.
// Triggers, functions, checks, partitions and indexes on expressions, which Prisma cannot describe, are not compared.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';

const CATALOG = `
  SELECT concat(
    'column ', relname, '.', attname, ' ', format_type(atttypid, atttypmod),
    CASE WHEN attnotnull THEN ' NOT NULL' END, ' DEFAULT ' || pg_get_expr(adbin, adrelid)
  ) AS line
  FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
    AND NOT relispartition
  UNION ALL
  SELECT replace(pg_get_indexdef(indexrelid), ' ON ONLY ', ' ON ') FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
  WHERE relnamespace = 'public'::regnamespace AND indexprs IS NULL AND NOT relispartition
  UNION ALL
  SELECT concat('constraint ', conrelid::regclass, '.', conname, ' ', replace(pg_get_constraintdef(oid), ' DEFERRABLE INITIALLY DEFERRED', ''))
  FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype IN ('p', 'u', 'f') AND conparentid = 0
  UNION ALL
  SELECT concat('enum ', typname, ' ', array_agg(enumlabel ORDER BY enumsortorder))
  FROM pg_enum JOIN pg_type ON pg_type.oid = enumtypid WHERE typnamespace = 'public'::regnamespace GROUP BY typname
  ORDER BY 1`;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
// Optimising PGlite's WebAssembly would take longer than the whole check.
setFlagsFromString('--wasm-tiering-budget=2000000000');
const db = await PGlite.create();

async function catalogAfter(scripts) {
  await db.exec('BEGIN');
  for (const script of scripts) await db.exec(script);
  const { rows } = await db.query(CATALOG);
  await db.exec('ROLLBACK');
  return rows.map(({ line }) => line);
}

const folder = here('../prisma/migrations');
const files = readdirSync(folder)
  .sort()
  .map((name) => join(folder, name, 'migration.sql'))
  .filter(existsSync);
const migrated = await catalogAfter(files.map((file) => readFileSync(file, 'utf8')));
const schemaSql = execFileSync(process.execPath, [here('migration-sql.js'), ...process.argv.slice(2)]).toString();
const described = await catalogAfter([schemaSql]);
await db.close();

const differences = [
  ...described.filter((line) => !migrated.includes(line)).map((line) => `only in the schema:     ${line}`),
  ...migrated.filter((line) => !described.includes(line)).map((line) => `only in the migrations: ${line}`),
];
if (differences.length > 0) {
  console.error(differences.join('\n'));
  console.error('\nAdd a migration that closes the gap. `node scripts/migration-sql.js` prints the schema as SQL.');
  process.exit(1);
}
console.log(`The migrations match the schema in all ${described.length} columns, indexes, constraints and enums.`);
