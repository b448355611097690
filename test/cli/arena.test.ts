import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished } from 'vitest';
import { runCommand } from '../../src/cli/arena/command.ts';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';

const model = await startModel();
const providers = [{ id: 'lab', kind: 'openai_compatible', base_url: model.url, retry: { attempts: 1 } }];
/** Each call costs a cent. */
const card = { input: 10, output: 0 };
const test = testWith({
  configFile: join(
    folderWith({ 'c.yaml': JSON.stringify({ providers, pricing: { models: { a: card, b: card } } }) }),
    'c.yaml',
  ),
});
const cases = (count) => range(count).map((at) => ({ id: `t${at}`, input: `CASE-t${at}`, reference: 'yes' }));
const lab = (name) => ({ model: name, provider: 'lab', card });

function arena(project, config, tests = cases(10), files = {}) {
  const folder = folderWith({
    'config.yaml': JSON.stringify({ project: 'trial', providers, ...config }, null, 1),
    'tests.yaml': JSON.stringify({ tests }, null, 1),
    ...files,
  });
  const evalgraph = commandFor(project, folder);
  async function run(flags = '') {
    const done = await evalgraph(`arena run --json ${flags}`.trim());
    return {
      ...done,
      ...done.json(),
      of: Object.fromEntries(done.json().rankings?.map((one) => [one.key, one]) ?? []),
    };
  }
  return { folder, evalgraph, run };
}

