import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createClient } from 'graphql-sse';
import { expect } from 'vitest';
import { Pace } from '../../src/features/scoring/pace.ts';
import { folderWith } from '../support/files.ts';
import { range, testWith } from '../support/project.ts';

const plugins = folderWith({
  'echo.js': `export default { kind: 'echo', version: '1', description: 'The output is the verdict.',
    evaluate({ output }) { if (output === 'throw') throw new Error('no \\0 verdict'); return output; } };`,
  'held.js': `import { existsSync } from 'node:fs';
    export default { kind: 'held', version: '1', description: 'Waits for the file that the output names.',
      async evaluate({ output }) { while (output && !existsSync(output)) await new Promise((go) => setTimeout(go, 20)); return 1; } };`,
});
const test = testWith({ pluginFolders: [plugins], threads: 2 });

/** An experiment with an item for each key. A list of verdicts is that item's trials. */
async function echoed(project, verdicts, { items = {}, evaluator = {}, trials } = {}) {
  const dataset = await project.dataset(Object.keys(verdicts).map((key) => ({ key, input: key, ...items[key] })));
  const outputs = Object.entries(verdicts).flatMap(([itemKey, given]) =>
    [given ?? []].flat().map((output, at) => ({ itemKey, trial: at + 1, ...(output.error ? output : { output }) })),
  );
  const experiment = await project.experiment(dataset, outputs, { trials });
  const echo = await project.evaluator('echo', 'echo', null, evaluator);
  return { experiment, echo, run: (await project.score(experiment, [echo])).echo };
}

/** A scoring of 40 items whose last waits for `release`. */
async function held(project) {
  const gate = join(folderWith(), 'open');
  const dataset = await project.dataset(range(40).map((at) => ({ key: `c${at}`, input: at })));
  const experiment = await project.experiment(
    dataset,
    range(40).map((at) => ({ itemKey: `c${at}`, output: at === 39 ? gate : '' })),
  );
  const evaluatorIds = [await project.evaluator('held', 'held')];
  const { id } = await project.api.mutate('startScoring', { experimentId: experiment, evaluatorIds });
  await expect.poll(async () => (await project.api.node(id, 'done')).done).toBe(30);
  return { id, experiment, release: () => existsSync(gate) || writeFileSync(gate, '') };
}

test("the application's failure is a zero, and the evaluator's is no score at all", async ({ project }) => {
  const { run } = await echoed(project, {
    good: 1,
    failed: { error: 'timed out' },
    absent: null,
    broken: 'throw',
    other: { skip: 'not mine' },
  });

  expect(run.summary).toEqual({
    mean: 1 / 3,
    passRate: 1 / 3,
    scored: 3,
    skipped: 1,
    errors: 1,
    missing: 2,
    coverage: 0.75,
  });
  expect(await project.results(run.id)).toMatchObject({
    failed: { score: 0, missing: true, explanation: 'The application failed: timed out' },
    absent: { score: 0, missing: true, explanation: 'No output was recorded.' },
    broken: { status: 'ERROR', score: null, passed: null, explanation: expect.stringContaining('no \uFFFD verdict') },
    other: { status: 'SKIPPED', score: null, explanation: 'not mine' },
  });
});

test("an item's trials are averaged before the items are weighed", async ({ project }) => {
  const { run } = await echoed(
    project,
    { a: [1, 0, 'throw'], b: [1, 1, 1] },
    { trials: 3, items: { a: { weight: 3 } } },
  );
  expect(run.summary.mean).toBe((3 * 0.5 + 1) / 4);
});

test.for([
  [0.5, null, true],
  [0, null, false],
  [0.7, 0.7, true],
  [0.69, 0.7, false],
  [0, 0, true],
  [{ score: 0.9, passed: false }, 0.5, false],
  [{ score: 0.2, passed: true }, 0.5, false],
  [{ score: 0, passed: true }, null, true],
])('the verdict %j with threshold %s passes: %s', async ([verdict, threshold, passed], { project }) => {
  const { run } = await echoed(project, { a: verdict }, { evaluator: { threshold } });
  expect((await project.results(run.id)).a.passed).toBe(passed);
});

test('results filter by status and page by score, with the unscored last', async ({ api, project }) => {
  const { run } = await echoed(project, { a: 0.1 + 0.2, b: 'throw', c: 0, d: 0.3, e: 1, f: 0.3, g: 1e-20 });
  async function keys(args) {
    const seen = [];
    for (let after = null, more = true; more; ) {
      const page = `results(first: 2, after: ${JSON.stringify(after)}, ${args})`;
      const { results } = await api.node(
        run.id,
        `${page} { nodes { item { key } } pageInfo { hasNextPage endCursor } }`,
      );
      seen.push(...results.nodes.map(({ item }) => item.key));
      ({ endCursor: after, hasNextPage: more } = results.pageInfo);
    }
    return seen.join('');
  }
  expect(await keys('orderBy: SCORE_ASC')).toBe('cgdfaeb');
  expect(await keys('orderBy: SCORE_DESC')).toBe('eadfgcb');
  expect(await keys('filter: { status: [ERROR] }')).toBe('b');
  expect(await keys('filter: { passed: false }')).toBe('c');
  expect(await keys('filter: { itemKey: "e" }')).toBe('e');
});

test('a summary has a histogram and the means of side metrics', async ({ api, project }) => {
  const { run } = await echoed(project, {
    a: { score: 0.3, metrics: { gap: 2 } },
    b: { score: 1, metrics: { gap: 5 } },
  });
  const { summary } = await api.node(run.id, 'summary { histogram { items } metrics { name value } }');
  expect(summary.histogram.map((bin) => bin.items)).toEqual([0, 0, 0, 1, 0, 0, 0, 0, 0, 1]);
  expect(summary.metrics).toEqual([{ name: 'gap', value: 3.5 }]);
});

