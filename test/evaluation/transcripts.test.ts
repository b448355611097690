// An output's conversation and spans reach the evaluators that ask for them, on every path, and no others.
import { setTimeout as sleep } from 'node:timers/promises';
import { trace } from '@opentelemetry/api';
import { expect } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { range, testWith } from '../support/project.ts';
import { newTraceId, send, span, spanIdOf } from '../support/traces.ts';

const PLUGINS = `
  const roles = (messages) => messages?.map(({ role }) => role[0]).join('');
  const evaluate = ({ transcript, spans }) => ({ score: 1, explanation: roles(transcript) + ' ' + spans?.length });
  const anyConfig = { '~standard': { version: 1, vendor: 'test', validate: (value) => ({ value }) } };
  const probe = (kind, fields) => ({ kind, version: '1', description: 'Says what it got.', evaluate, ...fields });
  export default [
    probe('blind'),
    probe('needing', { needs: ['transcript'] }),
    probe('choosing', { config: anyConfig, reads: ({ parts = [] }) => parts }),
    probe('in_metadata', { evaluate: ({ outputMetadata }) => ({ score: 1, explanation: String(roles(outputMetadata.transcript)) }) }),
    { kind: 'longest', version: '1', description: 'The most messages.', needs: ['transcript'],
      evaluateRun: (items) => Math.max(...items.map(({ transcript }) => transcript.length)) },
  ];`;
const UNAWARE = `export default { kind: 'unaware', version: '1', description: 'Says what it got.',
  evaluate: (sample) => ({ score: 1, explanation: String(JSON.stringify(sample).includes('One moment')) }) };`;
const test = testWith({ pluginFolders: [folderWith({ 'probes.mjs': PLUGINS, 'unaware.mjs': UNAWARE })] }).extend({
  async client({ api, project }, use) {
    const client = await connect({ url: api.url, project: project.slug, quiet: true });
    await use(client);
    await client.close();
  },
});

const CALL = { id: 'a', type: 'function', function: { name: 'refund', arguments: '{"id":7}' } };
const CHAT = [
  { role: 'user', content: 'Refund order 7' },
  { role: 'assistant', content: 'One moment', tool_calls: [CALL] },
  { role: 'tool', tool_call_id: 'a', content: 'Sent' },
  { role: 'assistant', content: 'Done' },
];
const REFUND = { name: 'refund', arguments: { id: 7 }, result: 'Sent' };
const ROOT = { 'input.value': 'Refund order 7', 'output.value': 'Done' };

/** The attributes of the model call that gave the message at `at`. */
const modelCall = (
  at,
  usage = { 'gen_ai.usage.input_tokens': 100, 'gen_ai.usage.output_tokens': 10, 'gen_ai.usage.cost': 0.25 },
) => ({
  'gen_ai.operation.name': 'chat',
  'gen_ai.input.messages': JSON.stringify(CHAT.slice(0, at)),
  'gen_ai.output.messages': JSON.stringify([CHAT[at]]),
  ...usage,
});
const spansOf = (traceId, root = {}, last = modelCall(3)) => [
  span(traceId, 1, 0, { ...ROOT, ...root }, { ms: 900 }),
  span(traceId, 2, 1, modelCall(1), { at: 100 }),
  span(traceId, 3, 1, last, { at: 300 }),
];

const explanations = async (project, run) =>
  Object.values(await project.results(run.id, 'explanation')).map(({ explanation }) => explanation);
const outputsOf = async ({ api }, id, selection) =>
  (await api.node(id, `outputs { nodes { ${selection} } }`)).outputs.nodes;
const itemsOf = (count) => range(count).map((at) => ({ key: `k${at}`, input: 'Refund order 7' }));

