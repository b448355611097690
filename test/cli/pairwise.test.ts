import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { commandFor, jsonLines } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';

const blockOf = ({ body }, name) =>
  new RegExp(`<${name}-(\\w{12})>\\n([^]*)\\n</${name}-\\1>`).exec(body.messages.at(-1).content)?.[2];

/** A contestant answers with its own name, and the judge prefers the longer answer. */
function answer(request) {
  if (request.body.model !== 'judge') return request.body.model;
  const lead = blockOf(request, 'answer_a').length - blockOf(request, 'answer_b').length;
  return { reason: 'It says more.', winner: lead > 0 ? 'a' : lead < 0 ? 'b' : 'tie' };
}

const model = await startModel(answer);
const MODELS = ['s', 'longest', 'mid'];
/** Each call costs a cent. */
const cards = Object.fromEntries([...MODELS, 'judge'].map((name) => [name, { input: 10, output: 0 }]));
const settings = {
  providers: [{ id: 'lab', kind: 'openai_compatible', base_url: model.url, retry: { attempts: 1 } }],
  judge: { provider: 'lab', model: 'judge' },
  pricing: { models: cards },
};
const test = testWith({ configFile: join(folderWith({ 'c.yaml': JSON.stringify(settings) }), 'c.yaml') });

const cases = range(10).map((at) => ({ id: `c${at}`, input: `Question ${at}` }));

test('the commands score against a baseline, gate on it, and never reuse a run for another', async ({ project }) => {
  const outputs = (output) => jsonLines(cases.map(({ id }) => ({ id, output })));
  const files = { 'cases.jsonl': jsonLines(cases), 'old.jsonl': outputs('Longer.'), 'new.jsonl': outputs('Short.') };
  const evalgraph = commandFor(project, folderWith(files));

  const run = await evalgraph('run cases.jsonl old.jsonl new.jsonl -e pairwise --cases 1');
  expect(run.code).toBe(1);
  expect(run.stderr).not.toContain('did not run');
  const report = run.stdout.replace(/\s+/g, ' ');
  for (const words of [
    '0 wins, 0 ties, 10 losses',
    'The longer answer won 10 of 10',
    'c0: pairwise lost',
    'old Longer.',
  ])
    expect(report).toContain(words);

  const swapped = await evalgraph('check old --baseline new');
  expect(swapped).toMatchObject({ code: 1, stdout: expect.stringMatching(/--rescore-judges/) });
  const scored = await evalgraph('score old -e pairwise --baseline new --json');
  expect(scored.json().runs).toMatchObject([{ baseline: { name: 'new' }, summary: { headToHead: { wins: 10 } } }]);
});

describe('the SDK', () => {
  const longer = {
    name: 'longer',
    needs: ['output', 'baselineOutput'],
    evaluate: ({ output, baselineOutput }) => (Math.sign(output.length - baselineOutput.length) + 1) / 2,
  };
  const sdkTest = test.extend({
    async client({ api, project }, use) {
      const client = await connect({ url: api.url, project: project.slug, quiet: true });
      await use(client);
      await client.close();
    },
    run: ({ client }, use) =>
      use((name, task, options) => {
        const data = cases.map(({ id, input }) => ({ key: id, input }));
        return client.runExperiment({ name, data, task, git: false, tracing: false, ...options });
      }),
  });
  const answers = { name: 'answers', evaluate: () => true };
  const pipeline = { baseline: 'main', promote: 'main', policy: { answers: { min: 0.5 }, regression: {} } };

  sdkTest("a pipeline's own and the server's evaluators score against the alias as tasks end", async ({ run }) => {
    const evaluators = [longer, 'pairwise', answers];
    expect((await run('first', () => '<think>At length.</think>Four', { ...pipeline, evaluators })).passed).toBe(true);

    const failOnce = ({ key }) => (key === 'c0' ? Promise.reject(new Error('Down')) : 'Longer');
    const { passed, metrics } = await run('second', failOnce, { ...pipeline, evaluators });
    expect(passed).toBe(true);
    for (const name of ['longer', 'pairwise'])
      expect(metrics[name].headToHead).toMatchObject({ wins: 9, losses: 1, lossesByDefault: 1 });
  });

  sdkTest(
    'when the alias moves during the tasks, the candidate is scored against the new one',
    async ({ api, run }) => {
      const evaluators = [longer, answers];
      await run('weak', () => 'A', { ...pipeline, evaluators });
      const strong = await run('strong', () => 'A long answer', { evaluators: [answers] });
      let moved;
      const task = async () => {
        moved ??= api.mutate('setExperimentAlias', { name: 'main', experimentId: strong.id }, '{ name }');
        await moved;
        return 'Middling';
      };
      const { passed, check, metrics } = await run('next', task, { ...pipeline, evaluators });

      expect([passed, check.rescored]).toMatchObject([false, [{ metric: 'longer', experiment: { name: 'next' } }]]);
      expect(metrics.longer.headToHead.losses).toBe(10);
    },
  );
});