test('a new project runs offline, and can be re-ranked, compared and looked back on', async ({ project }) => {
  const folder = folderWith();
  const evalgraph = commandFor(project, folder);
  await evalgraph('arena init routing');
  // Four at a time, the simulated calls would sleep for twenty seconds.
  const config = join(folder, 'routing/config.yaml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('\nrun:\n', '\nrun:\n  concurrency: 100\n'));
  expect((await evalgraph('arena validate routing')).stdout).toMatch(
    /18 cases and 3 trials.*simulated-large +54 +about \$/s,
  );
  const run = await evalgraph('arena run routing --fail-under 0.99');
  expect(run).toMatchObject({ code: 1, stdout: expect.stringMatching(/disqualified +simulated-tiny/) });
  const results = join(folder, 'routing/results');
  expect(readdirSync(join(results, readdirSync(results)[0]))).toEqual(['report.json', 'report.md']);

  expect((await evalgraph('arena report --weight accuracy=1 --csv all.csv --json')).json()).toMatchObject({
    hypothetical: true,
    rankings: { 0: { key: 'simulated-large' } },
  });
  expect(readFileSync(join(folder, 'all.csv'), 'utf8').trim().split('\n')).toHaveLength(1 + 4 * 54);
  expect((await evalgraph('check routing/simulated-tiny --baseline routing/simulated-large')).code).toBe(1);
  const counts = await Promise.all(
    ['', ' --model simulated-small', ' --case abroad', ' --flaky'].map(
      async (flags) => (await evalgraph(`arena history --json${flags}`)).json().length,
    ),
  );
  expect(counts).toEqual([1, 1, 12, expect.toSatisfy((count) => count > 10)]);
});

test('functions, commands and endpoints compete, with hooks and a scorer for each case', async ({ project }) => {
  model.reply = () => ({ body: { output: '<<41>>', cost_usd: 0.002, metrics: { hops: 3 } } });
  const tests = [
    { prompt: 'a; rm -rf "$HOME"', expected: 42, scorer: 'numeric', weight: 3 },
    { question: 'b', gold: '42!' },
    { input: 'c', type: 'even' },
    { input: 'skipped', skip: true },
  ];
  const targets = [
    { key: 'function', run: 'code.ts:answer' },
    { key: 'command', command: [process.execPath, 'echo.cjs'] },
    { key: 'endpoint', url: model.url },
  ];
  const { run } = arena(
    project,
    {
      targets,
      hooks: { pre_request: 'code.ts:before', post_process: 'code.ts:after' },
      scorers: { paths: ['even.js'] },
      output: { db: 'x.sqlite' },
    },
    tests,
    {
      'code.ts': `export const answer = (prompt: string, { test_id }) => (prompt.endsWith('?') && test_id.startsWith('tests-00') ? '<<42>>' : 'no');
      export const before = (request) => ({ messages: [{ role: 'user', content: request.messages[0].content + '?' }] });
      export const after = (output, { input }) => (output === 'b?' ? { passed: true } : output.replace(/[<>]/g, ''));`,
      'echo.cjs': "console.log(JSON.parse(require('fs').readFileSync(0)).prompt)",
      'even.js':
        "export default { kind: 'even', version: '1', description: 'Even.', evaluate: ({ output }) => output % 2 === 0 };",
    },
  );
  const { of, stderr } = await run();
  expect(of).toMatchObject({
    function: { accuracy: 1, costPer1kCallsUsd: null },
    command: { accuracy: 0.2 },
    endpoint: { accuracy: 0, costPer1kCallsUsd: 2 },
  });
  expect([of.endpoint.metrics, stderr]).toEqual([
    expect.arrayContaining([{ name: 'hops', value: 3 }]),
    expect.stringContaining('output.db is not used'),
  ]);
});

test.for([
  [{ run: { trails: 2 } }, undefined, /config.yaml, line \d+: run.trails is not a known key. Did you mean "trials"/],
  [{ metrics: { weigths: {} } }, undefined, /Did you mean "weights"/],
  [{ targets: [{ run: 'bot.py:answer' }] }, undefined, /there is no file bot.py/],
  [{}, [...cases(2), { id: 't0', input: 'x' }], /tests.yaml, line \d+: the id "t0" is already used/],
  [{}, [...cases(2), { input: 'x' }], /line \d+: it has no reference/],
  [{}, [...cases(2), { input: 'x', reference: 'y', eval_type: 'code_exec' }], /--allow-exec/],
  [{ budgets: { confirm_above_usd: 0 } }, undefined, /Add --yes/],
])('%j is refused before any call', async ([config, tests, message], { project }) => {
  model.requests = [];
  expect([await arena(project, { models: [lab('a')], ...config }, tests).run(), model.requests]).toMatchObject([
    { code: 2, stderr: expect.stringMatching(message) },
    [],
  ]);
});

test("Agent Arena's scorers need Python only if a case uses one", async ({ project }) => {
  const files = { 'scorers/tone.py': 'class Tone(Scorer):\n    name = "tone"' };
  const validate = (tests) => {
    const { folder } = arena(project, { models: ['mock:oracle'] }, tests, files);
    return commandFor(project, folder, { EVALGRAPH_PYTHON: '/no/such/python' })('arena validate');
  };
  const stderr = expect.stringMatching(/tone.py did not load: .*set EVALGRAPH_PYTHON/s);
  expect(await Promise.all([cases(2), [{ input: 'a', eval_type: 'tone' }]].map(validate))).toMatchObject([
    { code: 0, stderr },
    { code: 2, stderr },
  ]);
});

test("one model's outage, missing key or cap marks that model and spares the others", async ({ project }) => {
  Object.assign(model, {
    requests: [],
    reply: ({ body, name }) => (body.model === 'down' ? { status: 503 } : name === 't3' ? { status: 400 } : 'Yes.'),
  });
  const models = [
    lab('down'),
    { ...lab('keyless'), api_key_env: 'NOT_SET' },
    { ...lab('dear'), card: { input: 100, output: 0 } },
    lab('fine'),
  ];
  const { of, status, notes } = await arena(
    project,
    { models, budgets: { max_model_usd: 0.25 }, run: { concurrency: 1 } },
    cases(20),
  ).run();
  expect({ status, ...of }).toMatchObject({
    status: 'COMPLETED',
    fine: { rank: 1, accuracy: 1, reliability: 0.95 },
    dear: { status: 'DISQUALIFIED', attempted: 3, violations: [expect.stringContaining('over its budget')] },
    down: { status: 'NO_DATA', attempted: 5 },
    keyless: { status: 'NO_DATA', warnings: [expect.stringContaining('NOT_SET')] },
  });
  expect(notes).toContainEqual(expect.stringContaining('Accuracy is over the completed calls'));
});

test('a stopped arena is ranked on the cases that all finished, and resumes without paying twice', async ({
  project,
}) => {
  Object.assign(model, { requests: [], reply: () => 'yes' });
  const config = { models: [lab('a'), lab('b')], run: { concurrency: 1 } };
  const stopped = await arena(project, { ...config, budgets: { max_run_usd: 0.065 } }).run();
  expect([stopped.status, stopped.rankedCases, stopped.usage.calls, stopped.of.a.attempted]).toEqual([
    'STOPPED',
    3,
    7,
    3,
  ]);
  const resumed = await arena(project, config).run('--resume');
  expect([resumed.id, resumed.status, resumed.rankedCases, model.requests.length]).toEqual([
    stopped.id,
    'COMPLETED',
    10,
    20,
  ]);
});

test("a judge's failure is counted and named, and resuming scores only that again", async ({ project }) => {
  Object.assign(model, {
    requests: [],
    reply: ({ name }, nth) =>
      name === 't1' && nth === 1 ? { status: 400 } : { reason: 'Fine.', passed: true, score: 1 },
  });
  const { run } = arena(
    project,
    {
      models: ['mock:echo'],
      judge: { provider: 'lab', model: 'a' },
      pricing: { models: { a: card } },
      scorers: { default: 'llm_judge' },
    },
    cases(3),
  );
  expect(await run('--fail-under 0.5')).toMatchObject({
    code: 1,
    rankings: [{ accuracy: 1, unscored: 1 }],
    usage: { judgeCostUsd: expect.closeTo(0.02) },
  });
  expect([await run('--resume --fail-under 0.5'), model.requests.length]).toMatchObject([
    { code: 0, rankings: [{ unscored: 0 }] },
    4,
  ]);
});

test.for([
  ['a prompt', { defaults: { system: 'Be brief.' } }, cases(2)],
  ['the trials', { run: { trials: 2 } }, cases(2)],
  ['a case', {}, cases(2).map((one) => ({ ...one, reference: 'no' }))],
])('an arena is not resumed once %s has changed', async ([, change, tests], { project }) => {
  await arena(project, { models: ['mock:echo'] }, cases(2)).run();
  const { error } = await arena(project, { models: ['mock:echo'], ...change }, tests).run('--resume');
  expect(error.message).toMatch(/has changed since the arena began/);
});

test('a judge spends from the budget even when its verdicts cannot be read, and needs a price', async ({ project }) => {
  Object.assign(model, { requests: [], reply: () => 'No verdict.' });
  const config = {
    models: ['mock:echo'],
    judge: { provider: 'lab', model: 'a' },
    scorers: { default: 'llm_judge' },
    budgets: { max_run_usd: 0.025 },
    run: { concurrency: 1 },
  };
  expect((await arena(project, config).run()).error.message).toMatch(/has no known price/);
  const { stopReason } = await arena(project, { ...config, pricing: { models: { a: card } } }).run();
  expect([stopReason, model.requests.length]).toEqual([expect.stringMatching(/over its budget/), 3]);
});

test("a target's token is not stored", async ({ api, project }) => {
  const targets = [{ url: `${model.url}/ask?token=hush` }, { command: ['node', '--version', '--', 'hush'] }];
  const { id } = await arena(project, { targets }, cases(1)).run();
  const stored = await api.node(id, 'config entries { key model experiment { name modelConfig } }');
  expect([stored.entries.length, JSON.stringify(stored)]).toEqual([2, expect.not.stringContaining('hush')]);
});

test('a command that is given up on ends with the programs that it started', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const folder = folderWith({
    'stuck.cjs': `require('node:net').connect(${server.address().port}, '127.0.0.1')`,
    'starts.cjs': "require('node:child_process').fork('stuck.cjs')",
  });
  const deadline = new AbortController();
  const answer = runCommand([process.execPath, 'starts.cjs'], folder, '', deadline.signal);
  const [socket] = await once(server, 'connection');

  deadline.abort(new Error('Too slow.'));

  await expect(answer).rejects.toThrow('Too slow.');
  await expect.poll(() => socket.on('error', () => {}).resume().closed).toBe(true);
});