test('an experiment gives each evaluator the parts that it asks for', async ({ project }) => {
  const traceId = newTraceId();
  await send(project, ...spansOf(traceId));
  const items = itemsOf(4).map((item, at) => ({
    ...item,
    evalType: 'choosing',
    metadata: { params: { parts: at % 2 ? [] : ['transcript'] } },
  }));
  const id = await project.experiment(await project.dataset(items), [
    { itemKey: 'k0', transcript: CHAT },
    { itemKey: 'k1', output: 'Done' },
    { itemKey: 'k2', output: 'Done', traceId },
    // As a release before transcripts stored a file's column.
    { itemKey: 'k3', output: 'Done', metadata: { transcript: CHAT } },
  ]);
  const kinds = ['blind', 'needing', 'choosing', 'by_eval_type', 'in_metadata', 'unaware', 'longest'];
  const configs = { choosing: { parts: ['spans'] } };
  const runs = await project.score(
    id,
    await Promise.all(kinds.map((kind) => project.evaluator(kind, kind, configs[kind]))),
  );
  const none = 'undefined undefined';
  expect(await Promise.all(kinds.slice(0, -1).map((kind) => explanations(project, runs[kind])))).toEqual([
    [none, none, none, none],
    ['uata undefined', 'ua undefined', 'uata undefined', 'uata undefined'],
    [none, none, 'undefined 3', none],
    ['uata undefined', none, 'uata undefined', none],
    ['uata', 'undefined', 'undefined', 'uata'],
    ['false', 'false', 'false', 'true'],
  ]);
  expect((await project.api.node(id, 'experimentMetrics { value }')).experimentMetrics).toEqual([{ value: 4 }]);

  const [recorded, plain, ...others] = await outputsOf(
    project,
    id,
    'output toolCalls { name arguments result } transcript { role toolName toolCalls { id } }',
  );
  expect(recorded).toMatchObject({ output: 'Done', toolCalls: [REFUND] });
  expect(recorded.transcript.slice(1, 3)).toMatchObject([{ toolCalls: [{ id: 'a' }] }, { toolName: 'refund' }]);
  expect([plain, ...others].map(({ transcript }) => transcript)).toEqual([
    null,
    recorded.transcript,
    recorded.transcript,
  ]);

  await expect(
    project.record(id, [{ itemKey: 'k0', transcript: [CHAT[0], CHAT[3]], toolCalls: [REFUND] }]),
  ).rejects.toThrow(/transcript cannot change/);
  await expect(project.record(id, [{ itemKey: 'k1', transcript: [CHAT[0], 7] }])).rejects.toThrow(
    'outputs[0]: transcript has 7 as message 2.',
  );
});

test('the calls that count are all that the application made, and none from its input', async ({ project }) => {
  const calling = (name, id) => [
    { role: 'assistant', tool_calls: [{ id, function: { name, arguments: '{}' } }] },
    { role: 'tool', tool_call_id: id, content: 'Done' },
  ];
  const history = [...CHAT, { role: 'user', content: 'And order 8' }];
  const goesOn = (...messages) => [...history, ...messages, CHAT[3]];
  const expecting = (expected_tool_calls) => ({ metadata: { expected_tool_calls } });
  const cases = {
    idle: [{ input: { messages: history }, ...expecting(['refund']) }, { transcript: goesOn() }],
    asked: [{ input: { history: CHAT, question: 'And order 8' }, ...expecting(['refund']) }, { transcript: goesOn() }],
    reference: [
      { input: history, ...expecting(goesOn(...calling('mail', 'b'))) },
      { transcript: goesOn(...calling('mail', 'c')) },
    ],
    // The same call as the history's, but made anew.
    again: [{ input: history, ...expecting(['refund']) }, { transcript: [history.at(-1), ...CHAT.slice(1)] }],
    whole: [{ input: CHAT, ...expecting(['refund']) }, { transcript: CHAT }],
    lastStep: [
      { input: 'Tidy up', ...expecting(['mail']) },
      {
        transcript: [CHAT[0], ...calling('erase', 'b'), ...calling('mail', 'c'), CHAT[3]],
        toolCalls: [{ name: 'mail', success: false }],
      },
    ],
  };
  const entries = Object.entries(cases);
  const id = await project.experiment(
    await project.dataset(entries.map(([key, [item]]) => ({ key, ...item }))),
    entries.map(([itemKey, [, output]]) => ({ itemKey, ...output })),
  );
  const outputs = await outputsOf(project, id, 'toolCalls { name success }');
  expect(outputs.map(({ toolCalls }) => toolCalls.map(({ name }) => name).join())).toEqual([
    '',
    '',
    'mail',
    'refund',
    'refund',
    'erase,mail',
  ]);
  expect(outputs.at(-1).toolCalls[1].success).toBe(false);

  const { calls } = await project.score(id, [
    await project.evaluator('calls', 'tool_calls', { extra_calls: 'forbid' }),
  ]);
  expect(Object.values(await project.results(calls.id, 'score')).map(({ score }) => score)).toEqual([0, 0, 1, 1, 1, 0]);
});

