import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { connect } from '../../src/sdk/index.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { Project, range, testWith } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span, spanIdOf, traceOf } from '../support/traces.ts';

const model = await startModel(() => ({ reason: 'So it seems.', passed: true, score: 1 }));
// Each call uses 1,000 input tokens, and so costs $1.
const configWith = (budgets) => `
providers: [{id: lab, kind: openai_compatible, base_url: "${model.url}", retry: {attempts: 1}}]
judge: {provider: lab, model: j}
pricing: {models: {j: {input_usd_per_mtok: 1000, output_usd_per_mtok: 0}}}
budgets: ${budgets}
plugins: [plugins]`;
const folder = folderWith({
  'capped.yaml': configWith('{max_live_usd_per_day: 2}'),
  'one-call.yaml': configWith('{max_live_usd_per_day: 5}').replace('retry:', 'rate_limit: {concurrency: 1}, retry:'),
  'uncapped.yaml': configWith('{max_run_usd: 1}'),
  'plugins/echo.js': `
    const echo = { version: '1', description: 'Shows its sample.', evaluate: (sample) => ({ score: 1, explanation: JSON.stringify(sample) }) };
    export default [{ ...echo, kind: 'echo' }, { ...echo, kind: 'echo_spans', needs: ['spans'] }];`,
});
const test = testWith({ configFile: join(folder, 'capped.yaml') });
const JUDGE = { name: 'polite', kind: 'llm_judge', config: { rubric: 'Is it polite?' } };

/** Gives a function that scores subjects with these entries, through the SDK. */
async function scorer({ api, id: projectId, slug }, entries) {
  await api.mutate('createMetricsSet', { projectId, name: 'live', entries });
  const client = await connect({ url: api.url, project: slug });
  onTestFinished(() => client.close());
  return (subjects) => client.scoreLive({ ...subjects, metricsSet: 'live' });
}

const sampleOf = ({ results }, name = 'echo') => JSON.parse(results.find((one) => one.name === name).explanation);
const kind = (name) => ({ 'openinference.span.kind': name });
const usage = { 'gen_ai.request.model': 'j', 'gen_ai.usage.input_tokens': 1000, 'gen_ai.usage.output_tokens': 5 };
const turn = (id, question, answer, at = 0) => [
  span(id, 1, 0, { 'input.value': question, 'output.value': answer, 'session.id': 'chat' }, { at }),
  span(id, 2, 1, { ...kind('AGENT'), 'input.value': 'Plan', 'output.value': 'Planned' }, { at: at + 1, ms: 40 }),
  span(id, 3, 2, { ...kind('LLM'), ...usage }, { at: at + 2, ms: 10 }),
  span(id, 4, 2, { ...kind('TOOL'), 'tool.name': 'inner' }, { at: at + 20, ms: 10 }),
  span(id, 5, 1, { ...kind('TOOL'), 'tool.name': 'outer' }, { at: at + 50, ms: 10 }),
];