describe('on the server', () => {
  async function ended(api, id) {
    let last;
    for await (last of api.subscribe(
      `subscription { arenaProgress(id: "${id}") { status stopReason usage { calls costUsd } ranking { standings { key accuracy } } } }`,
    ));
    return last;
  }
  const items = range(10).map((at) => ({ key: `t${at}`, input: `CASE-t${at}`, expectedOutput: 'yes' }));

  test('jobs run it within its budget, and it can be resumed', async ({ api, project }) => {
    Object.assign(model, { requests: [], reply: ({ body }) => (body.model === 'a' ? 'no' : 'yes') });
    const input = {
      datasetId: await project.dataset(items),
      name: 'jobs',
      models: ['a', 'b'].map((name) => ({ model: name, provider: 'lab' })),
      concurrency: 1,
      budgets: { maxRunUsd: 0.045 },
    };
    expect(
      await api.request('mutation ($input: StartArenaInput!) { estimateArena(input: $input) { calls } }', { input }),
    ).toEqual([{ calls: 10 }, { calls: 10 }]);
    const { id } = await api.mutate('startArena', input);
    expect(await ended(api, id)).toMatchObject({ status: 'STOPPED', usage: { calls: 5 } });
    await api.mutate('resumeArena', { id, budgets: {} });
    expect([await ended(api, id), model.requests.length]).toMatchObject([
      {
        status: 'COMPLETED',
        ranking: {
          standings: [
            { key: 'b', accuracy: 1 },
            { key: 'a', accuracy: 0 },
          ],
        },
      },
      20,
    ]);
    expect((await api.node(id, 'cases(filter: {contested: true}) { totalCount }')).cases.totalCount).toBe(10);
    await api.act('deleteArena', id);
    expect((await api.node(project.id, 'experiments { totalCount }')).experiments.totalCount).toBe(0);
  });

  test('stopping and resuming at once pays for no call twice', async ({ api, project }) => {
    Object.assign(model, { requests: [], reply: () => sleep(700, 'yes') });
    const models = [{ model: 'a', provider: 'lab' }];
    const { id } = await api.mutate('startArena', {
      datasetId: await project.dataset(items.slice(0, 4)),
      name: 'twice',
      models,
      concurrency: 2,
    });
    await expect.poll(() => model.requests.length).toBeGreaterThan(0);
    await api.mutate('finishArena', { id });
    await api.mutate('resumeArena', { id });
    expect([await ended(api, id), model.requests.length]).toMatchObject([{ status: 'COMPLETED' }, 4]);
    await expect(api.node(id, 'ranking(weights: [{name: "acuracy", value: 1}]) { headline }')).rejects.toThrow(
      /Did you mean "accuracy"/,
    );
  });

  test('an app config brings its model and prompt, and a caller cannot add to a request', async ({ api, project }) => {
    Object.assign(model, { requests: [], reply: () => 'yes' });
    const appConfig = {
      projectId: project.id,
      name: 'bot',
      model: { model: 'a', provider: 'lab', temperature: 0.3 },
      prompt: { system: 'Be brief.', template: 'Q: {{input}}' },
    };
    const input = {
      datasetId: await project.dataset(items.slice(0, 1)),
      name: 'one',
      models: [{ appConfigId: (await api.mutate('createAppConfig', appConfig)).id }],
    };
    expect((await ended(api, (await api.mutate('startArena', input)).id)).ranking.standings).toEqual([
      { key: 'bot@1', accuracy: 1 },
    ]);
    expect(model.requests).toMatchObject([
      { body: { temperature: 0.3, messages: [{ content: 'Be brief.' }, { content: 'Q: CASE-t0' }] } },
    ]);
    await expect(
      api.mutate('startArena', { ...input, models: [{ model: 'a', provider: 'lab', mock: { n: 100 } }] }),
    ).rejects.toThrow('only a mock model');
    await expect(
      api.mutate('startArena', { ...input, models: [{ model: 'a', provider: 'lab', template: 'Q: {{inptu}}' }] }),
    ).rejects.toThrow(/models\[0\]: .*\{\{inptu\}\} has no value. Did you mean "input"/);
  });
});

test('the report of an arena whose scorer gave only errors opens with the cause', async ({ project }) => {
  const { evalgraph } = arena(project, { models: ['mock:echo'], scorers: { default: 'numeric' } }, cases(2));
  expect((await evalgraph('arena run')).stdout).toMatch(/^accuracy gave no score, only 2 errors\..*not one number/);
});
