// A tiny model's words differ between processors, so these tests rest on what cannot: the shape that a grammar
// enforces, embeddings to two decimals, and answers of which the model is very sure.
import { join } from 'node:path';
import { afterAll, describe, expect } from 'vitest';
import { stringify } from 'yaml';
import { commandFor, jsonLines } from '../../support/cli.ts';
import { folderWith } from '../../support/files.ts';
import { testWith } from '../../support/project.ts';
import { CHAT_MODEL, CONTEXT_TOKENS, EMBEDDING_MODEL, startLlamaCpp, startOllama } from './servers.ts';

/** Its verdict has no free text in which the model could run on, so structured output always completes it. */
const YES_OR_NO = `
import { defineEvaluator, modelConfig, z } from 'evalgraph/plugin';

export default defineEvaluator({
  kind: 'yes_or_no',
  version: '1.0.0',
  description: 'Whether the output is polite.',
  config: z.object({ ...modelConfig }),
  uses: ['judge'],
  async evaluate({ output }, { judge }) {
    const schema = z.object({ polite: z.enum(['yes', 'no']) });
    const { polite } = await judge({ instructions: 'Is the output polite?', data: { output }, schema });
    return { passed: polite === 'yes' };
  },
});
`;

const TOO_LONG = 'The parcel is late. '.repeat(CONTEXT_TOKENS / 2);
const SAYS_TOO_LONG = /too long/;

const running = [];
let providers;

async function provider(id, kind, starting) {
  const server = await starting;
  running.push(server);
  return { id, kind, base_url: server.url, rate_limit: { concurrency: 1 }, retry: { attempts: 1 } };
}

const test = testWith(async () => {
  providers = [
    await provider('llamacpp', 'llamacpp', startLlamaCpp(CHAT_MODEL)),
    await provider('llamacpp-embeddings', 'llamacpp', startLlamaCpp(EMBEDDING_MODEL)),
    await provider('ollama', 'ollama', startOllama({ smollm2: CHAT_MODEL, minilm: EMBEDDING_MODEL })),
  ];
  providers.push({ ...providers[2], id: 'unnamed', kind: 'openai_compatible' });
  const judge = { provider: 'llamacpp', model: 'smollm2', max_tokens: 100 };
  const folder = folderWith({ 'evalgraph.yaml': stringify({ providers, judge }), 'plugins/yes-or-no.ts': YES_OR_NO });
  return { configFile: join(folder, 'evalgraph.yaml'), pluginFolders: [join(folder, 'plugins')], threads: 1 };
});

afterAll(() => Promise.all(running.map((server) => server.stop())));

/** Scores rows that hold both cases and outputs. Gives the run, and each row's result by its id. */
async function score(project, rows, evaluator) {
  const evalgraph = commandFor(project, folderWith({ 'rows.jsonl': jsonLines(rows) }));
  const scored = await evalgraph('run rows.jsonl rows.jsonl --json -e', [`it=${evaluator}`]);
  expect(scored.stdout, scored.stderr).not.toBe('');
  const exported = (await evalgraph('export results rows --format json')).json();
  const results = exported.map((row) => [
    row.id,
    { status: row['it.status'], score: row['it.score'], explanation: row['it.explanation'] },
  ]);
  return { run: scored.json().experiments[0].runs[0], results: Object.fromEntries(results) };
}

