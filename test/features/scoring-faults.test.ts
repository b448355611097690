import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { spawnEvalgraph, spawnServer } from '../support/process.ts';
import { Project, range } from '../support/project.ts';

const ITEMS = 300;

/** Scores half of the items, then waits for the file `go`. */
function haltingPlugin(note = '') {
  const go = join(folderWith(), 'go');
  const folder = folderWith({
    'halting.js': `import { existsSync } from 'node:fs'; // ${note}
      export default { kind: 'halting', version: '1', description: 'Halts half-way.', timeoutMs: 100000,
        async evaluate({ input }) {
          while (input >= ${ITEMS / 2} && !existsSync(${JSON.stringify(go)})) await new Promise((go) => setTimeout(go, 20));
          return input % 2;
        } };`,
  });
  return { flags: ['--plugins', folder, '--threads', '1'], release: () => writeFileSync(go, '') };
}

async function freshDatabase() {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  return database;
}

async function startScoring(api) {
  const project = await Project.create(api);
  const dataset = await project.dataset(range(ITEMS).map((at) => ({ key: `${at}`, input: at })));
  const experimentId = await project.experiment(
    dataset,
    range(ITEMS).map((at) => ({ itemKey: `${at}`, output: 'x' })),
  );
  const { id } = await api.mutate('startScoring', {
    experimentId,
    evaluatorIds: [await project.evaluator('halting', 'halting')],
  });
  return { project, id };
}

async function untilUnderWay(project, id) {
  for await (const { done } of project.progress(id)) if (done > 0) return;
}

async function expectWhole(project, id) {
  const run = (await project.finish(id)).halting;
  expect(run.summary).toMatchObject({ mean: 0.5, scored: ITEMS, errors: 0 });
  expect(await project.api.node(run.id, 'results(filter: {}) { totalCount }')).toEqual({
    results: { totalCount: ITEMS },
  });
}

test.for(['SIGKILL', 'SIGTERM'])('after %s a scoring resumes by itself, with each result once', async (signal) => {
  const [database, { flags, release }] = [await freshDatabase(), haltingPlugin()];
  const server = await spawnServer(database, flags);
  const { project, id } = await startScoring(server.api);
  await untilUnderWay(project, id);

  expect(await server.stop(signal)).toBe(signal === 'SIGTERM' ? 0 : null);
  release();
  project.api = (await spawnServer(database, flags)).api;

  await expectWhole(project, id);
});

test('a run whose plugin changed under it fails with the reason, instead of mixing two kinds of score', async () => {
  const database = await freshDatabase();
  const server = await spawnServer(database, haltingPlugin().flags);
  const { project, id } = await startScoring(server.api);
  await untilUnderWay(project, id);
  await server.stop('SIGTERM');

  const edited = haltingPlugin('edited');
  edited.release();
  project.api = (await spawnServer(database, edited.flags)).api;

  expect((await project.finish(id)).halting).toMatchObject({
    status: 'FAILED',
    error: expect.stringMatching(/No worker has the plugin "halting"/),
  });
  expect(await project.api.node(id, 'status experiment { status }')).toEqual({
    status: 'FAILED',
    experiment: { status: 'FAILED' },
  });
});

test.runIf(process.env.DATABASE_URL)(
  'workers share the jobs: one lacks the plugin, one is killed, and a third finishes',
  async () => {
    const [database, { flags, release }] = [await freshDatabase(), haltingPlugin()];
    const { api } = await spawnServer(database, [...flags, '--no-worker']);
    const { project, id } = await startScoring(api);
    expect(await api.node(id, 'status')).toEqual({ status: 'QUEUED' });

    spawnEvalgraph(database, ['worker', '--threads', '1']);
    const doomed = spawnEvalgraph(database, ['worker', ...flags]);
    await untilUnderWay(project, id);
    spawnEvalgraph(database, ['worker', ...flags]);
    await doomed.stop('SIGKILL');
    release();

    await expectWhole(project, id);
  },
);
