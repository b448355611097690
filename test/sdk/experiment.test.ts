import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect as connectSocket, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { trace } from '@opentelemetry/api';
import { describe, expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { connect, graphql } from '../../src/sdk/index.ts';
import { runNode } from '../support/cli.ts';
import { firstEvent } from '../support/events.ts';
import { folderWith } from '../support/files.ts';
import { range, test as withProject } from '../support/project.ts';

const test = withProject.extend({
  async client({ api, project }, use) {
    const client = await connect({ url: api.url, project: project.slug, quiet: true });
    await use(client);
    await client.close();
  },
});
const sums = (count) => range(count).map((at) => ({ key: `k${at}`, input: [at, 1], expectedOutput: at + 1 }));
const add = ({ input: [a, b] }) => a + b;
const basics = { name: 'adder', data: sums(10), task: add, evaluators: ['exact_match'], git: false, tracing: false };

describe('runExperiment', () => {
  test('makes a full experiment of local data, with local and server evaluators, and gates it', async ({ client }) => {
    const seen = [];
    const even = ({ output }) => output % 2 === 0;
    const largest = (items) =>
      Math.max(...items.map(({ output, results }) => (results.exact_match.passed ? output : 0)));
    const options = { ...basics, evaluators: ['exact_match', even], runEvaluators: [largest], trials: 2 };
    const first = await client.runExperiment({ ...options, name: 'v1', task: (item) => seen.push(item) && add(item) });
    expect(first).toMatchObject({
      passed: undefined,
      metrics: { exact_match: { mean: 1 }, even: { mean: 0.5, scored: 20 } },
      experimentMetrics: { largest: 10 },
    });
    expect(Object.keys(seen[0])).not.toContain('expectedOutput');

    const second = await client.runExperiment({
      ...options,
      name: 'v2',
      task: (item) => add(item) + 2,
      baseline: 'v1',
      policy: { regression: {} },
    });
    expect([second.passed, second.comparison.metrics.map(({ name, status }) => [name, status]).sort()]).toEqual([
      false,
      [
        ['even', 'UNCHANGED'],
        ['exact_match', 'REGRESSION'],
      ],
    ]);
    expect(inspect(second)).toMatch(/^Gate failed: v2 against v1/);
    expect(() => second.assertPassed()).toThrow('Gate failed');
    expect((await client.check('v1', { policy: 'exact_match: {min: 1}' })).passed).toBe(true);
    expect((await client.compare('v2', 'v1')).sharedItems).toBe(10);
  });

  test('keeps a row for a task that fails in any way, and an evaluator that throws gives no score', async ({
    api,
    client,
  }) => {
    const tasks = [
      () => Promise.reject(new RangeError('Boom')),
      () => new Promise(() => {}),
      () => 10n,
      () => undefined,
      () => ({ output: 1, usage: { inputTokens: -5 } }),
      () => ({ output: 6, documents: [{ id: 7, text: 'Six', url: '/six' }], usage: { costUsd: 0.01 } }),
    ];
    const broken = { name: 'broken', evaluate: () => JSON.parse('{') };
    const result = await client.runExperiment({
      ...basics,
      data: sums(6),
      task: ({ input }) => tasks[input[0]](),
      timeoutMs: 200,
      evaluators: ['exact_match', broken],
    });
    expect(result).toMatchObject({
      outputs: { recorded: 6, failed: 5 },
      metrics: { exact_match: { mean: expect.closeTo(1 / 6) }, broken: { errors: 1, missing: 5 } },
    });
    const says = (words) => ({ error: expect.stringContaining(words) });
    expect(
      (await api.node(result.id, 'outputs { nodes { error costUsd documents { id metadata } } }')).outputs.nodes,
    ).toMatchObject([
      ...[
        says('RangeError: Boom'),
        says('within 200 ms'),
        says('JSON cannot hold'),
        { error: null },
        says('inputTokens is -5'),
      ],
      { costUsd: 0.01, documents: [{ id: '7', metadata: { url: '/six' } }] },
    ]);
  });

  test('checks its evaluators and its policy before any task runs', async ({ client }) => {
    const task = () => expect.unreachable();
    await expect(client.runExperiment({ ...basics, task, evaluators: ['exact_mach'] })).rejects.toThrow(
      'Did you mean "exact_match"',
    );
    await expect(client.runExperiment({ ...basics, task, evaluators: [() => true] })).rejects.toThrow('needs a name');
    await expect(client.runExperiment({ ...basics, task, policy: { exact_match: { mn: 1 } } })).rejects.toThrow(
      'Did you mean "min"',
    );
    await expect(client.runExperiment({ ...basics, task, polcy: {} })).rejects.toThrow('Did you mean "policy"');
    await client.dataset('golden', {});
    await expect(client.runExperiment({ ...basics, task, dataset: 'golden' })).rejects.toThrow(
      'holds cases of its own',
    );
    await expect(client.experiment('adder')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  test('resumes with only what is missing or failed', async ({ client }) => {
    const [stop, ran] = [new AbortController(), []];
    const flaky = (item) =>
      item.key === 'k6'
        ? (stop.abort() ?? new Promise(() => {}))
        : item.key === 'k2'
          ? Promise.reject(new Error('Once'))
          : add(item);
    await expect(
      client.runExperiment({ ...basics, task: flaky, concurrency: 1, signal: stop.signal }),
    ).rejects.toMatchObject({ code: 'INTERRUPTED' });
    const result = await client.runExperiment({
      ...basics,
      task: (item) => ran.push(item.key) && add(item),
      resume: true,
    });
    expect([ran, result.metrics.exact_match.mean]).toEqual([['k2', 'k6', 'k7', 'k8', 'k9'], 1]);
    await expect(client.runExperiment({ ...basics, data: sums(9), trials: 2, resume: true })).rejects.toThrow(
      'differs in its trials and data',
    );
  });

  test("gives each item a trace, with the task's own spans inside", async ({ api, client }) => {
    const task = (item) =>
      trace.getTracer('app').startActiveSpan(`add ${item.key}`, async (span) => {
        await sleep(5);
        span.end();
        return add(item);
      });
    const { id } = await client.runExperiment({ ...basics, data: sums(3), task, tracing: true });
    const { outputs } = await api.node(
      id,
      'outputs { nodes { spanId trace { input spans { nodes { name parentSpanId } } } } }',
    );
    for (const [at, { spanId, trace: own }] of outputs.nodes.entries()) {
      expect([own.input, own.spans.nodes.filter(({ parentSpanId }) => parentSpanId)]).toEqual([
        [at, 1],
        [{ name: `add k${at}`, parentSpanId: spanId }],
      ]);
    }
  });

  test('loses no output to a brief outage, and gives one error for a long one', async ({ api, project }) => {
    const sockets = new Set();
    let down = false;
    const proxy = createServer((socket) => {
      if (down) return socket.destroy();
      const upstream = connectSocket(new URL(api.url).port, '127.0.0.1');
      for (const end of [socket, upstream]) sockets.add(end.on('error', () => {}));
      socket.pipe(upstream).pipe(socket);
    });
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
    const client = await connect({
      url: `http://127.0.0.1:${proxy.address().port}`,
      project: project.slug,
      quiet: true,
      outageMs: 3000,
    });
    onTestFinished(() => client.close());
    const withOutage = (ms) => async (item) => {
      if (item.key === 'k3') {
        down = true;
        for (const socket of sockets) socket.destroy();
        setTimeout(() => {
          down = false;
        }, ms).unref();
      }
      return sleep(10, add(item));
    };
    expect((await client.runExperiment({ ...basics, task: withOutage(700) })).metrics.exact_match.mean).toBe(1);
    await expect(client.runExperiment({ ...basics, task: withOutage(60_000) })).rejects.toMatchObject({
      code: 'UNREACHABLE',
    });
    await expect(connect({ url: client.url })).rejects.toThrow(/^Cannot reach Evalgraph at/);
  });
});

test('datasets, media, live traffic and any other operation', async ({ client }) => {
  const dataset = await client.dataset('photos', { description: 'Pets' });
  const { referenceString } = await client.uploadMedia(Buffer.from('meow'), 'image/png');
  await dataset.upsert([
    { key: 'a', input: { image: referenceString } },
    { key: 'old', input: 'x' },
  ]);
  await dataset.archive(['old']);
  const task = async ({ mediaReferences: [{ media }] }) => (await fetch(media.url)).text();
  expect(
    (await client.runExperiment({ name: 'look', dataset: 'photos', task, evaluators: ['contains:substring=meow'] }))
      .metrics.contains,
  ).toMatchObject({ mean: 1, scored: 1 });

  const updates = client.liveUpdates({ status: ['SCORED'] });
  const submit = () => client.submitLiveInteractions([{ question: 'Why?', answer: 'So.' }]);
  const update = await firstEvent(updates, submit, { timeout: 20_000 });
  expect(update).toMatchObject({ question: 'Why?' });
  await updates.return();
  expect(
    await dataset.promoteLiveInteractions([{ liveInteractionId: update.id, expectedOutput: 'Because.' }]),
  ).toMatchObject({ created: 1, forked: true });
  const inputs = [];
  for await (const { input } of dataset.items()) inputs.push(input);
  expect(inputs).toEqual([{ image: referenceString }, 'Why?']);
  expect(
    await client.request(
      graphql('query ($slug: String!) { project(slug: $slug) { dataset(name: "photos") { description } } }'),
      { slug: client.project },
    ),
  ).toEqual({ project: { dataset: { description: 'Pets' } } });
});

test('importing the SDK and using a server loads none of the server', async ({ api }) => {
  const folder = folderWith({
    'hooks.mjs': `export const resolve = async (name, context, next) => { const found = await next(name, context); if (/dist\\/(server|db|features)\\/|prisma|opentelemetry/.test(found.url)) throw new Error(found.url); return found; };`,
  });
  writeFileSync(
    join(folder, 'main.mjs'),
    `(await import('node:module')).register('./hooks.mjs', import.meta.url);
    const client = await (await import(${JSON.stringify(packagePath('dist/sdk/index.js'))})).connect({ url: '${api.url}' }); console.log(client.project); await client.close();`,
  );
  expect(await runNode([join(folder, 'main.mjs')])).toMatchObject({ code: 0, stdout: 'default\n' });
});

test('the RAG example runs, and its gate passes', async ({ api, project }) => {
  const run = await runNode([packagePath('examples/support-bot/evaluate.js')], {
    env: { EVALGRAPH_URL: api.url, EVALGRAPH_PROJECT: project.slug },
  });
  expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Gate passed: stemmed against keywords/) });
});
