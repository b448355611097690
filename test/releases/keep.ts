// Run by scripts/keep-release.js, and not by `npm test`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema } from 'graphql';
import { expect, onTestFinished, test } from 'vitest';
import { parseGlobalID } from '../../src/base/global-id.ts';
import { packagePath, packageVersion } from '../../src/base/package.ts';
import { createDatabase } from '../../src/db/client.ts';
import { rollUp } from '../../src/features/analytics/rollups/jobs.ts';
import { checkMonitor } from '../../src/features/monitors/check.ts';
import { beat } from '../../src/jobs/heartbeat.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { oneOfEach } from '../support/one-of-each.ts';
import { Visitor } from '../support/people.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { logRecord, newTraceId, send, sendLogs, span, traceOf } from '../support/traces.ts';
import { dumpRows, withPool } from './dump.ts';
import { migrationHashes } from './migrations.ts';
import { readAll } from './read-all.ts';

const KEY = 'the-operators-key';
const PATIENCE = { timeout: 60_000 };
const JUDGED = `
  import { z } from 'evalgraph/plugin';
  export default { kind: 'judged', version: '1', description: 'Asks a judge.', uses: ['judge'],
    evaluate: ({ output }, { judge }) => judge({ instructions: 'Grade.', data: { output }, schema: z.object({ score: z.number() }) }) };`;

/** The rows that are no object with an id, and values that are easy to lose. */
async function fillTheRest(project) {
  const { api, id: projectId, slug } = project;
  const file = new File([Uint8Array.of(0, 39, 92, 255)], 'scan.png', { type: 'image/png' });
  const { referenceString } = await api.mutate('uploadMedia', { projectId, file }, '{ referenceString }');
  const input = { question: 'Où est l\'"été" \\ 夏?', scan: referenceString };
  const dataset = await project.dataset([
    { key: 'a', input, expectedOutput: 'yes', tags: ['x,y'], metadata: { none: null } },
    { key: 'b', input: 'Why?', expectedOutput: 'no' },
  ]);
  const experimentId = await project.experiment(dataset, [
    { itemKey: 'a', output: 'yes', latencyMs: 0.1 },
    { itemKey: 'b', error: 'Timed out.' },
  ]);
  const evaluators = [await project.evaluator('judged', 'judged'), await project.evaluator('f1', 'macro_f1')];
  await project.score(experimentId, evaluators);
  const stopEarly = { policy: 'exact: {min: 1}', seed: 1 };
  const watched = await project.experiment(dataset, [{ itemKey: 'a', output: 'no' }]);
  const exact = [{ name: 'exact', kind: 'exact_match' }];
  await project.finish(
    (await api.mutate('scoreExperiment', { experimentId: watched, evaluators: exact, stopEarly })).id,
  );
  await expect
    .poll(() => api.node(watched, 'earlyStop { status }'), PATIENCE)
    .not.toEqual({ earlyStop: { status: 'WATCHING' } });
  // Judging live traffic charges the day's spend account.
  const set = await api.mutate('createMetricsSet', { projectId, name: 'live', entries: [{ kind: 'judged' }] });
  const live = await api.mutate('submitLiveInteraction', {
    projectId,
    metricsSetId: set.id,
    question: 'Open?',
    answer: 'No.',
  });
  await expect.poll(() => api.node(live.id, 'judgeStatus'), PATIENCE).toEqual({ judgeStatus: 'SCORED' });
  await api.mutate('logExperimentMetrics', { experimentId, metrics: [{ name: 'loss', value: 0.25 }] });
  await project.upsert(dataset, [{ key: 'b', input: 'Why not?', expectedOutput: 'no' }]);

  await api.mutate('setLiveRule', { projectId, name: 'sessions', subject: 'SESSION', quietSeconds: 604_800 });
  const turn = newTraceId();
  await send(project, span(turn, 1, 0, { 'session.id': 'chat' }));
  await expect.poll(() => traceOf(project, turn, 'sessionDueAt'), PATIENCE).not.toEqual({ sessionDueAt: null });

  const old = newTraceId();
  await send(project, span(old, 1, 0, {}, { name: 'rolled up', at: -3_600_000 }));
  await api.mutate('recordScores', { projectId, scores: [{ traceId: old, name: 'helpful', value: true }] });

  const early = logRecord(newTraceId(), 1, 'gen_ai.user.message', { content: 'Is my span here yet?' });
  expect(await sendLogs({ api, slug }, early)).toEqual({});

  const langfuse = async (path, body) => {
    const headers = { authorization: `Basic ${btoa(`${slug}:${KEY}`)}`, 'content-type': 'application/json' };
    const reply = await fetch(`${api.url}/api/public${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
    expect(reply.status, await reply.clone().text()).toBe(200);
    return reply.json();
  };
  const { name: datasetName } = await api.node(dataset, 'name');
  const item = await langfuse('/dataset-items', { datasetName, input: 'How?' });
  await langfuse('/dataset-run-items', { runName: 'from-langfuse', datasetItemId: item.id, traceId: newTraceId() });
}

async function addPeople({ api, id: projectId }) {
  const [email, password] = ['reviewer-a@example.com', 'the password of a test'];
  await api.mutate('createUser', { email, password }, '{ email }');
  await api.mutate('setMember', { projectId, email, role: 'REVIEWER' }, '{ role }');
  await api.mutate('createInvitation', { projectId, email: 'reviewer-b@example.com', role: 'VIEWER' }, '{ path }');
  await api.mutate('createPasswordReset', { email }, '{ path }');
  expect((await new Visitor(api.url).post('sign-in', { email, password })).status).toBe(200);
}

async function fill(database) {
  const model = await startModel(() => ({ score: 0.5 }));
  const folder = folderWith({
    'plugins/judged.js': JUDGED,
    'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}", rate_limit: { rpm: 6000 } }]
judge: { provider: lab, model: judge-1 }
webhooks: { allowed_hosts: ["${new URL(model.url).host}"] }
plugins: [plugins]`,
  });
  const server = await startTestServer({ database, apiKey: KEY, configFile: join(folder, 'evalgraph.yaml') });
  try {
    const project = await Project.create(server.api);
    const ids = await oneOfEach(project, model.url);
    await fillTheRest(project);
    await addPeople(project);
    // Work that is left over would be taken up by whoever opens the dump.
    const eventually = (id, field) => expect.poll(async () => (await server.api.node(id, field))[field], PATIENCE);
    await server.api.act('testMonitor', ids.Monitor);
    const calls = () => server.api.node(ids.Monitor, 'events { nodes { status } }');
    await expect.poll(calls, PATIENCE).toEqual({ events: { nodes: [{ status: 'DELIVERED' }] } });
    await server.db.$transaction((tx) => checkMonitor(tx, Number(parseGlobalID(ids.Monitor).id)));
    await eventually(ids.RemoteTrigger, 'status').toBe('DELIVERED');
    await eventually(ids.LiveInteraction, 'judgeStatus').not.toMatch(/PENDING|RUNNING/);
    await expect
      .poll(() => server.api.node(project.id, 'searchIndex { pendingTraces }'), PATIENCE)
      .toEqual({ searchIndex: { pendingTraces: 0 } });
    return Object.values(ids);
  } finally {
    await server.close();
    model.close();
  }
}

