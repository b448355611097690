import { expect, onTestFinished } from 'vitest';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';

const model = await startModel();
const folder = folderWith({
  'evalgraph.yaml': `
providers:
  - { id: lab, kind: openai_compatible, base_url: "${model.url}", retry: { attempts: 1 } }
  - { id: keyless, kind: openai_compatible, base_url: "${model.url}", api_key_env: NO_SUCH_PLAYGROUND_KEY }
pricing: { models: { small: { input_usd_per_mtok: 1, output_usd_per_mtok: 0 } } }`,
  'bot.yaml': 'prompt: { template: "Say {{word}}" }\nmodel: { model: small, provider: lab }',
});
const test = testWith({ threads: 1, configFile: `${folder}/evalgraph.yaml` });

const SMALL = { model: 'small', provider: 'lab' };
const EXACT = [{ name: 'exact', kind: 'exact_match' }];
const saying = (content) => ({ messages: [{ role: 'user', content }] });
const lastWord = ({ body }) => body.messages.at(-1).content.split(' ').at(-1);
const RUN = `status error costUsd scoring { id }
  experiment { id outputCount failedOutputCount modelConfig appConfig { name } runs { name summary { mean } } }`;

/** A dataset whose items each expect their own word, and a model that says the last word it is given. */
async function setUp(project, count = 3) {
  Object.assign(model, { reply: lastWord, requests: [] });
  const { api } = project;
  const items = range(count).map((at) => ({ key: `c${at}`, input: { word: `w${at}` }, expectedOutput: `w${at}` }));
  const datasetId = await project.dataset(items, { name: 'words' });
  const inputOf = (fields) => ({ datasetId, name: 'try', prompt: saying('Say {{word}}'), model: SMALL, ...fields });
  const start = (fields) => api.mutate('runPrompt', inputOf({ evaluators: EXACT, ...fields }), `{ ${RUN} }`);
  async function ended({ scoring, experiment }) {
    await project.finish(scoring.id);
    return (await api.node(experiment.id, `promptRun { ${RUN} }`)).promptRun;
  }
  const resume = async ({ experiment }, fields = {}) =>
    ended(await api.mutate('resumePrompt', { experimentId: experiment.id, ...fields }, `{ ${RUN} }`));
  const tryOne = (fields) => {
    const { name: _, ...input } = inputOf({ itemKey: 'c0', ...fields });
    return api.mutate('tryPrompt', input, '{ output costUsd model messages { role content } }');
  };
  return { datasetId, inputOf, start, ended, resume, tryOne, run: async (fields) => ended(await start(fields)) };
}

const scoresOf = ({ experiment }) => experiment.runs.map(({ name, summary }) => [name, summary.mean]);

test('a run is an experiment with its exact prompt, scored as its baseline was', async ({ api, project }) => {
  const { run, inputOf, datasetId } = await setUp(project);
  const estimate = 'mutation ($input: RunPromptInput!) { estimatePrompt(input: $input) { key calls } }';
  expect(await api.request(estimate, { input: inputOf({ trials: 2 }) })).toEqual({ key: 'lab/small', calls: 6 });
  expect(model.requests).toEqual([]);

  const main = await run({ model: { ...SMALL, temperature: 0.3, top_p: 0.5, max_tokens: 9 } });
  const prompt = saying('Say {{word}} please');
  const next = await run({ prompt, evaluators: [], baselineId: main.experiment.id });

  expect(model.requests[0].body).toMatchObject({ model: 'small', temperature: 0.3, top_p: 0.5, max_tokens: 9 });
  expect(next).toMatchObject({ status: 'COMPLETED', costUsd: expect.closeTo(0.003, 9) });
  expect(next.experiment.modelConfig).toEqual({ prompt, model: SMALL });
  expect((await project.compare(next.experiment.id, main.experiment.id)).exact).toMatchObject({ pairs: 3, delta: -1 });
  expect((await api.node(datasetId, 'promptExperiments { totalCount }')).promptExperiments.totalCount).toBe(2);
});

test("a prompt gets a chat's earlier turns, and an item's metadata changes none of its settings", async ({
  project,
}) => {
  const { tryOne, datasetId } = await setUp(project);
  const history = [
    { role: 'user', content: 'Hi' },
    { role: 'assistant', content: 'Hello' },
  ];
  const question = { role: 'user', content: 'Rain?' };
  await project.upsert(datasetId, [
    { key: 'list', input: [...history, question], metadata: { temperature: 21 } },
    { key: 'fields', input: { question: 'Rain?', history }, metadata: { temperature: 21 } },
  ]);
  const prompt = { messages: [{ role: 'system', content: 'It is {{temperature}}.' }, ...saying('{{input}}').messages] };

  for (const itemKey of ['list', 'fields']) {
    const { messages, ...tried } = await tryOne({ prompt, itemKey, model: { ...SMALL, temperature: 0 } });
    expect(messages).toEqual([{ role: 'system', content: 'It is 21.' }, ...history, question]);
    expect(tried).toEqual({ output: 'Rain?', costUsd: 0.001, model: 'lab/small' });
    expect(model.requests.at(-1).body).toMatchObject({ messages, temperature: 0 });
  }
});