test('an output takes from its trace only what is whole, and not given', async ({ project }) => {
  const unpriced = modelCall(3, { 'gen_ai.usage.input_tokens': 100, 'gen_ai.usage.output_tokens': 10 });
  const filled = {
    output: 'Done',
    inputTokens: 200,
    outputTokens: 20,
    costUsd: 0.5,
    toolCalls: [{ name: 'refund' }],
    status: 'OK',
  };
  const noUsage = { inputTokens: null, outputTokens: null, costUsd: null };
  const cases = [
    [{}, filled],
    [{ last: unpriced }, { ...filled, costUsd: null }],
    [{ last: modelCall(3, {}) }, { ...filled, ...noUsage }],
    [{ spanCount: 4 }, { ...filled, ...noUsage, toolCalls: null }],
    [{ spanCount: undefined }, { ...filled, ...noUsage, toolCalls: null }],
    [
      { costUsd: 2, toolCalls: [] },
      { ...filled, costUsd: 2 },
    ],
    [{ toolCalls: [{ name: 'other' }] }, { ...filled, toolCalls: [{ name: 'other' }] }],
    [
      { inputTokens: 900, outputTokens: 90 },
      { ...filled, inputTokens: 900, outputTokens: 90, costUsd: null },
    ],
    [{ transcript: [CHAT[0], CHAT[3]] }, filled],
    [{ output: null }, { ...filled, output: null, toolCalls: null, status: 'FAILED' }],
  ].map(([{ last, ...given }, expected], at) => ({
    last,
    expected,
    output: { itemKey: `k${at}`, output: 'Done', traceId: newTraceId(), spanId: spanIdOf(1), spanCount: 3, ...given },
  }));
  await send(project, ...cases.flatMap(({ output, last }) => spansOf(output.traceId, {}, last)));
  const id = await project.experiment(
    await project.dataset(itemsOf(cases.length)),
    cases.map(({ output }) => output),
  );
  expect(await outputsOf(project, id, 'output inputTokens outputTokens costUsd toolCalls { name } status')).toEqual(
    cases.map(({ expected }) => expected),
  );
  const lengths = (await outputsOf(project, id, 'transcript { role }')).map(({ transcript }) => transcript?.length);
  expect([lengths[0], lengths[3], lengths[7]]).toEqual([4, undefined, 4]);
});

test('a report shows how a worse case ended, and the command line shows all of it', async ({ api, project }) => {
  const dataset = await project.dataset(itemsOf(1));
  const evaluator = await project.evaluator('tools', 'tool_call_success');
  const refused = [...CHAT, ...CHAT.with(2, { ...CHAT[2], content: 'Error: paid twice' })];
  const baseline = await project.experiment(dataset, [{ itemKey: 'k0', transcript: CHAT }]);
  const candidate = await project.experiment(dataset, [{ itemKey: 'k0', transcript: refused }], { name: 'new' });
  for (const id of [baseline, candidate]) await project.score(id, [evaluator]);

  const { comparison } = await api.node(candidate, `comparison(baselineId: "${baseline}") { report { text } }`);
  expect(comparison.report.text).toMatch(
    /The conversation in new\n +… +2 earlier lines.*\n +calls +refund {"id":7}\n +result +refund: Sent\n/,
  );
  const { stdout } = await commandFor(project, folderWith())('show new k0');
  expect(stdout).toMatch(
    /Conversation\n +user +Refund order 7\n[\s\S]*refund: Error: paid twice[\s\S]*tools +0.000 +failed/,
  );
});

test('scoring waits for the spans that a task is known to have begun', async ({ project }) => {
  const traceId = newTraceId();
  const [root, ...inner] = spansOf(traceId);
  await send(project, root);
  const output = { itemKey: 'k0', output: 'Done', traceId, spanCount: 3 };
  const id = await project.experiment(await project.dataset(itemsOf(1)), [output]);
  const reading = outputsOf(project, id, 'sample(parts: [TRANSCRIPT, SPANS])');
  await sleep(300);
  await send(project, ...inner);
  expect(await reading).toMatchObject([{ sample: { spans: { length: 3 }, transcript: { length: 4 } } }]);
});

async function tracedAgent() {
  const tracer = trace.getTracer('agent');
  tracer.startSpan('chat', { attributes: modelCall(1), startTime: Date.now() - 50 }).end(Date.now() - 40);
  // As a stream's does, this span ends after the task has returned.
  const last = tracer.startSpan('chat', { attributes: modelCall(3) });
  setTimeout(() => last.end(), 30);
  return 'Done';
}