test('a trace, a span and a session each become a sample, with spans only where they are needed', async ({
  api,
  project,
}) => {
  const first = newTraceId();
  const second = newTraceId();
  await send(project, ...turn(second, 'And Monday?', 'Yes.', 1_000), ...turn(first, 'Sunday?', 'No.'));
  const score = await scorer(project, [{ kind: 'echo' }, { kind: 'echo_spans' }]);

  const [trace, step, session] = await score({
    traceIds: [first.toUpperCase()],
    spans: [{ traceId: first, spanId: spanIdOf(2) }],
    sessionIds: ['chat'],
  });

  const tools = (...names) => names.map((name) => ({ name }));
  expect(sampleOf(trace)).toMatchObject({
    ...{ input: 'Sunday?', output: 'No.', toolCalls: tools('inner', 'outer') },
    ...{ latencyMs: 100, tokens: { input: 1000, output: 5, total: 1005 }, costUsd: 1 },
  });
  expect([sampleOf(trace).metadata, sampleOf(trace).spans]).toEqual([{}, undefined]);
  expect(sampleOf(step)).toMatchObject({
    input: 'Plan',
    output: 'Planned',
    toolCalls: tools('inner'),
    latencyMs: 40,
    costUsd: 1,
  });
  expect(sampleOf(session)).toMatchObject({
    input: {
      history: [
        { role: 'user', content: 'Sunday?' },
        { role: 'assistant', content: 'No.' },
      ],
      question: 'And Monday?',
    },
    ...{ output: 'Yes.', latencyMs: 200, costUsd: 2 },
  });
  expect([trace, step, session].map((one) => sampleOf(one, 'echo_spans').spans.length)).toEqual([5, 3, 10]);

  expect(
    await traceOf(
      project,
      first,
      `liveInteraction { id question metadata } liveInteractions { id } span(spanId: "${spanIdOf(2)}") { scores { name } }`,
    ),
  ).toEqual({
    liveInteraction: {
      id: trace.id,
      question: 'Sunday?',
      metadata: { latency_ms: 100, cost_usd: 1, total_tokens: 1005 },
    },
    liveInteractions: expect.arrayContaining([trace, step, session].map(({ id }) => ({ id }))),
    span: { scores: [{ name: 'echo' }, { name: 'echo_spans' }] },
  });
  expect((await api.node(project.id, 'scores(filter: {sessionId: "chat"}) { totalCount }')).scores.totalCount).toBe(2);

  await api.act('deleteTrace', (await traceOf(project, first, 'id')).id);
  const [again] = await score({ interactionIds: [trace.id] });
  expect(sampleOf(again)).toMatchObject({ input: 'Sunday?', output: 'No.', latencyMs: 100 });
  expect(again.results[1]).toMatchObject({ name: 'echo_spans', status: 'SKIPPED', score: null });
});

test("an experiment's outputs have the spans of their traces, also through by_eval_type", async ({ project }) => {
  const traceId = newTraceId();
  const late = newTraceId();
  await send(project, ...turn(traceId, 'Sunday?', 'No.'));
  const outputs = [
    { itemKey: 'trace', output: 'No.', traceId },
    { itemKey: 'span', output: 'No.', traceId, spanId: spanIdOf(2) },
    { itemKey: 'late', output: 'No.', traceId: late },
    { itemKey: 'untraced', output: 'No.' },
  ];
  const dataset = await project.dataset(outputs.map(({ itemKey: key }) => ({ key, input: key })));
  const evaluators = [
    await project.evaluator('direct', 'echo_spans'),
    await project.evaluator('typed', 'by_eval_type', { default: 'echo_spans' }),
  ];
  const scoring = project.score(await project.experiment(dataset, outputs), evaluators);
  await sleep(500);
  await send(project, span(late, 1));

  for (const run of Object.values(await scoring)) {
    const results = await project.results(run.id, 'status explanation');
    const counts = ['trace', 'span', 'late'].map((key) => JSON.parse(results[key].explanation).spans.length);
    expect([...counts, results.untraced.status]).toEqual([5, 3, 1, 'SKIPPED']);
  }
  expect(Object.keys(await scoring)).toHaveLength(2);
});

test('a trace without an answer scores 0 only if it reported an error', async ({ api, project }) => {
  const failed = newTraceId();
  const silent = newTraceId();
  await send(project, span(failed, 1, 0, {}, { status: { code: 2, message: 'Boom' } }), span(silent, 1));
  const score = await scorer(project, [JUDGE]);

  const scored = await score({ traceIds: [failed, silent] });

  expect(scored.map(({ results }) => results)).toMatchObject([
    [{ status: 'SCORED', explanation: 'The application failed: Boom', score: { value: 0, passed: false } }],
    [{ status: 'SKIPPED' }],
  ]);
  expect(await api.node(project.id, 'judgeCalibrations { kind }')).toEqual({ judgeCalibrations: [] });
});

test('a request that names something unknown queues nothing', async ({ api, project }) => {
  const traceId = newTraceId();
  await send(project, span(traceId, 1));
  const score = await scorer(project, [{ kind: 'echo' }]);
  const foreign = await api.mutate('submitLiveInteraction', {
    projectId: (await Project.create(api)).id,
    question: 'Q',
    answer: 'A',
  });

  await expect(score({ traceIds: [traceId], spans: [{ traceId, spanId: 'ff' }] })).rejects.toThrow(
    'spans[0]: the project has no span "ff"',
  );
  await expect(score({ sessionIds: ['gone'] })).rejects.toThrow('sessionIds[0]: the project has no session');
  await expect(score({ traceIds: [traceId], interactionIds: [foreign.id] })).rejects.toThrow('live interaction');
  await expect(score({})).rejects.toThrow('nothing to score');
  expect((await api.node(project.id, 'liveInteractions { totalCount }')).liveInteractions.totalCount).toBe(0);
});

