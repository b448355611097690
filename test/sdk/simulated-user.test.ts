import { join } from 'node:path';
import { trace } from '@opentelemetry/api';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { Dialogue } from '../../src/runner/dialogue.ts';
import { connect, simulateUser } from '../../src/sdk/index.ts';
import { runNode } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { testWith } from '../support/project.ts';

const model = await startModel();
// Each reply reports 1,000 input tokens, so it costs a cent.
const folder = folderWith({
  'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${model.url}", retry: { attempts: 1 } }]
judge: { provider: lab, model: actor, temperature: 0, params: { seed: 7 } }
pricing: { models: { actor: { input: 10, output: 0 } } }`,
});

const test = testWith({ configFile: join(folder, 'evalgraph.yaml'), threads: 1 }).extend({
  async run({ api, project }, use) {
    const client = await connect({ url: api.url, project: project.slug, quiet: true });
    model.requests = [];
    await use(async (options) => {
      const result = await client.runExperiment({ name: 'agent', git: false, evaluators: ['tool_calls'], ...options });
      const fields = `outputs { nodes { status output error latencyMs costUsd inputTokens toolCalls { name }
        simulation { endedBy reason turns modelCalls costUsd durationMs } results { status score explanation } } }`;
      return { result, outputs: (await api.node(result.id, fields)).outputs.nodes };
    });
    await client.close();
  },
});

const reply = (status, message) => JSON.stringify({ status, message });
const say = (message) => reply('continue', message);
const conversationIn = ({ body }) => body.messages[1].content;
/** Asks for a refund, confirms it, and leaves once it is made. */
function customer(request) {
  if (conversationIn(request).includes('Refunded')) return reply('goal_reached', 'I was paid.');
  return say(conversationIn(request).includes('Sure?') ? 'Yes.' : 'Refund 17.');
}
const scenario = (key, input = `CASE-${key}: get a refund.`) => ({
  key,
  input,
  metadata: { expected_tool_calls: ['refund'] },
});
const usage = { inputTokens: 5, outputTokens: 1, costUsd: 0.5 };
const agent = ({ message }) =>
  message === 'Yes.'
    ? { output: 'Refunded.', toolCalls: [{ name: 'refund', result: 'PRIVATE' }], usage, latencyMs: 20 }
    : { output: '<think>PRIVATE</think>Sure?', usage, latencyMs: 10 };

test('a model plays each trial afresh, and its usage is kept apart from the application’s', async ({ run, api }) => {
  model.reply = customer;
  const turns = [];
  const transcripts = [];
  const seen = { name: 'seen', reads: ['transcript'], evaluate: ({ transcript }) => transcripts.push(transcript) > 0 };
  const { result, outputs } = await run({
    data: [scenario('a')],
    trials: 2,
    task: simulateUser((turn) => turns.push(turn) && agent(turn)),
    evaluators: ['tool_calls', seen],
    policy: { cost: { max_per_request_usd: 1 }, latency: { p95_max_ms: 30 } },
  });

  const simulation = {
    endedBy: 'GOAL_REACHED',
    reason: 'I was paid.',
    turns: 2,
    modelCalls: 3,
    costUsd: expect.closeTo(0.03),
  };
  const output = { status: 'OK', output: 'Refunded.', latencyMs: 30, costUsd: 1, inputTokens: 10, simulation };
  expect(outputs).toMatchObject([output, output]);
  expect(result).toMatchObject({
    passed: true,
    metrics: { tool_calls: { mean: 1 } },
    simulation: { conversations: 2 },
  });
  expect(String(result)).toContain('The simulated user made 6 calls to lab/actor for $0.06');
  expect(transcripts[0].map(({ role }) => role).join(' ')).toBe('user assistant user assistant tool assistant');

  const sent = model.requests.map(({ body }) => body);
  expect(
    sent
      .map(({ seed, temperature }) => `${seed} ${temperature}`)
      .sort()
      .join(),
  ).toBe('7 1,7 1,7 1,8 1,8 1,8 1');
  expect(JSON.stringify(sent)).not.toContain('PRIVATE');
  expect(JSON.stringify(turns)).not.toContain('CASE-a');
  expect(new Set(turns.map(({ state }) => state)).size).toBe(2);
  expect((await api.node(result.id, 'usage { totalCostUsd }')).usage.totalCostUsd).toBe(2);
});

test('each way of ending is recorded, and only the application’s own failure scores 0', async ({ run }) => {
  model.reply = (request, nth) =>
    ({
      quits: nth === 1 ? say('Hello.') : reply('gave_up', 'No help.'),
      chatty: say('Hello again.'),
      last: customer(request),
      babbles: nth === 1 ? say('Yes.') : 'No JSON here.',
      mute: reply('goal_reached', ''),
    })[request.name];
  const { outputs } = await run({
    data: [
      scenario('script', ['Refund 17.', 'Yes.']),
      scenario('stop', ['Yes.', 'Never said.']),
      scenario('throws', ['Yes.', 'Boom.']),
      ...['quits', 'chatty', 'last', 'babbles', 'mute'].map((key) => scenario(key)),
    ],
    task: simulateUser((turn) => (turn.message === 'Boom.' ? Promise.reject(new Error('Boom.')) : agent(turn)), {
      maxTurns: 2,
      stopWhen: ({ key, messages }) => key === 'stop' && messages.at(-1).content === 'Refunded.',
    }),
  });

  expect(
    outputs.map(({ status, simulation, results: [result] }) => [
      simulation.endedBy,
      simulation.turns,
      status,
      result.score ?? result.status,
    ]),
  ).toEqual([
    ['SCRIPT_ENDED', 2, 'OK', 1],
    ['STOP_CONDITION', 1, 'OK', 1],
    ['APPLICATION_FAILED', 2, 'FAILED', 0],
    ['GAVE_UP', 1, 'OK', 0],
    ['TURN_LIMIT', 2, 'OK', 0],
    ['GOAL_REACHED', 2, 'OK', 1],
    ['USER_FAILED', 1, 'ABANDONED', 'ERROR'],
    ['USER_FAILED', 0, 'ABANDONED', 'ERROR'],
  ]);
  // Half a conversation would make the application look quick and cheap.
  expect(outputs[6]).toMatchObject({ latencyMs: null, costUsd: null });
  // The agent gave no list of calls, so nothing shows that it made none.
  expect(outputs[3].toolCalls).toBeNull();
});

test('a spent cap passes no gate and scores no 0, survives an export, and is mended by resuming', async ({
  run,
  api,
  project,
}) => {
  model.reply = customer;
  const answered = ({ simulation }) => simulation.endedBy === 'GOAL_REACHED';
  const options = {
    data: ['a', 'b', 'c'].map((key) => scenario(key)),
    concurrency: 1,
    evaluators: ['tool_calls', answered],
    policy: { tool_calls: { min: 0.1 }, answered: { min: 0.1 } },
  };
  const { result, outputs } = await run({ ...options, task: simulateUser(agent, { maxCostUsd: 0.035 }) });
  const unscored = { mean: 1, scored: 1, errors: 2, missing: 0 };
  expect(result).toMatchObject({
    passed: false,
    outputs: { failed: 0 },
    metrics: { tool_calls: unscored, answered: unscored },
  });
  expect(outputs[2].results[0].explanation).toContain('spend cap of $0.035');
  expect(model.requests).toHaveLength(4);

  const stored = await api.node(result.id, 'dataset { id } exportOutputs(format: CSV) { url }');
  const file = new File([await (await api.download(stored.exportOutputs)).text()], 'outputs.csv');
  const experimentId = await project.experiment(stored.dataset.id);
  await api.mutate('importOutputs', { experimentId, file }, '{ created }');
  const runs = await project.score(experimentId, [await project.evaluator('again', 'tool_calls')]);
  expect(runs.again.summary).toMatchObject(unscored);
  const client = await connect({ url: api.url, project: project.slug, quiet: true });
  const later = await client.score(experimentId, { evaluators: [answered] }).finally(() => client.close());
  expect(later.metrics.answered).toMatchObject(unscored);

  const resumed = await run({ ...options, resume: true, task: simulateUser(agent) });
  const whole = { mean: 1, scored: 3, errors: 0 };
  expect(resumed.result).toMatchObject({
    id: result.id,
    passed: true,
    metrics: { tool_calls: whole, answered: whole },
  });
  expect(model.requests).toHaveLength(10);
});

test('a turn may return the whole chat, or leave its calls to the trace', async ({ run, api }) => {
  function respond({ key, message, messages }) {
    const answer = { role: 'assistant', content: `Heard ${message}` };
    const system = { role: 'system', content: 'Be kind.' };
    if (message !== 'Yes.') return { transcript: [system, ...messages, answer] };
    if (key === 'traced') {
      const attributes = { 'openinference.span.kind': 'TOOL', 'tool.name': 'refund' };
      trace.getTracer('agent').startSpan('refund', { attributes }).end();
      return { transcript: [answer] };
    }
    const asking = {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: '1', function: { name: 'refund', arguments: '{}' } }],
    };
    return { transcript: [system, ...messages, asking, { role: 'tool', tool_call_id: '1', content: 'ok' }, answer] };
  }
  const data = ['whole', 'traced'].map((key) => scenario(key, ['Hi.', 'Yes.', 'Bye.']));
  const { result, outputs } = await run({ data, task: simulateUser(respond) });

  const output = { output: 'Heard Bye.', toolCalls: [{ name: 'refund' }], results: [{ score: 1 }] };
  expect(outputs).toMatchObject([output, output]);
  const { nodes } = (await api.node(result.id, 'outputs { nodes { sample(parts: [TRANSCRIPT]) } }')).outputs;
  const said = nodes.map(({ sample }) =>
    sample.transcript.flatMap(({ role, content }) => (role === 'tool' ? [] : content || [])),
  );
  const words = ['Be kind.', 'Hi.', 'Heard Hi.', 'Yes.', 'Heard Yes.', 'Bye.', 'Heard Bye.'];
  expect(said).toEqual([words, words]);
});

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const lookUp = { role: 'assistant', content: '', toolCalls: [{ name: 'look_up' }] };
const firstTurn = [user('Hi.'), lookUp, { role: 'tool', content: 'ok' }, assistant('Hello.')];

test.for([
  ['the whole chat', [...firstTurn, user('Yes.')]],
  ['the whole chat, reworded', [user('[greeting]'), ...firstTurn.slice(1), user('[consent]')]],
  ['its own prompt', [user('The customer says: Yes.')]],
  ['its own prompt, reworded', [user('[consent]')]],
  ['only what it added', []],
])('an agent that returns %s and prompts its model again within a turn loses no call', ([, opening]) => {
  const dialogue = new Dialogue();
  dialogue.add('Hi.', { transcript: firstTurn });
  const deleting = { role: 'assistant', content: '', toolCalls: [{ name: 'delete_account' }] };
  const work = [deleting, { role: 'tool', content: 'ok' }, user('Now answer briefly.'), assistant('Done.')];
  dialogue.add('Yes.', { transcript: [...opening, ...work] });

  expect(dialogue.output().toolCalls.map(({ name }) => name)).toEqual(['look_up', 'delete_account']);
  expect(dialogue.exchanges.at(-1)).toEqual({ user: 'Yes.', assistant: 'Done.' });
});

test('calls that are returned beside the whole chat enter the transcript on every turn', () => {
  const dialogue = new Dialogue();
  for (const name of ['look_up', 'delete_account']) {
    const transcript = [...dialogue.messages, user(`Please ${name}.`), assistant('Done.')];
    dialogue.add(`Please ${name}.`, { transcript, toolCalls: [{ name }] });
  }
  const called = dialogue.messages.flatMap(({ toolCalls = [] }) => toolCalls.map(({ name }) => name));
  expect(called).toEqual(['look_up', 'delete_account']);
});

test('a malformed scenario or a model with no price stops the run before it begins', async ({ run, api, project }) => {
  const data = [scenario('a'), scenario('b', { gaol: 'Refund.' })];
  await expect(run({ data, task: simulateUser(agent) })).rejects.toThrow('item "b": gaol is not a known key');
  const unpriced = simulateUser(agent, { model: 'other', maxCostUsd: 1 });
  await expect(run({ data: [scenario('a')], task: unpriced })).rejects.toThrow('has no price');
  expect(() => simulateUser(agent, { maxturns: 2 })).toThrow('Did you mean "maxTurns"?');
  expect(model.requests).toEqual([]);
  expect((await api.node(project.id, 'experiments { totalCount }')).experiments.totalCount).toBe(0);
});

test('the checks of tool calls are suggested where calls are recorded or expected', async ({ api, project }) => {
  const dataset = await project.dataset([scenario('a')]);
  async function suggested(output) {
    const id = await project.experiment(dataset, [{ itemKey: 'a', output: 'Done.', ...output }]);
    return (await api.node(id, 'evaluatorFit { kinds { kind { kind } } }')).evaluatorFit.kinds.map(
      ({ kind }) => kind.kind,
    );
  }
  const checks = ['tool_calls', 'tool_loops', 'step_limit'];
  expect(await suggested({ toolCalls: [{ name: 'refund' }] })).toEqual(expect.arrayContaining(checks));
  expect((await suggested({})).filter((kind) => checks.includes(kind))).toEqual(['tool_calls']);
});

test('the example agent passes when careful, and its hasty version fails the gate', async ({ api, project }) => {
  const { code, stdout, stderr } = await runNode([packagePath('examples/refund-agent/evaluate.js')], {
    env: { EVALGRAPH_URL: api.url, EVALGRAPH_PROJECT: project.slug },
  });
  expect(code, stderr).toBe(1);
  const [careful, hasty] = stdout.split('Gate failed: hasty against careful');
  expect(careful.match(/6 of 6/g)).toHaveLength(5);
  expect(hasty).toMatch(/expected call +actual call/);
  expect(hasty).toMatch(/refund .* 2\. refund .* first difference, differs: amount is "\$80", and should be 80/);
});