test('what cannot run is refused before any call, and leaves no experiment', async ({ api, project }) => {
  const { start, tryOne, datasetId } = await setUp(project);
  await project.upsert(datasetId, [{ key: 'odd', input: { other: 1 } }]);
  const selection = { keys: ['c0'] };

  await expect(start()).rejects.toThrow('the case "odd": {{word}} has no value.');
  await expect(tryOne({ prompt: saying('{{wrod}}') })).rejects.toThrow('Did you mean "word"?');
  await expect(tryOne({ prompt: saying('{{context}}') })).rejects.toThrow('{{context}} has no value.');
  await expect(start({ selection, model: { ...SMALL, n: 50 } })).rejects.toThrow('model.n is not a known key');
  await expect(start({ selection, prompt: { style: 'terse' } })).rejects.toThrow('The prompt has no messages.');
  await expect(start({ selection, evaluators: [{ name: 'x', kind: 'correctness' }] })).rejects.toThrow('cannot run');
  await expect(start({ prompt: saying('Say {word}') })).rejects.toThrow('names no variable');
  const both = { ...saying('{{word}}'), template: '{{word}}' };
  await expect(start({ selection, prompt: both })).rejects.toThrow('both messages and a template');
  const reserved = [{ name: 'regression', kind: 'exact_match' }];
  await expect(start({ selection, evaluators: reserved })).rejects.toThrow('its own meaning in a release policy');
  const unpriced = { selection, maxCostUsd: 1, model: { model: 'other', provider: 'lab' } };
  await expect(start(unpriced)).rejects.toThrow('No budget can hold for "lab/other"');

  expect(model.requests).toEqual([]);
  expect((await api.node(project.id, 'experiments { totalCount }')).experiments.totalCount).toBe(0);
});

test('a missing key and a refused key fail a try and a run, and score nothing', async ({ project }) => {
  const { run, tryOne } = await setUp(project);
  const keyless = { model: { model: 'small', provider: 'keyless' } };
  model.reply = () => ({ status: 401 });

  for (const [fields, cause] of [
    [keyless, 'NO_SUCH_PLAYGROUND_KEY'],
    [{}, '401'],
  ]) {
    await expect(tryOne(fields)).rejects.toThrow(cause);
    const failed = await run(fields);
    expect(failed).toMatchObject({ status: 'FAILED', error: expect.stringContaining(cause) });
    expect(scoresOf(failed).filter(([, mean]) => mean !== null)).toEqual([]);
  }
});

test('a refused call is made again on resuming, and scores 0 only if that is asked for', async ({ project }) => {
  const { run, resume } = await setUp(project, 4);
  const refusing = (words) => (request) => (words.includes(lastWord(request)) ? { status: 400 } : lastWord(request));
  model.reply = refusing(['w1', 'w2']);
  const failed = await run();
  expect(failed).toMatchObject({ status: 'FAILED', error: expect.stringMatching(/^2 of 4 calls failed. On "c1": /) });

  Object.assign(model, { reply: refusing(['w2']), requests: [] });
  expect((await resume(failed)).error).toMatch(/^1 of 4 calls failed. On "c2": /);
  const kept = await resume(failed, { keepFailures: true });

  expect(model.requests.map(lastWord).sort()).toEqual(['w1', 'w2']);
  expect([kept.status, kept.error, scoresOf(kept)]).toEqual(['COMPLETED', null, [['exact', 0.75]]]);
});

test("no other scoring gives 0 to a run's refused calls, and no run starts against it", async ({ api, project }) => {
  const { run, start, resume } = await setUp(project);
  model.reply = (request) => (lastWord(request) === 'w1' ? { status: 400 } : lastWord(request));
  const failed = await run({ name: 'main' });
  const { id: experimentId } = failed.experiment;
  const score = () => api.mutate('scoreExperiment', { experimentId, evaluators: EXACT });

  for (const attempt of [
    score,
    () => api.mutate('resumeScoring', { scoringId: failed.scoring.id }),
    () => start({ baselineId: experimentId }),
  ])
    await expect(attempt()).rejects.toThrow('"main" is an unfinished prompt run, with no answer for 1 call.');
  expect(await api.node(failed.scoring.id, 'unfinished')).toMatchObject({ unfinished: [] });

  await resume(failed, { keepFailures: true });
  expect((await project.finish((await score()).id)).exact.summary.mean).toBeCloseTo(2 / 3);
});

test('a system text beside the messages is sent, and each trial has a seed of its own', async ({ project }) => {
  const { run } = await setUp(project, 1);
  await run({ prompt: { system: 'Be brief.', ...saying('Say {{word}}') }, model: { ...SMALL, seed: 7 }, trials: 2 });

  expect(model.requests[0].body.messages.map(({ content }) => content)).toEqual(['Be brief.', 'Say w0']);
  expect(model.requests.map(({ body }) => body.seed).sort()).toEqual([7, 8]);
});