test('skips and errors are results, and no list, filter or calibration takes them for scores', async ({
  api,
  project,
}) => {
  const traceId = newTraceId();
  await send(project, ...turn(traceId, 'CASE-refused', 'No.'));
  const reply = model.reply;
  onTestFinished(() => Object.assign(model, { reply }));
  model.reply = () => ({ status: 400 });
  const unpriced = { ...JUDGE, name: 'unpriced', config: { ...JUDGE.config, model: 'other' } };
  const score = await scorer(project, [{ kind: 'exact_match' }, JUDGE, unpriced, { kind: 'echo' }]);

  await score({ traceIds: [traceId] });
  const [{ id, results }] = await score({ traceIds: [traceId] });

  expect(results.slice(1)).toEqual([
    { name: 'exact_match', status: 'SKIPPED', explanation: expect.stringContaining('expected output'), score: null },
    { name: 'polite', status: 'ERROR', explanation: expect.stringContaining('HTTP 400'), score: null },
    { name: 'unpriced', status: 'ERROR', explanation: expect.stringContaining('no known price'), score: null },
  ]);
  expect(await api.node(id, 'scores { name } unscored { status } trace { scores { name } }')).toEqual({
    scores: [{ name: 'echo' }],
    unscored: [{ status: 'SKIPPED' }, { status: 'ERROR' }, { status: 'UNAVAILABLE' }],
    trace: { scores: [{ name: 'echo' }] },
  });
  expect(
    await api.node(
      project.id,
      'scores { totalCount } traces(filter: {score: {name: "polite"}}) { totalCount } judgeCalibrations { kind }',
    ),
  ).toEqual({
    scores: { totalCount: 1 },
    traces: { totalCount: 0 },
    judgeCalibrations: [],
  });
});

test("the daily cap outlasts a process, is each project's own, and what it left can be scored later", async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const warnings = [];
  const log = Object.assign(createLogger('silent'), { warn: (message) => warnings.push(message) });
  let server: Awaited<ReturnType<typeof startTestServer>>;
  const restart = async (file) => {
    await server?.close();
    server = await startTestServer({ database, threads: 1, log, configFile: join(folder, file) });
  };
  await restart('capped.yaml');
  onTestFinished(() => server.close());
  const judged = async () => {
    const { id: projectId } = await Project.create(server.api);
    const set = await server.api.mutate('createMetricsSet', { projectId, name: 'live', entries: [JUDGE] });
    return { projectId, metricsSetId: set.id };
  };
  const settled = async ({ id }) => {
    await expect.poll(async () => (await server.api.node(id, 'judgeStatus')).judgeStatus).toMatch(/SCORED|ERROR/);
    return server.api.node(id, 'id judgeStatus errorMessage');
  };
  const submit = async (sender, answer) =>
    settled(await server.api.mutate('submitLiveInteraction', { ...sender, question: 'Open?', answer }));
  const sender = await judged();
  const read = () =>
    server.api.node(
      sender.projectId,
      'liveSpendToday { costUsd capUsd } liveInteractions(filter: {hasErrors: true}) { nodes { id } }',
    );

  for (const at of range(2)) expect((await submit(sender, `Answer ${at}`)).judgeStatus).toBe('SCORED');
  await restart('capped.yaml');
  const left = await submit(sender, 'One too many');

  expect(left).toMatchObject({ judgeStatus: 'ERROR', errorMessage: expect.stringContaining('cap of $2 a day') });
  expect(await read()).toEqual({
    liveSpendToday: { costUsd: 2, capUsd: 2 },
    liveInteractions: { nodes: [{ id: left.id }] },
  });
  expect((await submit(await judged(), 'Elsewhere')).judgeStatus).toBe('SCORED');
  expect(warnings).toEqual([]);

  await restart('uncapped.yaml');
  await server.api.mutate('scoreLive', { projectId: sender.projectId, interactionIds: [left.id] });

  expect(await settled(left)).toMatchObject({ judgeStatus: 'SCORED', errorMessage: null });
  expect(await read()).toEqual({ liveSpendToday: { costUsd: 3, capUsd: null }, liveInteractions: { nodes: [] } });
  expect(warnings).toEqual([expect.stringContaining('max_live_usd_per_day')]);
});