test('scoring again adds a run, and an output shows its latest result', async ({ api, project }) => {
  const { experiment, run } = await echoed(project, { a: 0.6 });
  const again = (await project.score(experiment, [await project.evaluator('echo', 'echo', null, { threshold: 0.9 })]))
    .echo;

  expect(
    await api.node(
      experiment,
      'status runs { id } runHistory { nodes { id } } outputs { nodes { results { passed run { id } } } }',
    ),
  ).toEqual({
    status: 'COMPLETED',
    runs: [{ id: again.id }],
    runHistory: { nodes: [{ id: again.id }, { id: run.id }] },
    outputs: { nodes: [{ results: [{ passed: false, run: { id: again.id } }] }] },
  });
  expect((await project.results(run.id)).a.passed).toBe(true);
});

test('an export of results keeps zeros, leaves errors empty and holds no formula', async ({ api, project }) => {
  const { experiment } = await echoed(project, { a: { score: 0, explanation: '=1+1' }, b: 'throw' });
  const text = async (format) =>
    (await api.download((await api.node(experiment, `exportResults(format: ${format}) { url }`)).exportResults)).text();

  const records = (await text('JSONL'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(records.map((record) => [record['echo.score'] ?? null, record['echo.status']])).toEqual([
    [0, 'SCORED'],
    [null, 'ERROR'],
  ]);
  expect(await text('CSV')).toMatch(/,0,false,SCORED,,"?'=1\+1/);
});

test('progress starts with the current state and ends with the final one, over WebSocket and SSE', async ({
  api,
  project,
}) => {
  const { id, release } = await held(project);
  const fields = 'status done total runs { summary { scored mean } }';
  const socket = project.progress(id, fields);
  const stream = createClient({ url: `${api.url}/graphql` }).iterate({
    query: `subscription { scoringProgress(id: "${id}") { ${fields} } }`,
  });

  const running = { status: 'RUNNING', done: 30, total: 40, runs: [{ summary: { scored: 30, mean: null } }] };
  expect([(await socket.next()).value, (await stream.next()).value.data.scoringProgress]).toEqual([running, running]);
  release();
  const completed = { status: 'COMPLETED', done: 40, total: 40, runs: [{ summary: { scored: 40, mean: 1 } }] };
  expect([(await socket.next()).value, (await stream.next()).value.data.scoringProgress]).toEqual([
    completed,
    completed,
  ]);
  expect([(await socket.next()).done, (await stream.next()).done]).toEqual([true, true]);
  expect((await project.progress(id).next()).value.status).toBe('COMPLETED');
});

test('a cancelled scoring keeps its results so far, takes no more, and is no evidence', async ({ api, project }) => {
  const { id, experiment, release } = await held(project);

  expect(await api.act('cancelScoring', id, '{ status done }')).toEqual({ status: 'CANCELLED', done: 30 });
  release();
  await echoed(project, { later: 1 });

  expect(await api.act('cancelScoring', id, '{ status done runs { results(filter: {}) { totalCount } } }')).toEqual({
    status: 'CANCELLED',
    done: 30,
    runs: [{ results: { totalCount: 30 } }],
  });
  expect(await api.node(experiment, 'status runs { id }')).toEqual({ status: 'CANCELLED', runs: [] });
  expect((await project.gate(experiment, 'held: {min: 0}')).checks['held.min'].status).toBe('UNAVAILABLE');
});

test('an output cannot change while it is being scored, and other scorings go on', async ({ project }) => {
  const { id, experiment, release } = await held(project);
  await expect(project.record(experiment, [{ itemKey: 'c39', output: 'new' }])).rejects.toMatchObject({
    code: 'CONFLICT',
  });
  expect((await echoed(project, { quick: 1 })).run.status).toBe('COMPLETED');
  release();
  expect((await project.finish(id)).held.summary.scored).toBe(40);
});

test('deleting an experiment under a scoring ends its subscription', async ({ api, project }) => {
  const { id, experiment, release } = await held(project);
  const progress = project.progress(id);
  await progress.next();
  await api.act('deleteExperiment', experiment);
  release();
  expect((await progress.next()).done).toBe(true);
  await expect(project.progress(id).next()).rejects.toThrow(/No scoring has this id/);
});

test('a scoring is refused without outputs, with a repeated metric or with a foreign evaluator', async ({
  api,
  project,
}) => {
  const { experiment, echo } = await echoed(project, { a: 1 });
  const empty = await project.experiment(await project.dataset([{ input: 1 }]));
  const other = await api.mutate('createProject', { name: `other ${project.slug}` });
  const foreign = await api.mutate('createEvaluator', { projectId: other.id, name: 'x', kind: 'echo' });

  await expect(project.score(empty, [echo])).rejects.toThrow(/has no outputs to score yet/);
  await expect(project.score(experiment, [echo, echo])).rejects.toThrow(/evaluatorIds\[1\].*named twice/);
  await expect(project.score(experiment, [foreign.id])).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('only built-in evaluators that compute from small samples begin with a large slice', async ({ server }) => {
  const firstSlice = (kind, uses = []) =>
    new Pace().outputsFor(server.services, [
      { id: 1, kind: 'regex', uses: [] },
      { id: 2, kind, uses },
    ] as never);

  expect(await firstSlice('exact_match')).toBe(128);
  expect(await firstSlice('code_exec', ['exec'])).toBe(16);
  for (const kind of ['held', 'tool_loops', 'step_limit', 'assertions', 'by_eval_type'])
    expect(await firstSlice(kind), kind).toBe(16);
});
