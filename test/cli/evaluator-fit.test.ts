import { expect, onTestFinished } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { commandFor, jsonLines } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { range, test } from '../support/project.ts';

async function fitOf(project, item, output) {
  const dataset = await project.dataset([{ key: 'a', input: 'Capital?', ...item }]);
  const experiment = await project.experiment(dataset, [{ itemKey: 'a', ...output }]);
  const fields = 'sampledOutputs metricsSetApplies kinds { kind { kind } requiredConfig obstacle }';
  const { kinds, ...fit } = (await project.api.node(experiment, `evaluatorFit { ${fields} }`)).evaluatorFit;
  return { ...fit, kinds: Object.fromEntries(kinds.map(({ kind, ...rest }) => [kind.kind, rest])) };
}

test('what fits follows from what the items and outputs have', async ({ project }) => {
  const plain = await fitOf(project, { expectedOutput: 'Paris' }, { output: 'Lyon' });
  expect(plain).toMatchObject({
    metricsSetApplies: false,
    kinds: {
      exact_match: { requiredConfig: [], obstacle: null },
      correctness: { obstacle: expect.stringMatching(/judge/) },
    },
  });
  for (const kind of ['hit_at_k', 'must_contain', 'latency', 'by_eval_type', 'manual', 'numeric', 'groundedness'])
    expect(plain.kinds).not.toHaveProperty(kind);

  const timed = await fitOf(project, { evalType: 'regex' }, { output: 'Lyon', latencyMs: 5 });
  expect(timed).toMatchObject({ metricsSetApplies: true, kinds: { latency: { requiredConfig: ['max_ms'] } } });
  expect(Object.keys(timed.kinds)[0]).toBe('by_eval_type');
  expect(timed.kinds).not.toHaveProperty('exact_match');

  const retrieved = await fitOf(project, { metadata: { expected_doc_ids: ['d1'] } }, { output: 'Lyon' });
  expect(retrieved).toMatchObject({ metricsSetApplies: true, kinds: { hit_at_k: { obstacle: null } } });
  expect(await fitOf(project, {}, { error: 'Timed out.' })).toEqual({
    sampledOutputs: 0,
    metricsSetApplies: false,
    kinds: {},
  });
});

test('run and score name the evaluators that fit in place of the skips, and keep their exit codes', async ({
  project,
}) => {
  const answers = jsonLines(
    range(3).map((at) => (at ? { id: `c${at}`, output: 'yes' } : { id: 'c0', error: 'Timed out.' })),
  );
  const quiz = jsonLines(range(3).map((at) => ({ id: `c${at}`, input: `Q${at}`, expected: 'yes' })));
  const evalgraph = commandFor(project, folderWith({ 'quiz.jsonl': quiz, 'old.jsonl': answers, 'new.jsonl': answers }));

  const gated = await evalgraph('run quiz.jsonl old.jsonl new.jsonl');
  const scored = await evalgraph('score new');

  expect([gated.code, scored.code]).toEqual([1, 0]);
  expect(gated.stdout).toMatch(/^Gate failed: new against old/);
  for (const { stdout, stderr } of [gated, scored]) {
    expect(stdout).toMatch(/Nothing was scored: no evaluator was named.*exact_match +2 of 2.*as in -e exact_match/s);
    expect(stdout + stderr).not.toMatch(/skipped|did not run|could not run/);
  }
});

test("the SDK's error says which evaluators to name", async ({ project }) => {
  const client = await connect({ url: project.api.url, project: project.slug, quiet: true });
  onTestFinished(() => client.close());
  const data = [{ input: 'Capital?', expectedOutput: 'Paris' }];
  const options = { data, task: () => 'Paris', git: false, tracing: false };
  await client.runExperiment({ ...options, name: 'old' });

  const result = await client.runExperiment({ ...options, name: 'new', baseline: 'old' });

  expect(() => result.assertPassed()).toThrow("as in evaluators: ['exact_match']");
});
