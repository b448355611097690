import { describe, expect, onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { connect } from '../../src/sdk/index.ts';
import { openApp } from '../../src/server/app.ts';
import { commandFor } from '../support/cli.ts';
import { createTestDatabase } from '../support/database.ts';
import { Project, range, test } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';

const yes = (...ats) => ats.map((at) => ({ itemKey: `c${at}`, output: 'yes' }));

async function following(project, count, fields = {}) {
  const { api } = project;
  const { dataset, quality } = await project.yesNo(count);
  const experiment = await project.experiment(dataset, [], fields);
  const start = async () =>
    (await api.mutate('startScoring', { experimentId: experiment, evaluatorIds: [quality], follow: true })).id;
  const state = (id) => api.node(id, 'status done following runs { stale }');
  return { experiment, start, state, done: (id, done) => expect.poll(() => state(id)).toMatchObject({ done }) };
}

describe('a scoring that follows the tasks', () => {
  test('scores what was there and what arrives, and gives the rest their zeros at its end', async ({
    api,
    project,
  }) => {
    const { experiment, start, state, done } = await following(project, 5);
    await project.record(experiment, yes(0));
    const id = await start();
    await done(id, 1);
    await project.record(experiment, [
      ...yes(1),
      { itemKey: 'c2', error: 'Timed out.' },
      { itemKey: 'c3', error: 'No.' },
    ]);
    await done(id, 2);
    await project.record(experiment, yes(2));
    await done(id, 3);
    expect(await state(id)).toEqual({ status: 'RUNNING', done: 3, following: true, runs: [{ stale: false }] });
    expect((await project.gate(experiment, 'quality: { min: 0.1 }')).passed).toBe(false);

    await api.act('finishScoring', id);
    const { quality } = await project.finish(id);
    expect(quality.summary).toMatchObject({ mean: 0.6, scored: 5, missing: 2 });
    expect(await project.results(quality.id)).toMatchObject({
      c2: { score: 1 },
      c3: { score: 0, explanation: 'The application failed: No.' },
      c4: { score: 0, explanation: 'No output was recorded.' },
    });
    expect(await api.act('finishScoring', id, '{ status following }')).toEqual({
      status: 'COMPLETED',
      following: false,
    });
  });

  test('scores the trials of an item apart, as they come', async ({ api, project }) => {
    const { experiment, start, done } = await following(project, 1, { trials: 3 });
    const id = await start();
    await project.record(experiment, [{ itemKey: 'c0', trial: 2, output: 'yes' }]);
    await done(id, 1);
    await project.record(
      experiment,
      [1, 3].map((trial) => ({ itemKey: 'c0', trial, output: trial === 1 ? 'yes' : 'no' })),
    );
    await api.act('finishScoring', id);
    expect((await project.finish(id)).quality.summary).toMatchObject({ mean: expect.closeTo(2 / 3), missing: 0 });
  });

  test.for([
    ['an output that it has scored gains a field', false, [{ itemKey: 'c0', latencyMs: 5 }]],
    ['an output comes after its end', true, yes(1)],
  ])('is stale when %s', async ([, finishFirst, outputs], { api, project }) => {
    const { experiment, start, state, done } = await following(project, 2);
    const id = await start();
    await project.record(experiment, yes(0));
    await done(id, 1);
    if (finishFirst) await api.act('finishScoring', id);
    await project.record(experiment, outputs);
    expect((await state(id)).runs).toEqual([{ stale: true }]);
  });

  test('is not waited for by "retry", since its program may have been killed', async ({ project }) => {
    const { experiment, start } = await following(project, 1);
    await start();
    const { code, stderr } = await commandFor(project)(`retry ${experiment}`);
    expect([code, stderr]).toEqual([2, expect.stringContaining('is still waiting for outputs')]);
  });

  test('can be cancelled even when every output is scored', async ({ api, project }) => {
    const { experiment, start, done } = await following(project, 1);
    const id = await start();
    await project.record(experiment, yes(0));
    await done(id, 1);
    expect(await api.act('cancelScoring', id, '{ following finishedAt }')).toEqual({
      following: false,
      finishedAt: expect.any(String),
    });
  });
});

test('runExperiment has results of both kinds of evaluator before its last task ends', async ({ api, project }) => {
  const client = await connect({ url: api.url, project: project.slug, quiet: true });
  const early = async () => {
    const fields = 'experiments { nodes { run(name: "own") { done } scorings { nodes { done } } } }';
    const [{ run, scorings }] = (await api.node(project.id, fields)).experiments.nodes;
    return [run.done, scorings.nodes[0].done];
  };
  const result = await client
    .runExperiment({
      ...{ name: 'slow-end', git: false, tracing: false },
      data: range(4).map((at) => ({ input: at, expectedOutput: 'yes' })),
      async task({ input }) {
        if (input === 3) await expect.poll(early).toEqual([3, 3]);
        return 'yes';
      },
      evaluators: ['exact_match', { name: 'own', evaluate: () => true }],
    })
    .finally(() => client.close());
  expect(result.metrics).toMatchObject({ exact_match: { mean: 1 }, own: { mean: 1 } });
});

test('a worker removes the spend accounts of deleted scorings and arenas, and no others', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const server = await startTestServer({ database });
  await (await following(await Project.create(server.api), 1)).start();
  await server.close();

  const open = () => openApp({ ...database, pluginFolders: [], worker: true, log: createLogger('error') });
  const before = await open();
  const { id, projectId } = await before.services.db.scoring.findFirstOrThrow();
  const kept = ['live 2020-01-01', `scoring ${id}`];
  const names = [...kept, `scoring ${id + 1}`, 'arena 7', 'arena 7 gpt-4'];
  const data = names.map((name) => ({ projectId, name, costUsd: 1, unpricedCalls: 0 }));
  await before.services.db.spendAccount.createMany({ data });
  await before.close();
  const app = await open();
  onTestFinished(app.close);

  const left = () => app.services.db.spendAccount.findMany({ orderBy: { name: 'asc' } });
  await expect.poll(left).toMatchObject(kept.map((name) => ({ name })));
});
