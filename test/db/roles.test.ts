import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { packagePath } from '../../src/base/package.ts';
import { createDatabase } from '../../src/db/client.ts';
import { MIGRATIONS_TABLE, migrationFiles, tableNames } from '../../src/db/migrate.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { jobType } from '../../src/jobs/queue.ts';
import { moveToServer } from '../../src/server/move.ts';
import { createEmbeddedDatabase, createServerDatabase } from '../support/database.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';

const { DATABASE_URL } = process.env;
const log = createLogger('silent');

async function run(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** A role whose name needs quoting. Make roles before databases, so that they are dropped after them. */
async function createRole() {
  const name = `Eval-${randomUUID().slice(0, 8)}`;
  await run(DATABASE_URL, `CREATE ROLE "${name}" LOGIN PASSWORD 'secret'`);
  onTestFinished(() => run(DATABASE_URL, `DROP ROLE "${name}"`));
  return name;
}

/** An empty database, and a role that has no privilege in it. */
async function setUp() {
  const name = await createRole();
  const created = await createServerDatabase(DATABASE_URL);
  onTestFinished(created.drop);
  const as = (username) => ({
    ...created,
    databaseUrl: Object.assign(new URL(created.databaseUrl), { username, password: 'secret' }).href,
  });
  const role = `"${name}"`;
  const admin = (text) => run(created.databaseUrl, text);
  const mayCreate = `GRANT CREATE ON DATABASE ${new URL(created.databaseUrl).pathname.slice(1)} TO ${role}`;
  return { name, role, as, admin, mayCreate, database: as(name), asAdmin: created };
}

/** Writes with plain SQL, reads with Prisma and queues a job. Gives the schema. */
async function use(database) {
  const { pool, schema, close } = await openPostgres({ ...database, log });
  try {
    const db = createDatabase(pool, schema);
    const id = randomUUID();
    await db.$executeRaw`insert into worker (id, abilities, seen_at) values (${id}, '{}', now())`;
    expect(await db.worker.count({ where: { id } })).toBe(1);
    await jobType('chore').enqueue(db, [{ payload: 1 }]);
    return schema;
  } finally {
    await close();
  }
}

/** As release 0.1.0 did: its history in `public`, and its tables and rows wherever the search path put them. */
const FIRST_RELEASE = `
  CREATE TABLE public.${MIGRATIONS_TABLE} (id serial PRIMARY KEY, name varchar(255) NOT NULL, run_on timestamp NOT NULL);
  ${readFileSync(migrationFiles()[0], 'utf8')};
  ${readFileSync(packagePath('test/releases/0.1.0/rows.sql'), 'utf8')}`;

const SCHEMAS = `SELECT DISTINCT schemaname FROM pg_tables WHERE tablename IN ('${tableNames().join("', '")}')`;

describe.runIf(DATABASE_URL)('schemas', () => {
  test('a role with a schema of its own takes a moved database there, and scores in it', async () => {
    const { name, role, admin, mayCreate, database } = await setUp();
    await admin(`CREATE SCHEMA AUTHORIZATION ${role}; ${mayCreate}`);
    const embedded = await createEmbeddedDatabase();
    onTestFinished(embedded.drop);
    await use(embedded);
    await moveToServer(embedded.dataDir, database.databaseUrl, log);
    const server = await startTestServer({ database, threads: 1 });
    onTestFinished(server.close);

    const experiment = await (await (await Project.create(server.api)).yesNo(4)).run(1);

    expect(await server.api.node(experiment, 'runs { summary { mean } }')).toEqual({
      runs: [{ summary: { mean: 0.75 } }],
    });
    expect(await admin(SCHEMAS)).toEqual([{ schemaname: name }]);
    expect(await admin("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
  });

  test("tables that 0.1.0 left in the role's schema are used there, with their rows, by any role", async () => {
    const { name, role, admin, mayCreate, database, asAdmin } = await setUp();
    await admin(`CREATE SCHEMA AUTHORIZATION ${role}; ${mayCreate}; GRANT ALL ON SCHEMA public TO ${role}`);
    await run(database.databaseUrl, FIRST_RELEASE);
    const outputs = `SELECT experiment_id, output::text FROM ${role}.output ORDER BY 1, 2`;
    const before = await admin(outputs);

    expect([await use(database), await use(asAdmin)]).toEqual([name, name]);

    expect(before).not.toEqual([]);
    expect(await admin(outputs)).toEqual(before);
    expect(await admin(SCHEMAS)).toEqual([{ schemaname: name }]);
    expect(await admin(`SELECT FROM public.${MIGRATIONS_TABLE}`)).toHaveLength(migrationFiles().length);
  });

  test("tables that 0.1.0 put in public stay there when the role's schema appears, whatever it holds", async () => {
    const { role, admin, mayCreate, database } = await setUp();
    await admin(`${mayCreate}; GRANT ALL ON SCHEMA public TO ${role}`);
    await run(database.databaseUrl, FIRST_RELEASE);
    await admin(`CREATE SCHEMA AUTHORIZATION ${role}`);

    expect(await use(database)).toBe('public');
    expect(await admin(SCHEMAS)).toEqual([{ schemaname: 'public' }]);

    // A transaction pooler would pass a changed path to other clients.
    const { pool, close } = await openPostgres({ ...database, log });
    expect((await pool.query('SHOW search_path').finally(close)).rows).toEqual([{ search_path: '"$user", public' }]);

    await run(database.databaseUrl, 'CREATE TABLE worker (unrelated int)');
    expect(await use(database)).toBe('public');
  });
});

describe.runIf(DATABASE_URL)('a missing privilege comes with the statements that cure it', () => {
  /** Runs what the refusal says to run, and gives it. */
  async function obey(database, admin) {
    const { message } = await use(database).catch((error) => error);
    expect(message).toMatch(/^The role "Eval-\w+" may not .*; as an administrator, run: .*;$/);
    const statements = message.split('run: ')[1];
    await admin(statements);
    return statements;
  }

  test('to connect, and to create the tables', async () => {
    const { role, admin, database } = await setUp();
    const name = `"${new URL(database.databaseUrl).pathname.slice(1)}"`;
    await admin(`REVOKE CONNECT ON DATABASE ${name} FROM PUBLIC`);

    expect(await obey(database, admin)).toBe(`GRANT CONNECT ON DATABASE ${name} TO ${role};`);
    expect(await obey(database, admin)).toBe(
      `GRANT CREATE ON DATABASE ${name} TO ${role}; GRANT USAGE, CREATE ON SCHEMA "public" TO ${role};`,
    );
    expect(await use(database)).toBe('public');
  });

  test('to have the schema that the search path names', async () => {
    const { role, admin, mayCreate, database } = await setUp();
    await admin(`${mayCreate}; ALTER ROLE ${role} SET search_path = evals`);

    expect(await obey(database, admin)).toBe(`CREATE SCHEMA "evals" AUTHORIZATION ${role};`);
    expect(await use(database)).toBe('evals');
  });

  test("to use another role's tables", async () => {
    const other = await createRole();
    const { name, role, as, admin, mayCreate, database } = await setUp();
    await admin(`CREATE SCHEMA AUTHORIZATION ${role}; ${mayCreate}`);
    await use(database);

    expect(await obey(as(other), admin)).toBe(`GRANT ${role} TO "${other}";`);
    expect(await use(as(other))).toBe(name);
  });

  test("to use a superuser's tables, without becoming one", async () => {
    const { admin, database, asAdmin } = await setUp();
    await use(asAdmin);

    expect(await obey(database, admin)).toContain('GRANT ALL ON ALL TABLES IN SCHEMA "public", graphile_worker');
    expect(await use(database)).toBe('public');

    await admin(`DELETE FROM ${MIGRATIONS_TABLE}`);
    await expect(use(database)).rejects.toThrow(/may not upgrade .* start Evalgraph once as that owner/);
  });
});