test("the SDK's evaluators, here and on the server, see what the task's own spans say", async ({ client, project }) => {
  const seen = [];
  const local = { name: 'local', reads: ['spans', 'transcript'], evaluate: (sample) => seen.push(sample) > 0 };
  const longest = { name: 'longest', needs: ['transcript'], evaluateRun: (items) => items[0].transcript.length };
  const result = await client.runExperiment({
    ...{ name: 'agent', data: itemsOf(2), git: false },
    task: ({ key }) => (key === 'k0' ? tracedAgent() : { transcript: CHAT }),
    evaluators: [local, 'tool_call_success', { kind: 'choosing', config: { parts: ['spans', 'transcript'] } }],
    runEvaluators: [longest],
  });
  const [traced, returned] = seen.sort((a, b) => a.key.localeCompare(b.key));
  expect(traced).toMatchObject({ toolCalls: [REFUND], tokens: { total: 220 }, costUsd: 0.5, spans: { length: 3 } });
  expect(returned).toMatchObject({ output: 'Done', toolCalls: [REFUND], transcript: traced.transcript });
  expect(result).toMatchObject({
    metrics: { tool_call_success: { mean: 1, scored: 2 } },
    experimentMetrics: { longest: 4 },
  });
  const { run } = await project.api.node(result.id, 'run(name: "choosing") { id }');
  expect(await explanations(project, run)).toEqual(['uata 3', 'uata 1']);
});

test('a baseline that took nothing from its traces still lets its successor pass', async ({ client }) => {
  const evaluators = ['exact_match', 'tool_call_success', { kind: 'cost', config: { max_usd: 0.01 } }];
  const options = { data: itemsOf(10).map((item) => ({ ...item, expectedOutput: 'Done' })), evaluators, git: false };
  await client.runExperiment({ ...options, name: 'old', task: () => 'Done' });
  const gate = { baseline: 'old', policy: { regression: {} } };
  const result = await client.runExperiment({ ...options, ...gate, name: 'new', task: tracedAgent });
  expect(result).toMatchObject({ passed: true, metrics: { cost: { scored: 10 } } });
});

test('a trace, a span, a session and an interaction each have a conversation', async ({ api, project }) => {
  const entries = [{ kind: 'needing' }];
  const { id: metricsSetId } = await api.mutate('createMetricsSet', { projectId: project.id, name: 'live', entries });
  const traceId = newTraceId();
  const session = { 'session.id': 'chat' };
  const thanks = span(
    newTraceId(),
    1,
    0,
    { ...session, 'input.value': 'Thanks', 'output.value': 'Welcome' },
    { at: 2_000 },
  );
  await send(project, ...spansOf(traceId, session), thanks);
  const common = { projectId: project.id, metricsSetId };
  const interactions = [];
  for (const subject of [
    { traceIds: [traceId] },
    { spans: [{ traceId, spanId: spanIdOf(2) }] },
    { sessionIds: ['chat'] },
  ])
    interactions.push(...(await api.mutate('scoreLive', { ...common, ...subject })));
  const history = [CHAT[0], CHAT[3]];
  interactions.push(
    await api.mutate('submitLiveInteraction', { ...common, history, question: 'Thanks', answer: 'Welcome' }),
  );
  for (const [at, roles] of ['uata', 'ua', 'uataua', 'uaua'].entries()) {
    const read = () => api.node(interactions[at].id, 'scores { explanation } transcript { role }');
    await expect
      .poll(read)
      .toMatchObject({ scores: [{ explanation: `${roles} undefined` }], transcript: { length: roles.length } });
  }
});

test("an arena's scorer is given the prompt and the answer as a conversation", async ({ api, project }) => {
  const input = {
    datasetId: await project.dataset(itemsOf(1)),
    name: 'a',
    models: [{ model: 'mock:echo' }],
    scorer: 'needing',
  };
  const { id } = await api.mutate('startArena', input);
  for await (const _ of api.subscribe(`subscription { arenaProgress(id: "${id}") { status } }`));
  const { entries } = await api.node(id, 'entries { experiment { run(name: "accuracy") { id } } }');
  expect(await explanations(project, entries[0].experiment.run)).toEqual(['ua undefined']);
});
