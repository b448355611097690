import { expect } from 'vitest';
import { range, test } from '../support/project.ts';

const RUN = '{ id source stale summary { mean scored skipped errors missing coverage } }';
const record = (api, experimentId, results, fields = {}) =>
  api.mutate('recordResults', { experimentId, name: 'tone', results, ...fields }, RUN);

async function answered(project, count, output = () => ({ output: 'x' })) {
  const { dataset } = await project.yesNo(count);
  const make = () =>
    project.experiment(
      dataset,
      range(count).map((at) => ({ itemKey: `c${at}`, ...output(at) })),
    );
  return { make, experiment: await make() };
}

test('a client fills a run batch by batch, and what it lacks counts against coverage', async ({ api, project }) => {
  const { experiment } = await answered(project, 4);
  const first = await record(
    api,
    experiment,
    [
      { itemKey: 'c0', score: 0.5 },
      { itemKey: 'c1', skip: 'no tone' },
    ],
    { threshold: 0.6 },
  );
  expect(first).toMatchObject({ source: 'CLIENT', summary: { mean: 0.5, scored: 1, skipped: 1, coverage: 1 / 3 } });
  expect((await project.gate(experiment, 'tone: {min: 0.1}')).checks['tone.min'].reason).toMatch(
    /2 outputs without a result/,
  );

  const second = await record(api, experiment, [
    { itemKey: 'c0', score: 0.5 },
    { itemKey: 'c2', passed: true },
    { itemKey: 'c3', score: 0 },
  ]);
  expect(second).toMatchObject({ id: first.id, summary: { mean: 0.5, scored: 3, coverage: 1 } });
  expect(await project.results(first.id)).toMatchObject({
    c0: { passed: false },
    c2: { score: 1, passed: true },
    c3: { score: 0 },
  });
  expect((await project.gate(experiment, 'tone: {min: 0.1}')).passed).toBe(true);
});

test('a result is never overwritten: another one needs a new run', async ({ api, project }) => {
  const { experiment } = await answered(project, 2);
  const first = await record(api, experiment, [{ itemKey: 'c0', score: 1 }]);
  await expect(
    record(api, experiment, [
      { itemKey: 'c1', score: 1 },
      { itemKey: 'c0', score: 0 },
    ]),
  ).rejects.toMatchObject({ code: 'CONFLICT', message: expect.stringMatching(/results\[1\]/) });
  await expect(record(api, experiment, [], { version: '2' })).rejects.toMatchObject({ code: 'CONFLICT' });
  await expect(project.record(experiment, [{ itemKey: 'c0', output: 'other' }])).rejects.toMatchObject({
    code: 'CONFLICT',
  });

  expect((await record(api, experiment, [{ itemKey: 'c0', score: 0 }], { newRun: true })).id).not.toBe(first.id);
  expect(await project.results(first.id)).toEqual({ c0: expect.objectContaining({ score: 1 }) });
});

test('a failed output is a zero whatever the client says, until it is supplied and scored again', async ({
  api,
  project,
}) => {
  const { experiment } = await answered(project, 3, (at) => (at === 0 ? { output: 'x' } : { error: 'down' }));
  const first = await record(api, experiment, [
    { itemKey: 'c0', score: 1 },
    { itemKey: 'c1', score: 1 },
  ]);
  expect(first.summary).toMatchObject({ mean: 1 / 3, missing: 2, coverage: 1 });

  await project.record(experiment, [{ itemKey: 'c1', output: 'x' }]);
  expect((await project.gate(experiment, 'tone: {min: 0}')).checks['tone.min'].status).toBe('UNAVAILABLE');
  const second = await record(api, experiment, [{ itemKey: 'c1', score: 1 }]);
  expect(second).toMatchObject({ stale: false, summary: { mean: 2 / 3, scored: 3, missing: 1 } });
  expect(second.id).toBe(first.id);
});

test('outputs that arrive later leave the run fresh', async ({ api, project }) => {
  const { dataset } = await project.yesNo(2);
  const experiment = await project.experiment(dataset, [{ itemKey: 'c0', output: 'x' }]);
  const first = await record(api, experiment, [{ itemKey: 'c0', score: 1 }]);
  await expect(record(api, experiment, [{ itemKey: 'c1', score: 1 }])).rejects.toThrow(/no output/);
  await project.record(experiment, [{ itemKey: 'c1', output: 'x' }]);
  expect(await record(api, experiment, [{ itemKey: 'c1', score: 0 }])).toMatchObject({
    id: first.id,
    stale: false,
    summary: { mean: 0.5 },
  });
});

test("client runs compare like any others, unless the evaluator's version differs", async ({ api, project }) => {
  const { make, experiment: baseline } = await answered(project, 10);
  const scores = (score) => range(10).map((at) => ({ itemKey: `c${at}`, score }));
  const candidate = await make();
  await record(api, baseline, scores(0.5), { version: '1' });
  await record(api, candidate, scores(0.75), { version: '1' });
  expect((await project.compare(candidate, baseline)).tone).toMatchObject({ status: 'IMPROVED', delta: 0.25 });
  await record(api, candidate, scores(0.75), { version: '2', newRun: true });
  expect((await project.compare(candidate, baseline)).tone.status).toBe('CONFIG_MISMATCH');
});

test("a bad batch writes nothing, and a server evaluator's name is not a client's to take", async ({
  api,
  project,
}) => {
  const { experiment } = await answered(project, 3);
  const bad = [
    { itemKey: 'c0', score: 4 },
    { itemKey: 'c1' },
    { itemKey: 'c9', score: 1 },
    { itemKey: 'c2', score: 1, error: 'both' },
  ];
  await expect(record(api, experiment, bad)).rejects.toThrow(
    /results\[0\]: score is 4.*results\[1\]: give exactly one.*results\[3\].*results\[2\]/s,
  );
  await expect(record(api, experiment, [], { name: 'quality' })).rejects.toMatchObject({ code: 'CONFLICT' });
  expect(await api.node(experiment, 'runs { id }')).toEqual({ runs: [] });
});