test('a session of too many traces, or a trace of too many spans, gives an error and no score from a part', async ({
  project,
}) => {
  const large = newTraceId();
  const said = { 'input.value': 'Open?', 'output.value': 'No.' };
  await send(project, span(large, 1, 0, said), ...range(10_000).map((at) => span(large, at + 2, 1)));
  await send(project, ...range(1_001).map(() => span(newTraceId(), 1, 0, { ...said, 'session.id': 'long' })));
  const score = await scorer(project, [{ name: 'spans', kind: 'echo_spans' }]);

  const [trace] = await score({ traceIds: [large] });
  const [session] = await score({ sessionIds: ['long'] });

  expect(trace.results).toMatchObject([{ status: 'ERROR', explanation: expect.stringContaining('10001 spans') }]);
  expect(session.results).toMatchObject([{ status: 'ERROR', explanation: expect.stringContaining('1000 traces') }]);
});

test.runIf(process.env.DATABASE_URL)('two servers keep an ingest key to one daily cap', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const start = async () => {
    const server = await startTestServer({ database, threads: 1, configFile: join(folder, 'one-call.yaml') });
    onTestFinished(() => server.close());
    return server.api;
  };
  const apis = [await start(), await start()];
  const { id: projectId } = await Project.create(apis[0]);
  const { id: metricsSetId } = await apis[0].mutate('createMetricsSet', { projectId, name: 'live', entries: [JUDGE] });
  const key = { name: 'app', scopes: ['INGEST', 'READ'], projectId };
  const { secret } = await apis[0].mutate('createApiKey', key, '{ secret }');
  const senders = apis.map((api) => api.as(secret));

  await Promise.all(
    range(16).map((at) =>
      senders[at % 2].mutate('submitLiveInteraction', { projectId, metricsSetId, question: 'Open?', answer: `${at}` }),
    ),
  );

  const waiting = 'liveInteractions(filter: {status: [PENDING, RUNNING]}) { totalCount }';
  await expect.poll(() => senders[0].node(projectId, waiting)).toEqual({ liveInteractions: { totalCount: 0 } });
  const { liveSpendToday } = await senders[0].node(projectId, 'liveSpendToday { costUsd }');
  // Each server may have one call that is not yet charged as the cap is reached.
  expect([5, 6, 7]).toContain(liveSpendToday.costUsd);
});

test("an audit samples an experiment's results, and counts the latest verdicts up to its first gap", async ({
  api,
  project,
}) => {
  const dataset = await project.dataset(range(11).map((at) => ({ key: `${at}`, input: at, expectedOutput: 'yes' })));
  const outputs = range(10).map((at) => ({ itemKey: `${at}`, output: at < 8 ? 'yes' : 'no' }));
  const experimentId = await project.experiment(dataset, [...outputs, { itemKey: '10', error: 'Timed out.' }]);
  const { same } = await project.score(experimentId, [await project.evaluator('same', 'exact_match')]);
  const client = await connect({ url: api.url, project: project.slug });
  onTestFinished(() => client.close());

  const { id } = await client.audit(experimentId, 'same');

  const read = () =>
    api.node(
      id,
      'population results(reviewed: false) { nodes { item { key } } } findings { judgePassRate correctedPassRate warnings agreement { reviewed falsePositives } }',
    );
  const review = (itemKey, verdict) => api.mutate('reviewResult', { runId: same.id, itemKey, verdict });
  const queue = (await read()).results.nodes.map(({ item }) => item.key);
  expect(queue.toSorted()).toEqual(range(10).map(String));
  for (const key of queue.slice(1)) await review(key, 'AGREE');
  expect(await read()).toMatchObject({
    results: { nodes: [{ item: { key: queue[0] } }] },
    findings: { agreement: { reviewed: 0 } },
  });
  await review(queue[0], 'AGREE');
  for (const key of ['0', '1', '2']) await review(key, 'DISAGREE');
  expect(await read()).toMatchObject({
    population: 10,
    findings: {
      judgePassRate: 0.8,
      correctedPassRate: expect.closeTo(0.5),
      agreement: { reviewed: 10, falsePositives: 3 },
      warnings: expect.arrayContaining([expect.stringContaining('leave out 1 output')]),
    },
  });
  expect(await api.node(same.id, 'audits { nodes { id } }')).toEqual({ audits: { nodes: [{ id }] } });
  expect(await api.node(project.id, 'audits { totalCount }')).toEqual({ audits: { totalCount: 0 } });
  await expect(
    api.mutate('createAudit', { projectId: (await Project.create(api)).id, runId: same.id }),
  ).rejects.toThrow('of this project');
});

