import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../../src/db/client.ts';
import { Models } from '../../src/models/models.ts';
import { SharedLimits } from '../../src/models/shared-limits.ts';
import { withPool } from '../releases/dump.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { completion, startModel } from '../support/model.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';

const range = (length) => Array.from({ length }, (_, at) => at);
const JUDGED = `
  import { z } from 'evalgraph/plugin';
  export default { kind: 'judged', version: '1', description: 'Asks a judge.', uses: ['judge'],
    evaluate: ({ output }, { judge }) => judge({ instructions: 'Grade.', data: { output }, schema: z.object({ score: z.number() }) }) };`;

/** Gives `work` a provider, and a way to call it as each of two processes on one database would. */
async function withTwoCallers(rate_limit, reply, work) {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const model = await startModel(reply);
  onTestFinished(model.close);
  const providers = [{ id: 'lab', kind: 'openai_compatible', base_url: model.url, rate_limit }];
  await withPool(database, (pool) => {
    const callers = range(2).map(() => {
      const models = new Models({ providers }, undefined, new SharedLimits(createDatabase(pool)));
      const route = models.route({ provider: 'lab', model: 'm' });
      return (content = 'Hi', signal?) => models.chat(route, { messages: [{ role: 'user', content }] }, { signal });
    });
    return work({ model, callers, pool });
  });
}

test.runIf(process.env.DATABASE_URL)('two servers on one database keep to one concurrency', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const model = await startModel(() => ({ body: completion('{"score": 1}'), delayMs: 100 }));
  onTestFinished(model.close);
  const servers = [];
  for (const name of ['first', 'second']) {
    const folder = folderWith({
      'plugins/judged.js': JUDGED,
      'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}", headers: { x-server: ${name} }, rate_limit: { concurrency: 2, rpm: 6000, tpm: 10000000 } }]
judge: { provider: lab, model: judge-1 }
plugins: [plugins]`,
    });
    const server = await startTestServer({ database, configFile: join(folder, 'evalgraph.yaml') });
    onTestFinished(server.close);
    servers.push(server);
  }
  const project = await Project.create(servers[0].api);
  const keys = range(80).map(String);
  const dataset = await project.dataset(keys.map((key) => ({ key, input: key })));
  const experiment = await project.experiment(
    dataset,
    keys.map((key) => ({ itemKey: key, output: key })),
  );
  await project.score(experiment, [await project.evaluator('judged', 'judged')]);

  expect(model.requests).toHaveLength(80);
  expect(new Set(model.requests.map(({ headers }) => headers['x-server']))).toEqual(new Set(['first', 'second']));
  expect(model.mostInFlight).toBe(2);
});

test('two callers share the requests of a minute', () =>
  withTwoCallers(
    { rpm: 300 },
    () => 'Hi',
    async ({ callers }) => {
      await callers[0]();
      const started = performance.now();
      await Promise.all(callers.flatMap((ask) => range(4).map(() => ask())));
      expect(performance.now() - started).toBeGreaterThan(7 * 200 - 10);
    },
  ));

test("the tokens of one caller's reply hold back the other's request", () =>
  // The reply's 1,100 tokens take 11 s to come back, which is 1 s more than may be owed.
  withTwoCallers(
    { tpm: 6000 },
    () => 'Hi',
    async ({ callers: [first, second], model }) => {
      await first();
      await second();
      expect(model.requests[1].at - model.requests[0].at).toBeGreaterThan(950);
    },
  ));

test("a killed process's slot is free once its lease ends, and a call that stops waiting leaves the queue", () =>
  withTwoCallers(
    { concurrency: 1 },
    () => 'Hi',
    async ({ callers: [first, second], model, pool }) => {
      const queued = async () => (await pool.query('select from provider_call')).rowCount;
      await pool.query(`insert into provider_call (provider, expires_at) values ($1, now() + interval '1 hour')`, [
        JSON.stringify(['lab', model.url]),
      ]);
      const stop = new AbortController();
      const stopped = first('Stopped', stop.signal);
      const patient = second('Patient');
      await expect.poll(queued, { timeout: 20_000 }).toBe(3);
      stop.abort(new Error('No longer wanted.'));
      await expect(stopped).rejects.toThrow('No longer wanted.');
      expect(await queued()).toBe(2);
      expect(model.requests).toEqual([]);

      await pool.query('update provider_call set expires_at = now() where id = 1');
      await patient;
      await first();
      expect(await queued()).toBe(0);
    },
  ));

test('calls that come and go together share their statements, and keep to the concurrency', () =>
  withTwoCallers(
    { concurrency: 20 },
    () => ({ body: completion('Hi'), delayMs: 300 }),
    async ({ callers, model, pool }) => {
      await pool.query(`create table joined as select txid_current() as statement limit 0;
        create function note() returns trigger language plpgsql as 'begin insert into joined select txid_current(); return null; end';
        create trigger note after insert on provider_call for each row execute function note()`);

      await Promise.all(callers.flatMap((ask) => range(20).map(() => ask())));

      const { rows } = await pool.query('select count(*)::int as calls from joined group by statement');
      expect(rows).toEqual([{ calls: 20 }, { calls: 20 }]);
      expect(model.mostInFlight).toBeLessThanOrEqual(20);
      expect((await pool.query('select from provider_call')).rowCount).toBe(0);
    },
  ));

test('a provider without limits sends no query', () =>
  withTwoCallers(
    undefined,
    () => 'Hi',
    async ({ callers: [ask], pool }) => {
      await pool.query('drop table provider_call, rate_allowance');
      expect(await ask()).toMatchObject({ text: 'Hi' });
    },
  ));
