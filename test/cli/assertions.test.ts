import { join } from 'node:path';
import { expect } from 'vitest';
import { commandFor, jsonLines } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { testWith } from '../support/project.ts';

const model = await startModel(({ name }) => ({
  reason: 'So.',
  passed: name === 'good',
  score: Number(name === 'good'),
}));
const providers = [{ id: 'lab', kind: 'openai_compatible', base_url: model.url, retry: { attempts: 1 } }];
const settings = JSON.stringify({ providers, judge: { provider: 'lab', model: 'a' } });
const test = testWith({ configFile: join(folderWith({ 'c.yaml': settings }), 'c.yaml') });

test('a promptfoo file scores with no evaluator named, and asks the judge that its items need', async ({ project }) => {
  const folder = folderWith({
    'tests.csv':
      'question,__expected\nA,icontains: oslo\nB,grade: Is right\nC,not-llm-rubric: Is rude\nD,is-sql\nE,Lima\n',
    'out.jsonl': jsonLines(
      Object.entries({ A: 'Oslo', B: 'CASE-good', C: 'CASE-good', D: 'select 1', E: 'Lima' }).map(
        ([question, output]) => ({ question, output }),
      ),
    ),
  });
  const { stderr, json } = await commandFor(project, folder)('run tests.csv out.jsonl --json');

  expect(stderr).toContain('row 5: there is no counterpart for the type "is-sql"');
  const run = json().experiments[0].runs.find(({ name }) => name === 'assertions');
  expect(run.summary).toMatchObject({ scored: 4, errors: 1, mean: 0.75 });
});

test('assertions that ask no model run without one, also as an eval_type', async ({ api, project }) => {
  const item = (key, type) => ({ key, evalType: 'assertions', metadata: { assert: [{ type, value: 'good' }] } });
  const dataset = await project.dataset([item('a', 'contains'), item('b', 'llm-rubric')]);
  const outputs = ['a', 'b'].map((itemKey) => ({ itemKey, output: 'CASE-good' }));
  const runs = await project.score(await project.experiment(dataset, outputs), [
    await project.evaluator('plain', 'assertions', { ignore: ['llm-rubric'] }),
    await project.evaluator('typed', 'by_eval_type'),
  ]);

  expect(runs).toMatchObject({
    plain: { summary: { scored: 1, skipped: 1 } },
    typed: { summary: { scored: 2, mean: 1 } },
  });
  expect(await api.node(runs.plain.id, 'judgeModel')).toEqual({ judgeModel: null });
});

test("an unknown placeholder in a judge's prompt is warned of, once for both sides", async ({ project }) => {
  const outputs = jsonLines([{ id: 'a', output: 'CASE-good' }]);
  const folder = folderWith({ 'cases.csv': 'id,input\na,Q\n', 'old.jsonl': outputs, 'new.jsonl': outputs });
  const spec = 'llm_judge:{prompt: "Does {output} answer {question}?"}';
  const { stderr } = await commandFor(project, folder)('run cases.csv old.jsonl new.jsonl -e', [spec]);

  expect(stderr.match(/warning: llm_judge: Nothing fills \{question\} in the prompt/g)).toHaveLength(1);
});