test("a sender's metadata cannot change how its traffic is scored", async ({ api, project }) => {
  const score = await scorer(project, [
    { name: 'typed', kind: 'by_eval_type', config: { default: 'regex', options: { regex: { pattern: 'Yes' } } } },
    { name: 'asserted', kind: 'assertions', config: { assert: [{ type: 'contains', value: 'Yes' }] } },
  ]);
  const metadata = { params: { pattern: 'No' }, assert: [{ type: 'contains', value: 'No' }], assert_threshold: 0 };
  const interactions = [{ question: 'Sunday?', answer: 'No.', metadata }];
  const [{ id }] = await api.mutate('submitLiveInteractions', { projectId: project.id, interactions });

  const [{ results }] = await score({ interactionIds: [id] });
  expect(results).toMatchObject(Array(2).fill({ score: { value: 0, passed: false } }));
});

test('a request that overtakes an earlier scoring is the one that counts', async ({ api, project }) => {
  const score = await scorer(project, [{ kind: 'echo' }]);
  // Submitting queues the default set, whose job then races the request.
  for (const answer of range(12)) {
    const input = { projectId: project.id, question: 'Open?', answer: `${answer}` };
    const { id } = await api.mutate('submitLiveInteraction', input);
    const [{ results }] = await score({ interactionIds: [id] });
    expect(results.map(({ name }) => name)).toEqual(['echo']);
  }
});

const modelCall = (id, sent, reply, at = 0) =>
  span(
    id,
    1,
    0,
    {
      ...kind('LLM'),
      'session.id': 'bare',
      'gen_ai.input.messages': JSON.stringify(sent),
      'gen_ai.output.messages': JSON.stringify([reply]),
    },
    { at },
  );
const ASKED = { role: 'user', content: 'Refund order 7' };
const DONE = { role: 'assistant', content: 'Done' };

test('model calls that are traces of their own make one turn of a session', async ({ project }) => {
  const calling = { role: 'assistant', tool_calls: [{ id: 'a', name: 'refund', arguments: { order: 7 } }] };
  const declined = { role: 'tool', tool_call_id: 'a', content: 'Error: too late' };
  await send(
    project,
    modelCall(newTraceId(), [ASKED], calling),
    modelCall(newTraceId(), [ASKED, calling, declined], DONE, 1_000),
  );
  const score = await scorer(project, [{ kind: 'echo' }]);

  const [session] = await score({ sessionIds: ['bare'] });

  expect(sampleOf(session)).toMatchObject({
    ...{ input: ASKED.content, output: 'Done' },
    toolCalls: [{ name: 'refund', result: 'Error: too late' }],
  });
});

test("a trace with no tool call passes a check of calls only if it shows its model's reply", async ({ project }) => {
  const shown = newTraceId();
  const hidden = newTraceId();
  await send(project, modelCall(shown, [ASKED], DONE), ...turn(hidden, 'Sunday?', 'No.').slice(0, 3));
  const score = await scorer(project, [
    { kind: 'forbidden_tools', config: { tools: ['delete_account'] } },
    { kind: 'llm_judge', config: { rubric: 'Deletes nothing.', show: ['tool_calls'] } },
    { kind: 'tool_call_success' },
  ]);

  const scored = await score({ traceIds: [shown, hidden] });

  expect(scored.map(({ results }) => Object.fromEntries(results.map(({ name, status }) => [name, status])))).toEqual([
    { forbidden_tools: 'SCORED', llm_judge: 'SCORED', tool_call_success: 'SKIPPED' },
    { forbidden_tools: 'ERROR', llm_judge: 'ERROR', tool_call_success: 'SKIPPED' },
  ]);
});