test('a run ends at its budget or when it is stopped, and no call is paid for twice', async ({ api, project }) => {
  const { start, ended, resume, run } = await setUp(project, 4);
  const spent = await run({ maxCostUsd: 0.0015, concurrency: 1 });
  expect(spent).toMatchObject({ status: 'FAILED', error: expect.stringContaining('over its budget of $0.0015') });
  expect(spent.experiment.outputCount).toBe(2);
  expect(scoresOf(await resume(spent, { maxCostUsd: null }))).toEqual([['exact', 1]]);
  expect(model.requests).toHaveLength(4);

  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  onTestFinished(() => release());
  Object.assign(model, { reply: (request) => held.then(() => lastWord(request)), requests: [] });
  const running = await start({ concurrency: 1 });
  await expect.poll(() => model.requests.length, { timeout: 20_000 }).toBe(1);
  await expect(resume(running)).rejects.toMatchObject({ code: 'CONFLICT' });
  await api.act('cancelScoring', running.scoring.id);
  expect((await ended(running)).status).toBe('STOPPED');
  release();
  expect(scoresOf(await resume(running))).toEqual([['exact', 1]]);
  expect(model.requests).toHaveLength(4);
});

test("an app config's messages are sent alike by a run and by an arena", async ({ api, project }) => {
  const { run, datasetId } = await setUp(project, 1);
  const content = { prompt: saying('Repeat {{word}}'), model: { ...SMALL, top_p: 0.2 } };
  const { id: appConfigId } = await api.mutate('createAppConfig', { projectId: project.id, name: 'bot', ...content });

  const { experiment } = await run({ appConfigId, prompt: null, model: null });
  await api.mutate('startArena', { datasetId, name: 'arena', models: [{ appConfigId }] });

  await expect.poll(() => model.requests.length, { timeout: 20_000 }).toBe(2);
  expect(experiment.appConfig).toEqual({ name: 'bot' });
  expect(model.requests[0].body).toMatchObject({ messages: [{ content: 'Repeat w0' }], top_p: 0.2 });
  expect(model.requests[1].body).toEqual(model.requests[0].body);
});

test("an arena prefers an app config's template, and ignores settings that it does not know", async ({
  api,
  project,
}) => {
  const { datasetId } = await setUp(project, 1);
  const models = [];
  for (const [name, prompt] of Object.entries({
    template: { template: 'Template {{word}}', messages: [{ role: 'developer', content: 'For the app' }] },
    messages: saying('Messages {{word}}'),
  })) {
    const config = { projectId: project.id, name, prompt, model: { ...SMALL, timeout: 30, top_p: null } };
    models.push({ appConfigId: (await api.mutate('createAppConfig', config)).id });
  }

  await api.mutate('startArena', { datasetId, name: 'arena', models });

  const sent = () => model.requests.map(({ body }) => body.messages[0].content).sort();
  await expect.poll(sent, { timeout: 20_000 }).toEqual(['Messages w0', 'Template w0']);
});

test('new criteria rank an ended arena again, and a new name reaches its experiments', async ({ api, project }) => {
  const { datasetId } = await setUp(project);
  const models = [{ ...SMALL, template: '{{word}}' }, { model: 'mock:empty' }];
  const criteria = { constraints: { minAccuracy: 0.5 } };
  const { id } = await api.mutate('startArena', { datasetId, name: 'old', models, criteria });
  await expect.poll(async () => (await api.node(id, 'status')).status, { timeout: 20_000 }).toBe('COMPLETED');
  const { finishedAt } = await api.node(id, 'finishedAt');
  const fields = '{ finishedAt entries { experiment { name } } ranking { standings { key status } } }';

  const change = { id, name: 'new', criteria: { constraints: { maxCostPer1kCallsUsd: 0.5 } } };
  expect(await api.mutate('updateArena', change, fields)).toEqual({
    finishedAt,
    entries: [{ experiment: { name: 'new/small' } }, { experiment: { name: 'new/mock:empty' } }],
    ranking: {
      standings: [
        { key: 'mock:empty', status: 'RANKED' },
        { key: 'small', status: 'DISQUALIFIED' },
      ],
    },
  });
  const mistyped = { id, criteria: { weights: [{ name: 'acuracy', value: 1 }] } };
  await expect(api.mutate('updateArena', mistyped)).rejects.toThrow('Did you mean "accuracy"?');
  expect(model.requests).toHaveLength(3);
});

test('the command runs a file against a baseline, and says how to go on after a refusal', async ({ project }) => {
  const { run } = await setUp(project, 8);
  await run({ name: 'main' });
  const evalgraph = commandFor(project, folder);

  model.reply = () => ({ status: 401 });
  const refused = await evalgraph('prompt run bot.yaml --dataset words --baseline main');
  model.reply = () => 'no';
  const resumed = await evalgraph('prompt resume bot --baseline main');

  expect(refused).toMatchObject({ code: 3, stderr: expect.stringMatching(/bot is not finished.*401.*prompt resume/s) });
  expect(resumed).toMatchObject({ code: 1, stdout: expect.stringContaining('Gate failed: bot against main') });
});
