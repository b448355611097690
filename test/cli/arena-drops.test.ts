import { expect } from 'vitest';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { range, testWith } from '../support/project.ts';

const test = testWith({});
const CASES = 120;
const tests = range(CASES).map((at) => ({ id: `t${at}`, input: `Case ${at}`, reference: 'yes' }));
const mock = (accuracy) => ({ mode: 'flaky', accuracy });

function arena(project, config, files = {}) {
  const folder = folderWith({
    'config.yaml': JSON.stringify({ project: 'drops', output: { formats: [] }, ...config }),
    'tests.yaml': JSON.stringify({ tests }),
    ...files,
  });
  return commandFor(project, folder);
}

/** The second model's own experiment has scores for these many cases, and no zeros for the others. */
async function expectStopped(api, id, scored) {
  const fields = 'stoppedEarly earlyStop { summary } run(name: "accuracy") { notRun summary { scored missing } }';
  const { experiment } = (await api.node(id, `entries { experiment { ${fields} } }`)).entries[1];
  expect(experiment).toMatchObject({
    stoppedEarly: scored < CASES,
    run: { notRun: CASES - scored, summary: { scored, missing: 0 } },
  });
  if (scored < CASES) expect(experiment.earlyStop.summary).toContain('resume its arena');
}

test('the command drops a poor model, says what that saved, and finishes it on a resume', async ({ api, project }) => {
  const models = Object.entries({ good: 95, poor: 20 }).map(([key, accuracy]) => ({
    ...{ key, model: `mock:${key}`, params: mock(accuracy) },
    card: { input: 100, output: 100 },
  }));
  // A 95% interval misses in a few orders. Seed 1 is one: it starts with four of the poor model's right answers.
  const evalgraph = arena(project, { models, run: { seed: 2, concurrency: 1 } });

  const { id, status, rankings, usage } = (await evalgraph('arena run --stop-early --json --fail-under 0.8')).json();
  const [good, poor] = rankings;
  expect([status, good.rank, poor.status]).toEqual(['COMPLETED', 1, 'DROPPED']);
  expect(poor.drop.afterCases).toBeLessThan(CASES / 2);
  expect(usage.calls + poor.drop.savedCalls).toBe(2 * CASES);
  const { cases, report, ranking } = await api.node(
    id,
    `cases(shuffled: true, first: ${CASES}) { nodes { item { key } cells { output { status } } } } report { markdown }
     ranking(weights: [{ name: "cost", value: 1 }]) { headline }`,
  );
  const ran = cases.nodes.map(({ cells }) => cells[1].output.status === 'OK');
  expect(ran).toEqual(range(CASES).map((at) => at < poor.drop.afterCases));
  expect(cases.nodes.map(({ item }) => item.key)).not.toEqual(tests.map((one) => one.id));
  expect(report.markdown).toMatch(/Dropped after \d+ cases, which saved \d+ calls and about \\?\$/);
  expect(ranking.headline).toContain('leaves out poor');
  await expectStopped(api, id, poor.drop.afterCases);

  const finished = (await evalgraph('arena run --resume --json')).json();
  expect(finished).toMatchObject({ usage: { calls: 2 * CASES }, rankings: [{ rank: 1 }, { rank: 2, drop: null }] });
  await expectStopped(api, id, CASES);
  expect(finished.rankings[1].accuracy).toSatisfy(
    (all) => poor.accuracyInterval.low < all && all < poor.accuracyInterval.high,
  );
});

test("a dropped model is put back, and wins, when the leader's last call breaks its cost limit", async ({
  project,
}) => {
  const code = `const calls = { leader: 0, poor: 0 };
    export const leader = () => ({ output: 'yes', cost_usd: ++calls.leader === ${CASES} ? 100 : 0, metrics: { poor_calls: calls.poor } });
    export const poor = () => ({ output: ++calls.poor % 5 ? 'no' : 'yes', cost_usd: 0 });`;
  const targets = ['leader', 'poor'].map((key) => ({ key, run: `code.ts:${key}` }));
  const config = { targets, run: { stop_early: true, concurrency: 1 }, constraints: { max_cost_per_1k_calls_usd: 1 } };

  const { rankings, ...run } = (await arena(project, config, { 'code.ts': code })('arena run --json')).json();

  expect(run).toMatchObject({ status: 'COMPLETED', usage: { calls: 2 * CASES } });
  expect(rankings).toMatchObject([{ key: 'poor', rank: 1, accuracy: 0.2 }, { status: 'DISQUALIFIED' }]);
  // Had it never been dropped, it would have made about 60 calls before the leader's average call.
  expect(rankings[1].metrics.find(({ name }) => name === 'poor_calls').value).toBeLessThan(45);
});

const items = tests.map(({ id, input, reference }) => ({ key: id, input, expectedOutput: reference }));

async function ended(api, id) {
  const fields = 'status usage { calls } ranking { standings { key status accuracy drop { afterCases reason } } }';
  let last;
  for await (last of api.subscribe(`subscription { arenaProgress(id: "${id}") { ${fields} } }`));
  return last;
}

test('the server drops a model too, and does not score its other cases as failures', async ({ api, project }) => {
  const models = [95, 20].map((accuracy) => ({ model: `mock:at-${accuracy}`, mock: mock(accuracy) }));
  const input = { datasetId: await project.dataset(items), name: 'jobs', models, concurrency: 2, seed: 1 };
  const { id } = await api.mutate('startArena', { ...input, stopEarly: true });

  const { status, ranking } = await ended(api, id);
  const poor = ranking.standings[1];
  expect([status, poor.status]).toEqual(['COMPLETED', 'DROPPED']);
  expect(poor.drop.afterCases).toBeLessThan(CASES / 2);
  await expectStopped(api, id, poor.drop.afterCases);

  await api.mutate('resumeArena', { id });
  expect(await ended(api, id)).toMatchObject({
    usage: { calls: 2 * CASES },
    ranking: { standings: [{ status: 'RANKED' }, { status: 'RANKED' }] },
  });
  await expectStopped(api, id, CASES);
});

test('an arena whose models are all sure to be disqualified ends early', async ({ api, project }) => {
  const { id } = await api.mutate('startArena', {
    ...{ datasetId: await project.dataset(items), name: 'hopeless', stopEarly: true, concurrency: 2, seed: 1 },
    models: [{ model: 'mock:poor', mock: mock(20) }],
    criteria: { constraints: { minAccuracy: 0.9 } },
  });
  expect(await ended(api, id)).toMatchObject({
    status: 'COMPLETED',
    ranking: { standings: [{ drop: { reason: expect.stringContaining('under 0.9') } }] },
  });
});
