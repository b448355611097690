import { createRequire } from 'node:module';
import { LangfuseClient as Client5 } from '@langfuse/client';
import { LangfuseSpanProcessor as Processor5 } from '@langfuse/otel';
import { context, trace } from '@opentelemetry/api';
import { NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { LangfuseClient as Client6 } from 'langfuse-client-6';
import { LangfuseSpanProcessor as Processor6 } from 'langfuse-otel-6';
import { describe, expect, onTestFinished } from 'vitest';
import { byName, range, testWith } from '../support/project.ts';

const test = testWith({ apiKey: 'operator' });
/** Each major recognises only its own class. */
const mediaClassOf = async (client) =>
  (
    await import(
      createRequire(createRequire(import.meta.url).resolve(client))
        .resolve('@langfuse/core')
        .replace(/\.cjs$/, '.mjs')
    )
  ).LangfuseMedia;

describe.each([
  [5, Client5, Processor5, '@langfuse/client'],
  [6, Client6, Processor6, 'langfuse-client-6'],
])("Langfuse's SDK, version %i", (_, Client, Processor, packageName) => {
  async function setUp({ api, id, slug }) {
    const { secret } = await api.mutate(
      'createApiKey',
      { name: 'langfuse', scopes: ['WRITE'], projectId: id },
      '{ secret }',
    );
    const settings = { baseUrl: api.url, publicKey: slug, secretKey: secret };
    const provider = new NodeTracerProvider({ spanProcessors: [new Processor(settings)] });
    provider.register();
    onTestFinished(async () => {
      await provider.shutdown();
      trace.disable();
      context.disable();
    });
    const langfuse = new Client(settings);
    const settled = async (name, expected) => {
      await provider.forceFlush();
      // Their client keeps back the scores that were made during a slow request, until it is flushed once more.
      await langfuse.flush();
      const fields =
        'id itemCount trials failedOutputCount experimentMetrics { name value } runs { name done summary { mean } }';
      const read = async () => {
        const { experiment } = await api.node(id, `experiment(name: "${name}") { ${fields} }`);
        return experiment && { ...experiment, runs: byName(experiment.runs) };
      };
      await expect.poll(read).toMatchObject(expected);
      return read();
    };
    return { langfuse, settled };
  }
  const evaluators = [
    async ({ output, expectedOutput }) => ({
      name: 'right',
      value: Number(output === expectedOutput),
      comment: 'Compared.',
    }),
    async ({ input }) => [
      { name: 'stars', value: (input.n % 5) + 1 },
      { name: 'mood', value: 'calm' },
    ],
  ];
  const runEvaluators = [async ({ itemResults }) => ({ name: 'answered', value: itemResults.length })];

  test("a run's link leads to its experiment", async ({ project }) => {
    const { langfuse, settled } = await setUp(project);
    await langfuse.api.datasets.create({ name: 'linked' });
    await langfuse.dataset.createItem({ datasetName: 'linked', input: 'a' });
    const dataset = await langfuse.dataset.get('linked');

    const result = await dataset.runExperiment({ name: 'linked', runName: 'linked', task: async () => 'b' });

    const { id } = await settled('linked', { itemCount: 1 });
    const reply = await fetch(result.experimentUrl ?? result.datasetRunUrl, { redirect: 'manual' });
    const runId = reply.headers.get('location').split('/').at(-1);
    expect(await project.api.node(project.id, `langfuseRun(runId: "${runId}") { id }`)).toEqual({
      langfuseRun: { id },
    });
  });

  test('runs become experiments that can be compared and gated', async ({ project }) => {
    const { langfuse, settled } = await setUp(project);
    await langfuse.api.datasets.create({ name: 'sums/small', description: 'Sums' });
    for (const n of range(12))
      await langfuse.dataset.createItem({
        datasetName: 'sums/small',
        id: `n${n}`,
        input: { n },
        expectedOutput: `is ${n}`,
      });
    const dataset = await langfuse.dataset.get('sums/small', { fetchItemsPageSize: 5 });
    const run = (runName, task) => dataset.runExperiment({ name: 'sums', runName, task, evaluators, runEvaluators });
    await run('good', async ({ input }) => `is ${input.n}`);
    await run('bad', async ({ input }) =>
      input.n === 0 ? Promise.reject(new Error('Boom')) : input.n < 9 ? 'no' : `is ${input.n}`,
    );

    const good = await settled('good', {
      experimentMetrics: [{ name: 'answered', value: 12 }],
      runs: { right: { done: 12, summary: { mean: 1 } } },
    });
    const bad = await settled('bad', { failedOutputCount: 1, runs: { right: { done: 12, summary: { mean: 0.25 } } } });
    expect(await project.compare(bad.id, good.id, 'status pairs')).toEqual({
      right: { name: 'right', status: 'REGRESSION', pairs: 12 },
    });
    expect((await project.gate(bad.id, 'regression: {}', good.id)).passed).toBe(false);
    const [{ trace: own }] = (
      await project.api.node(good.id, 'outputs(first: 1) { nodes { trace { scores { name } } } }')
    ).outputs.nodes;
    expect(own.scores.map(({ name }) => name)).toEqual(['mood', 'right', 'stars']);

    await run('good', async () => 'no');
    await settled('good', { id: good.id, trials: 2, runs: { right: { done: 24, summary: { mean: 0.5 } } } });
  });

  test('items merge by id, keep their history, and belong to one dataset', async ({ project }) => {
    const { langfuse } = await setUp(project);
    for (const name of ['one', 'two']) await langfuse.api.datasets.create({ name });
    const save = (fields) => langfuse.dataset.createItem({ datasetName: 'one', id: 'a', ...fields });
    await save({ input: 'Q', expectedOutput: 'A', sourceTraceId: 'abc' });
    const version = new Date(Date.now() + 1).toISOString();
    await new Promise((resolve) => setTimeout(resolve, 20));
    expect(await save({ expectedOutput: 'B' })).toMatchObject({
      input: 'Q',
      expectedOutput: 'B',
      sourceTraceId: 'abc',
      status: 'ACTIVE',
    });
    await expect(save({ datasetName: 'two' })).rejects.toMatchObject({ statusCode: 409 });
    await save({ status: 'ARCHIVED' });
    expect([
      (await langfuse.dataset.get('one')).items,
      (await langfuse.dataset.get('one', { version })).items,
    ]).toMatchObject([[], [{ expectedOutput: 'A' }]]);
    await expect(langfuse.api.prompts.get('x')).rejects.toMatchObject({
      statusCode: 404,
      body: { message: expect.stringContaining('POST /dataset-items') },
    });
    const stranger = new Client({ baseUrl: project.api.url, publicKey: project.slug, secretKey: 'wrong' });
    await expect(stranger.dataset.get('one')).rejects.toMatchObject({ statusCode: 401 });
  });

  test('media goes in and comes back', async ({ project }) => {
    const { langfuse } = await setUp(project);
    const image = new (await mediaClassOf(packageName))({
      source: 'bytes',
      contentBytes: Buffer.from('hello'),
      contentType: 'image/png',
    });
    await langfuse.api.datasets.create({ name: 'pictures' });
    await langfuse.dataset.createItem({ datasetName: 'pictures', input: { image }, expectedOutput: [image] });
    const [{ input, expectedOutput }] = (await langfuse.dataset.get('pictures')).items;
    expect([await input.image.fetchBase64(), await expectedOutput[0].fetchBase64()]).toEqual(['aGVsbG8=', 'aGVsbG8=']);
    expect(
      await langfuse.media.resolveReferences({ obj: JSON.parse(JSON.stringify(input)), resolveWith: 'base64DataUri' }),
    ).toEqual({ image: 'data:image/png;base64,aGVsbG8=' });
  });

  test('runs on local data are experiments too', async ({ project }) => {
    const { langfuse, settled } = await setUp(project);
    const data = range(6).map((n) => ({ input: { n }, expectedOutput: 'yes' }));
    const ids = [];
    for (const answer of ['yes', 'no']) {
      await langfuse.experiment.run({
        name: 'local',
        runName: answer,
        data,
        task: async ({ input }) => (answer === 'no' && input.n < 2 ? Promise.reject(new Error('Boom')) : answer),
        evaluators,
      });
      ids.push((await settled(answer, { itemCount: 6, runs: { right: { done: 6 } } })).id);
    }
    expect((await project.compare(ids[1], ids[0], 'delta pairs')).right).toMatchObject({ delta: -1, pairs: 6 });
  });

  test("a NaN, which Python's SDK sends as text, costs one result and not the metric", async ({ project }) => {
    const { langfuse, settled } = await setUp(project);
    const data = range(3).map((input) => ({ input }));
    const faithful = async ({ input }) => ({ name: 'faithful', value: [1, 0, 'NaN'][input] });

    await langfuse.experiment.run({ name: 'nan', runName: 'nan', data, task: async () => 'a', evaluators: [faithful] });

    const { id } = await settled('nan', { runs: { faithful: { done: 3 } } });
    const { runs } = await project.api.node(id, 'runs { summary { mean errors } }');
    expect(runs).toEqual([{ summary: { mean: 0.5, errors: 1 } }]);
  });
});