describe('an arena', () => {
  const RANKED = [
    { key: 'longest', rankRange: { best: 1 }, preference: { wins: 20, losses: 0, ratingInterval: { high: null } } },
    { key: 'mid', preference: { wins: 10, losses: 10, winRate: expect.closeTo(0.5, 6) } },
    { key: 's', unscored: 0, unjudged: 0, preference: { wins: 0, winRateInterval: { low: 0 } } },
  ];

  test('the command ranks open-ended cases by preference', async ({ project }) => {
    const models = MODELS.map((name) => ({ model: name, provider: 'lab' }));
    const config = { ...settings, models, pairwise: { criteria: 'Say more.' }, output: { formats: [] } };
    const folder = folderWith({
      'config.yaml': JSON.stringify(config),
      'tests.yaml': JSON.stringify({ tests: cases }),
    });
    const done = await commandFor(project, folder)('arena run --json --fail-under 0.9');

    expect(done.code).toBe(0);
    expect(done.json()).toMatchObject({
      status: 'COMPLETED',
      rankings: RANKED,
      usage: { judgeCostUsd: expect.closeTo(0.6, 6) },
      notes: expect.arrayContaining(['Position decided 0 of 30 pairs.']),
    });
    expect(model.requests.at(-1).body.messages[0].content).toContain('Say more.');
  });

  test('a failed call is a loss, so one good answer in ten wins nothing', async ({ project }) => {
    const targets = [{ key: 'brittle', run: 'brittle.mjs:answer' }];
    const config = { ...settings, models: [{ model: 's', provider: 'lab' }], targets, pairwise: true };
    const folder = folderWith({
      'config.yaml': JSON.stringify({ ...config, run: { retries: 0 }, output: { formats: [] } }),
      'tests.yaml': JSON.stringify({ tests: cases }),
      'brittle.mjs': `export const answer = (prompt) => (prompt.endsWith('0') ? 'A long answer' : Promise.reject(new Error('Down')));`,
    });
    const done = await commandFor(project, folder)('arena run --json');

    expect(done.json().rankings).toMatchObject([
      { key: 's', unjudged: 0, preference: { wins: 9, losses: 1 } },
      { key: 'brittle', preference: { wins: 1, losses: 9 } },
    ]);
  });

  test('the server does too, within its budget, and goes on where it stopped', async ({ api, project }) => {
    const datasetId = await project.dataset(cases.map(({ id, input }) => ({ key: id, input })));
    const input = { datasetId, name: 'open', models: MODELS.map((name) => ({ model: name, provider: 'lab' })) };
    await expect(api.mutate('startArena', { ...input, pairwise: { kind: 'exact_match' } })).rejects.toThrow(
      'baselineOutput',
    );

    const { id } = await api.mutate('startArena', { ...input, pairwise: {}, budgets: { maxRunUsd: 0.305 } });
    async function ended() {
      const preference = 'preference { wins losses winRate winRateInterval { low } ratingInterval { high } }';
      const fields = `status usage { judgeCostUsd } matches { candidateKey baselineKey }
        ranking { standings { key rankRange { best } unscored unjudged ${preference} } }`;
      await expect.poll(async () => (await api.node(id, 'finishedAt')).finishedAt, { timeout: 30_000 }).toBeTruthy();
      return api.node(id, fields);
    }
    expect((await ended()).status).toBe('STOPPED');

    await api.mutate('resumeArena', { id, budgets: {} });
    const arena = await ended();
    expect(arena).toMatchObject({ status: 'COMPLETED', ranking: { standings: RANKED } });
    expect([arena.matches.length, arena.usage.judgeCostUsd]).toEqual([3, expect.closeTo(0.6, 6)]);
    await api.act('deleteArena', id);
  });
});
