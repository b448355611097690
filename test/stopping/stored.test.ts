import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished } from 'vitest';
import { WAITING_SLOTS } from '../../src/jobs/queue.ts';
import { commandFor, jsonLines } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';

const ITEMS = 200;
const PATIENT = { timeout: 30_000 };
const JUDGED = `
  import { z } from 'evalgraph/plugin';
  export default { kind: 'judged', version: '1', description: 'Asks a judge.', uses: ['judge'],
    evaluate: ({ output }, { judge }) => judge({ instructions: 'Grade.', data: { output }, schema: z.object({ score: z.number() }) }) };`;

const grade = ({ name }) => ({ score: Number(name.startsWith('good')) });
const model = await startModel(grade);
afterAll(model.close);

const test = testWith(() => {
  const folder = folderWith({
    'plugins/judged.js': JUDGED,
    'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}" }]
judge: { provider: lab, model: judge-1 }
plugins: [plugins]`,
  });
  return { configFile: join(folder, 'evalgraph.yaml') };
});

/** Scores stored outputs for a gate, and gives the early stop and the gate's check. */
async function scoreUntilSettled(project, experimentId, evaluator, policy, baselineId?) {
  const input = { experimentId, evaluators: [evaluator], stopEarly: { policy, baselineId, seed: 1 } };
  await project.finish((await project.api.mutate('scoreExperiment', input)).id);
  const { earlyStop } = await project.api.node(
    experimentId,
    'earlyStop { status itemsCounted savedTasks savedResults savedSeconds }',
  );
  return { ...earlyStop, ...(await project.gate(experimentId, policy, baselineId)) };
}

/** A baseline with its first `wrongBefore` answers wrong, and a function that gates a candidate with its first `wrong`. */
async function gateOn(project, wrongBefore, itemFields?) {
  const { dataset, quality, run } = await project.yesNo(ITEMS, itemFields);
  const baseline = await run(wrongBefore);
  return async (wrong, policy) => {
    const outputs = range(ITEMS).map((at) => ({ itemKey: `c${at}`, output: at < wrong ? 'no' : 'yes', latencyMs: 10 }));
    const id = await project.experiment(dataset, outputs);
    const early = await scoreUntilSettled(
      project,
      id,
      { id: quality, name: 'quality', kind: 'exact_match' },
      policy,
      baseline,
    );
    await project.score(id, [quality]);
    return { ...early, full: await project.gate(id, policy, baseline) };
  };
}

test('the judge is asked no more once the verdict is settled', async ({ project }) => {
  const dataset = await project.dataset(range(ITEMS).map((at) => ({ key: `c${at}`, input: at })));
  const outputs = range(ITEMS).map((at) => ({ itemKey: `c${at}`, output: `CASE-${at % 4 ? 'bad' : 'good'}${at}` }));
  const id = await project.experiment(dataset, outputs);

  const stopped = await scoreUntilSettled(project, id, { name: 'judged', kind: 'judged' }, 'judged: {min: 0.8}');

  expect(stopped).toMatchObject({ status: 'STOPPED', passed: false, savedTasks: 0 });
  expect(stopped.savedResults).toBeGreaterThan(ITEMS / 2);
  expect(stopped.savedSeconds).toBeGreaterThan(0);
  expect(model.requests.length).toBeLessThan(ITEMS / 2);
});

test('outputs that tasks bring are queued as they came, since later ones cannot count before them', async ({
  project,
  server,
}) => {
  const BATCH = 2 * WAITING_SLOTS;
  const { dataset } = await project.yesNo(ITEMS);
  const experimentId = await project.experiment(dataset);
  const held = [];
  model.reply = (request) => new Promise((resolve) => held.push(() => resolve(grade(request))));
  const input = { experimentId, evaluators: [{ name: 'judged', kind: 'judged' }], follow: true };
  const { id } = await project.api.mutate('scoreExperiment', { ...input, stopEarly: { policy: 'judged: {min: 0.8}' } });
  onTestFinished(async () => {
    model.reply = grade;
    for (const release of held) release();
    await project.api.act('cancelScoring', id);
  });
  const queued = () => server.db.$queryRaw`
    select run_at from graphile_worker.jobs where task_identifier = 'judge_chunk' order by priority, run_at`;
  for (const nth of range(2)) {
    const outputs = range(BATCH).map((at) => ({ itemKey: `c${nth * BATCH + at}`, output: `CASE-held${nth}x${at}` }));
    await project.record(experimentId, outputs);
    await expect.poll(queued, PATIENT).toHaveLength((nth + 1) * BATCH);
  }

  const times = (await queued()).map((job) => job.run_at.getTime());

  expect(new Set(times).size).toBeGreaterThan(1);
  expect(times).toEqual(times.toSorted((a, b) => a - b));
});

test.for([
  ['a new failure beyond the limit', 0, 60, 'regression: {max_new_failures: 2}', 'STOPPED', false],
  ['a gain with few enough new failures', 150, 0, 'regression: {max_new_failures: 60}', 'STOPPED', true],
  [
    'a gain beyond the margin, under Holm',
    150,
    0,
    'regression: {non_inferiority_margin: 0.05, adjust: holm}',
    'STOPPED',
    true,
  ],
  ['an unchanged candidate under a minimum', 20, 20, 'quality: {min: 0.7}', 'STOPPED', true],
  ['four losses that are well within a margin', 0, 4, 'regression: {non_inferiority_margin: 0.2}', undefined, false],
  ['a gain below the floor', 20, 10, 'regression: {max_delta: 0.5}', 'STOPPED', false],
  ['outputs that are too slow', 150, 0, 'regression: {}\nlatency: {p95_max_ms: 5}', 'STOPPED', false],
  ['outputs that are quick enough', 150, 0, 'regression: {}\nlatency: {p95_max_ms: 50}', 'STOPPED', true],
  ['a gain that misses a minimum by one item', 150, 1, 'regression: {}\nquality: {min: 0.996}', undefined, false],
  ['a gain with a rule on its precision', 150, 0, 'regression: {max_detectable_delta: 0.01}', 'NOT_STOPPED', false],
])('%s gets the verdict of the full run', async ([, wrongBefore, wrong, policy, status, passed], { project }) => {
  const gate = await gateOn(project, wrongBefore);
  expect(await gate(wrong, policy)).toMatchObject({ ...(status && { status }), passed, full: { passed } });
});

test('a rule on groups keeps a passing run going, and says so', async ({ project }) => {
  const gate = await gateOn(project, 150, (at) => ({ tags: [at < 6 ? 'rare' : 'common'] }));

  const result = await gate(6, 'quality: {min: 0.5}\ngroups: {by: tags}');

  expect(result).toMatchObject({ status: 'NOT_STOPPED', passed: false });
  expect(result.notes.join()).toContain('groups cannot pass early');
});

test('a metric that only the baseline has keeps a gain going, and is not said to be under way', async ({ project }) => {
  const { dataset, run } = await project.yesNo(ITEMS);
  const baseline = await run(150);
  await project.score(baseline, [await project.evaluator('extra', 'exact_match')]);
  const id = await project.experiment(
    dataset,
    range(ITEMS).map((at) => ({ itemKey: `c${at}`, output: 'yes' })),
  );

  const result = await scoreUntilSettled(
    project,
    id,
    { name: 'quality', kind: 'exact_match' },
    'regression:',
    baseline,
  );

  expect(result).toMatchObject({ status: 'NOT_STOPPED', passed: false });
  expect(result.notes.join()).toMatch(/cannot pass early.*has not been scored on extra\./);
});

test('a conversation that is known to have no score keeps a passing run going', async ({ project }) => {
  const { dataset } = await project.yesNo(ITEMS);
  const simulation = { endedBy: 'USER_FAILED', reason: 'Down.', turns: 1 };
  const outputs = range(ITEMS).map((at) => ({ itemKey: `c${at}`, output: 'yes', ...(at === 0 && { simulation }) }));
  const id = await project.experiment(dataset, outputs);

  const result = await scoreUntilSettled(project, id, { name: 'quality', kind: 'exact_match' }, 'quality: {min: 0.5}');

  expect(result).toMatchObject({ status: 'NOT_STOPPED', passed: false });
  expect(result.notes.join()).toContain('a simulated user failed');
});

test('the schema refuses a seed that no client could repeat', async ({ project, api }) => {
  const experimentId = await (await project.yesNo(5)).run(0);
  const stopEarly = { policy: 'quality: {min: 0.5}', seed: -4 };
  const evaluators = [{ name: 'quality', kind: 'exact_match' }];
  await expect(api.mutate('scoreExperiment', { experimentId, evaluators, stopEarly })).rejects.toThrow('seed is -4');
});

test('a few heavy items decide as they would in the full run', async ({ project }) => {
  const gate = await gateOn(project, 0, (at) => ({ weight: at < 5 ? 100 : 1 }));
  expect(await gate(5, 'quality: {min: 0.5}')).toMatchObject({ passed: false, full: { passed: false } });
});

test('the commands stop early, report it, and finish by scoring again', async ({ project }) => {
  const outputs = (wrong) => jsonLines(range(ITEMS).map((at) => ({ id: `c${at}`, output: at < wrong ? 'no' : 'yes' })));
  const folder = folderWith({
    'cases.jsonl': jsonLines(range(ITEMS).map((at) => ({ id: `c${at}`, input: `q${at}`, expected_output: 'yes' }))),
    'old.jsonl': outputs(0),
    'new.jsonl': outputs(120),
  });
  const evalgraph = commandFor(project, folder);

  const run = await evalgraph(
    'run cases.jsonl old.jsonl new.jsonl -e exact_match --stop-early --seed 1 --junit junit.xml',
  );
  const reversed = await evalgraph('score old -e exact_match --stop-early --baseline new');
  const again = await evalgraph('score new -e exact_match --stop-early --baseline old --json');

  expect(run.code).toBe(1);
  expect(run.stdout).toMatch(/stopped early, after \d+ of 200 items/);
  expect(readFileSync(join(folder, 'junit.xml'), 'utf8')).toContain('tests="1" failures="1" errors="0"');
  expect(reversed.stderr).toContain('so it cannot be a baseline');
  expect(again.json()).toMatchObject({ passed: false, check: { earlyStop: { seed: 1 } } });
  expect(run.stdout).toMatch(/That saved \d+ evaluations\./);
});