test(`keeps release ${packageVersion}`, async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const ids = await fill(database);
  const rows = await withPool(database, async (pool) => {
    // The dump has no jobs, so none may change the rows between dumping and reading them.
    await pool.query('DROP SCHEMA graphile_worker CASCADE');
    const db = createDatabase(pool);
    await beat(db, 'a-killed-worker', []);
    const { projectId } = await db.trace.findFirstOrThrow({ where: { name: 'rolled up' } });
    await pool.query(
      'insert into stale_mark (project_id, start_time) select project_id, quarter_hour_of(start_time) from trace',
    );
    await rollUp(db, projectId, { minTraces: 1, maxNames: 10 });
    // Nothing may fall due before the dump is opened, however much later that is.
    for (const table of ['waiting_session', 'monitor']) await pool.query(`update ${table} set due_at = '2999-01-01'`);
    await pool.query(`insert into provider_call (provider, expires_at) values ('lab', now())`);
    await pool.query(
      'insert into prompt_run (experiment_id, scoring_id, concurrency) select experiment_id, id, 8 from scoring order by id limit 1',
    );
    await pool.query(`insert into pending_try (id, request) values ('abandoned', '{}')`);
    await pool.query(
      `insert into review_lease (project_id, subject, holder, expires_at) select min(id), 'score:1', 'gone', now() from project`,
    );
    // Reading the rows may index this entry, which changes nothing, since it names no trace.
    await pool.query(`insert into search_backlog (project_id, trace_row_ids) select min(id), '{}' from project`);
    return dumpRows(pool);
  });
  const schema = readFileSync(packagePath('schema.graphql'), 'utf8');
  const nodes = await readAll(database, buildSchema(schema), ids);

  const files = {
    'schema.graphql': schema,
    'migrations.json': `${JSON.stringify(migrationHashes, null, 2)}\n`,
    'rows.sql': rows,
    'nodes.jsonl': Object.entries(nodes)
      .map((entry) => `${JSON.stringify(entry)}\n`)
      .join(''),
  };
  const folder = packagePath(`test/releases/${packageVersion}`);
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
});
