import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { runNode } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';
import { programWith } from './pages.ts';

const plugin = (kind) => programWith('docs/plugins.md', `kind: '${kind}'`);
const PLUGINS = ['word_limit', 'courtesy', 'worst_recall'];

/** Finds everything courteous, and every answer to hold the expected output's one claim. */
const judge = await startModel(({ body }) => {
  const asked = JSON.stringify(body);
  if (asked.includes('courteous')) return { reason: 'Polite.', courteous: true };
  if (asked.includes('contradicted')) return { verdicts: [{ index: 1, reason: 'Stated.', verdict: 'covered' }] };
  return { claims: ['Leave is 25 days.'] };
});
const folder = folderWith({
  ...Object.fromEntries(PLUGINS.map((kind) => [`plugins/${kind}.ts`, plugin(kind)])),
  'evalgraph.yaml': `
providers: [{ id: lab, kind: openai_compatible, base_url: "${judge.url}" }]
judge: { provider: lab, model: judge-1 }
plugins: [plugins]`,
});
const test = testWith({ configFile: join(folder, 'evalgraph.yaml'), threads: 1 });

/** Runs a program in a project that depends on the built package, and gives what it printed. */
async function run(program, { env, files } = {}) {
  const cwd = folderWith({ 'main.mjs': program, ...files });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packagePath('.'), join(cwd, 'node_modules/evalgraph'));
  const { code, stdout, stderr } = await runNode(['main.mjs'], { cwd, env });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

const ITEM = {
  key: 'leave',
  input: 'How much leave?',
  expectedOutput: '25 days',
  metadata: { expected_doc_ids: ['a', 'b'] },
};
const ANSWER = { output: 'You get 25 days.', documents: [{ id: 'a' }] };

test("the plugin guide's evaluators load and score", async ({ project }) => {
  const experiment = await project.experiment(await project.dataset([ITEM]), [{ itemKey: ITEM.key, ...ANSWER }]);
  const runs = await project.score(experiment, [
    await project.evaluator('word_limit', 'word_limit', { max: 3 }),
    ...(await Promise.all(['courtesy', 'recall_at_k', 'worst_recall'].map((kind) => project.evaluator(kind, kind)))),
  ]);

  expect(await project.results(runs.word_limit.id)).toMatchObject({ leave: { score: 0, explanation: '4 words' } });
  expect(await project.results(runs.courtesy.id)).toMatchObject({ leave: { score: 1, explanation: 'Polite.' } });
  const { experimentMetrics } = await project.api.node(experiment, 'experimentMetrics { name value }');
  expect(experimentMetrics).toEqual([{ name: 'worst_recall', value: 0.5 }]);
});

test("the plugin guide's test gives the result that it shows", async () => {
  const example = programWith('docs/plugins.md', 'testEvaluator');
  const program = `import courtesy from './courtesy.mjs';\n${example}\nconsole.log(JSON.stringify(result));`;
  expect(JSON.parse(await run(program, { files: { 'courtesy.mjs': plugin('courtesy') } }))).toMatchObject({
    status: 'SCORED',
    score: 0,
    explanation: 'Curt.',
    questions: [{ data: { answer: 'Look it up.' } }],
  });
});

test("the README's program passes its gate", async ({ api }) => {
  const env = { EVALGRAPH_URL: api.url };
  expect(await run(programWith('README.md', 'runExperiment'), { env })).toContain('Gate passed');
});

test("the SDK guide's program is compared with main, and its assertions hold", async ({ api, project }) => {
  project.id = (await api.mutate('createProject', { name: 'support-bot' })).id;
  // The fewest on which a comparison gives a verdict.
  const items = range(5).map((at) => ({ ...ITEM, key: `leave-${at}` }));
  const outputs = items.map(({ key }) => ({ itemKey: key, ...ANSWER }));
  const dataset = await project.dataset(items, { name: 'golden' });
  const experimentId = await project.experiment(dataset, outputs, { name: 'rerank-v1' });
  await project.score(experimentId, [await project.evaluator('recall_at_k', 'recall_at_k', { k: 10 })]);
  await api.mutate('setExperimentAlias', { name: 'main', experimentId });

  const program = `
    import assert from 'node:assert';
    const expect = (value) => ({ toBeGreaterThan: (least) => assert(value > least, \`Only \${value}.\`) });
    const myApplication = () => (${JSON.stringify(ANSWER)});
    ${programWith('docs/sdk.md', 'connect')}
    ${programWith('docs/sdk.md', 'assertPassed')}`;
  expect(await run(program, { env: { EVALGRAPH_URL: api.url } })).toContain('Gate passed: rerank-v2 against');
});

test("the README's first example can be pasted into a shell, and gives a verdict", async ({ api, project }) => {
  const script = programWith('README.md', 'cases.csv', 'sh').replace('npx evalgraph', '"$NODE" "$CLI"');
  const env = { PATH: process.env.PATH, NODE: process.execPath, CLI: packagePath('dist/cli/main.js') };
  const { stdout } = await promisify(execFile)('sh', ['-ec', script], {
    cwd: folderWith({}),
    env: { ...env, EVALGRAPH_URL: api.url, EVALGRAPH_PROJECT: project.slug },
  });
  const shown = programWith('README.md', 'Gate passed', 'text').split('\n');
  expect(stdout.split('\n')).toEqual(expect.arrayContaining(shown.filter((line) => line && line !== '…')));
});