describe.each([
  { server: 'llama.cpp', chat: 'llamacpp', embeddings: 'llamacpp-embeddings' },
  { server: 'Ollama', chat: 'ollama', embeddings: 'ollama' },
])('$server', ({ chat, embeddings }) => {
  const judge = `provider=${chat},model=smollm2`;
  const semantic = `semantic:provider=${embeddings},model=minilm`;

  test('structured output gets a verdict at the first call, and a prompt that is too long gets none', async ({
    project,
  }) => {
    const rows = [
      { id: 'long', input: 'Where is it?', output: TOO_LONG },
      { id: 'kind', input: 'Where is it?', output: 'I am sorry for the wait. It comes today.' },
      { id: 'rude', input: 'Where is it?', output: 'Go away.' },
    ];

    const { run, results } = await score(project, rows, `yes_or_no:${judge}`);

    expect(results).toMatchObject({
      long: { status: 'ERROR', score: null, explanation: expect.stringMatching(SAYS_TOO_LONG) },
      kind: { status: 'SCORED' },
      rude: { status: 'SCORED' },
    });
    expect(run).toMatchObject({ status: 'COMPLETED', modelUsage: { calls: 2, costUsd: 0 } });
  });

  test.for(['llm_judge:rubric=Is it right?,', 'answer_relevance:', 'context_precision:'])(
    'the server holds the model to the schema of %s',
    async (evaluator, { project }) => {
      const documents = [{ id: 'fr', text: 'Paris is the capital of France.' }];
      const row = { id: 'fr', input: 'What is the capital of France?', expected: 'Paris', output: 'Paris', documents };

      const { run, results } = await score(project, [row], `${evaluator}${judge}`);

      expect(run.status).toBe('COMPLETED');
      // A grammar cannot stop the model from running on or contradicting itself. Ollama ends a reply that repeats a token.
      if (results.fr.status !== 'SCORED') {
        const explanation = expect.stringMatching(/^The judge's reply|not marked as done/);
        expect(results.fr).toMatchObject({ status: 'ERROR', score: null, explanation });
        expect(results.fr.explanation).not.toMatch(/no JSON object/);
      }
    },
  );

  test('semantic gives the cosines that Sentence Transformers publishes, and none for a text that is too long', async ({
    project,
  }) => {
    const expected = 'The weather is lovely today.';
    const rows = [
      { id: 'long', input: '?', expected, output: TOO_LONG },
      { id: 'alike', input: '?', expected, output: "It's so sunny outside!" },
      { id: 'unlike', input: '?', expected, output: 'He drove to the stadium.' },
    ];

    const { run, results } = await score(project, rows, semantic);

    expect(run.status).toBe('COMPLETED');
    expect(results).toMatchObject({
      long: { status: 'ERROR', score: null, explanation: expect.stringMatching(SAYS_TOO_LONG) },
      alike: { score: expect.closeTo(0.666, 2) },
      unlike: { score: expect.closeTo(0.1046, 2) },
    });
  });
});

test('Ollama is kept from cutting a long text even where it is not known to be Ollama', async ({ project }) => {
  const rows = [{ id: 'long', input: '?', expected: 'It is late.', output: TOO_LONG }];

  const { results } = await score(project, rows, 'semantic:provider=unnamed,model=minilm');

  expect(results.long).toEqual({ status: 'ERROR', score: null, explanation: expect.stringMatching(SAYS_TOO_LONG) });
});

test('an arena ranks a model above one that may not finish its answer, and fails a case that is too long', async ({
  project,
}) => {
  const capitals = { France: 'Paris', Italy: 'Rome', Japan: 'Tokyo' };
  const tests = [
    ...Object.entries(capitals).map(([id, reference]) => ({ id, input: `What is the capital of ${id}?`, reference })),
    { id: 'long', input: TOO_LONG, reference: 'parcel' },
  ];
  const config = {
    project: 'capitals',
    providers,
    models: [
      { key: 'llamacpp', provider: 'llamacpp', model: 'smollm2' },
      { key: 'ollama', provider: 'ollama', model: 'smollm2' },
      { key: 'stopped', provider: 'llamacpp', model: 'smollm2', params: { stop: Object.values(capitals) } },
    ],
    defaults: { system: 'Answer briefly.', temperature: 0, max_tokens: 16 },
    scorers: { default: 'contains' },
    metrics: { weights: { accuracy: 1 } },
  };
  const folder = folderWith({ 'config.yaml': stringify(config), 'tests.yaml': stringify({ tests }) });
  const evalgraph = commandFor(project, folder);

  const arena = await evalgraph('arena run --json');

  expect(arena.code, arena.stderr).toBe(0);
  expect(arena.json().rankings.at(-1).key).toBe('stopped');
  for (const key of ['llamacpp', 'ollama']) {
    const rows = (await evalgraph(`export results capitals/${key} --format json`)).json();
    expect(Object.fromEntries(rows.map((row) => [row.id, row]))).toMatchObject({
      France: { output: expect.stringContaining('Paris'), 'accuracy.score': 1 },
      long: { output: null, error: expect.stringMatching(SAYS_TOO_LONG) },
    });
  }
});
