import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { range, testWith } from '../support/project.ts';
import { Queue, sendQuestions } from '../support/queues.ts';

/** Cases from 28 on are bad. The stand-in does what its rubric's first word says, or else misses one bad case. */
const isGood = (number) => number < 28;
const model = await startModel(({ name, body }) => {
  const prompt = JSON.stringify(body);
  if (prompt.includes('answer_a')) {
    const isNewFirst = prompt.indexOf('NEW-SIDE') < prompt.indexOf('OLD-SIDE');
    return { reason: 'It reads so.', winner: prompt.includes('Biased') || isNewFirst ? 'a' : 'b' };
  }
  if (prompt.includes('Broken') && name === '0') return 'No verdict.';
  const passed = prompt.includes('Lenient') || isGood(Number(name)) || name === '39';
  return { reason: 'It reads so.', passed, score: Number(passed) };
});
const config = `providers: [{id: lab, kind: openai_compatible, base_url: "${model.url}"}]\njudge: {provider: lab, model: j}`;
const test = testWith({ configFile: join(folderWith({ 'c.yaml': config }), 'c.yaml') });

const labelled = (project, count) =>
  project.dataset(
    range(count).map((at) => ({
      key: `c${at}`,
      input: { input: `CASE-${at}`, output: 'An answer.' },
      expectedOutput: isGood(at) ? 'pass' : 'fail',
    })),
  );

async function ask(project, datasetId, kind, settings) {
  const { api } = project;
  const subjects = await api.request('mutation ($id: ID!) { prepareJudgeTest(datasetId: $id) { id } }', {
    id: datasetId,
  });
  const { judge: run } = await project.score(subjects.id, [await project.evaluator('judge', kind, settings)]);
  const record = async () => (await api.mutate('recordJudgeVerdicts', { datasetId, runId: run.id })).id;
  return { subjects: subjects.id, record };
}
const verdictsOf = async (...args) => (await ask(...args)).record();
const meansOf = async ({ api }, id) =>
  Object.fromEntries(
    (await api.node(id, 'runs { name summary { mean } }')).runs.map(({ name, summary }) => [name, summary.mean]),
  );

test("the manual's example goes from traces to a verdict on a new judge", async ({ api, project }) => {
  const manual = readFileSync(packagePath('docs/review-queues.md'), 'utf8');
  const files = [...manual.matchAll(/```yaml\n# (\S+)\n(.*?)```/gs)].map(([, name, text]) => [name, text]);
  const evalgraph = commandFor(project, folderWith(Object.fromEntries(files)));
  async function runFromManual(start, ...more) {
    const result = await evalgraph(new RegExp(`^evalgraph (${start}.*)$`, 'm').exec(manual)[1], more);
    expect(result.code, result.stderr).toBe(0);
    return result.stdout;
  }
  const cases = range(40).map((at) => `CASE-${at}`);
  const traceIds = await sendQuestions(project, cases, () => ({ 'deployment.environment.name': 'production' }));
  // The judge in production passes all but two of the twelve bad answers.
  const scores = traceIds.map((traceId, at) => ({ traceId, name: 'helpful', value: at < 28 || at > 29 }));
  await api.mutate('recordScores', { projectId: project.id, scores });

  await runFromManual('queues set weekly --of');
  expect(await runFromManual('queues add weekly')).toBe('Added 40 of 40 traces to weekly.\n');
  const [{ id }] = (await api.node(project.id, 'reviewQueues { id }')).reviewQueues;
  const queue = new Queue(api, id);
  for (const [excerpt, itemId] of Object.entries(await queue.ids())) {
    const verdict = isGood(cases.indexOf(excerpt)) ? 'pass' : 'fail';
    await Promise.all(['reviewer-a', 'reviewer-b'].map((name) => queue.as(name).review(itemId, { verdict })));
  }
  expect(await runFromManual('queues show weekly')).toContain('With helpful, on 40 items: agreement 0.750');
  const report = await runFromManual('test-judge --queue weekly');

  const shown = /```text\n(Gate passed.*?)```/s.exec(manual)[1];
  for (const line of shown.split('\n')) expect(report).toContain(line);
  expect(report).toMatch(/agreement_with_people +0\.750 +0\.975/);
  const reversed = await evalgraph(
    'test-judge --dataset weekly-verdict --old stricter.yaml --new llm_judge:rubric=Lenient',
  );
  expect([reversed.code, reversed.stdout], reversed.stderr).toEqual([1, expect.stringMatching(/^Gate failed/)]);
  const csv = await evalgraph('queues export weekly --per-review');
  expect(csv.stdout.trim().split('\n')).toHaveLength(81);
});

test('a judge that passes everything fails the gate, though it agrees as often', async ({ project }) => {
  const items = range(60).map((at) => ({
    key: `c${at}`,
    input: { input: at, output: at < 40 ? 'good' : 'bad' },
    expectedOutput: at < 50 ? 'pass' : 'fail',
  }));
  const dataset = await project.dataset(items);
  const strict = await verdictsOf(project, dataset, 'regex', { pattern: 'good' });
  const lenient = await verdictsOf(project, dataset, 'regex', { pattern: '.' });

  expect(await meansOf(project, lenient)).toEqual({
    agreement_with_people: (await meansOf(project, strict)).agreement_with_people,
    agreement_on_passes: 1,
    agreement_on_failures: 0,
  });
  expect((await project.gate(lenient, 'regression: {}', strict)).passed).toBe(false);
});

test("a judge's error is an error and no disagreement, so it cannot flatter the other judge", async ({ project }) => {
  const dataset = await labelled(project, 6);
  const broken = await verdictsOf(project, dataset, 'llm_judge', { rubric: 'Broken' });
  const sound = await verdictsOf(project, dataset, 'llm_judge', { rubric: 'Sound' });

  const [{ summary }] = (await project.api.node(broken, 'runs { summary { mean errors } }')).runs;
  expect(summary).toEqual({ mean: 1, errors: 1 });
  expect((await project.gate(broken, 'regression: {}', sound)).passed).toBe(false);
  // People failed none of these, so nothing would show up a judge that passes everything.
  const { notes } = await project.gate(
    await verdictsOf(project, dataset, 'regex', { pattern: '.' }),
    'regression: {}',
    sound,
  );
  expect(notes).toContainEqual(expect.stringContaining('agreement_on_failures is not checked'));
});

test('no judge is shown the label, and a changed label needs no new verdict', async ({ project }) => {
  const item = { key: 'a', input: { input: 'CASE-900', output: 'An answer.', reference: 'The reference.' } };
  const dataset = await project.dataset([{ ...item, expectedOutput: 'pass', metadata: { label: 'LEAKED' } }]);
  const { subjects, record } = await ask(project, dataset, 'llm_judge', { rubric: 'Sound', show: ['metadata'] });
  const prompt = JSON.stringify(model.named('900')[0].body.messages);
  expect([prompt.includes('The reference.'), prompt.includes('LEAKED')]).toEqual([true, false]);
  expect((await meansOf(project, await record())).agreement_with_people).toBe(0);

  await project.upsert(dataset, [{ ...item, expectedOutput: 'fail' }]);
  expect((await meansOf(project, await record())).agreement_with_people).toBe(1);
  expect((await ask(project, dataset, 'regex', { pattern: 'x' })).subjects).toBe(subjects);

  await project.upsert(dataset, [{ key: 'a', input: { output: 'Another.' }, expectedOutput: 'fail' }]);
  await expect(record()).rejects.toThrow('not of the subjects');
});

test('pairwise judges are tested on preferences, whichever side was shown first', async ({ api, project }) => {
  const keys = range(8).map((at) => `c${at}`);
  const cases = await project.dataset(keys.map((key) => ({ key, input: key })));
  const side = (output, fields) =>
    project.experiment(
      cases,
      keys.map((itemKey) => ({ itemKey, output })),
      fields,
    );
  const experimentId = await side('NEW-SIDE', { baselineId: await side('OLD-SIDE') });
  await project.score(experimentId, [await project.evaluator('wins', 'pairwise', { criteria: 'Biased' })]);
  const queue = await Queue.create(project, 'PAIR', { judge: 'wins', seed: 's' });
  await queue.add({ experimentId });
  for (const { id, content } of await queue.items('content { answerA }'))
    await queue.review(id, { better: content.answerA === 'NEW-SIDE' ? 'A' : 'B' });

  const input = { queueId: queue.id, withRecorded: true };
  const { dataset, recorded } = await api.mutate('saveJudgeDataset', input, '{ dataset { id } recorded { id } }');
  const fair = await verdictsOf(project, dataset.id, 'pairwise', { criteria: 'Fair' });

  expect((await project.compare(fair, recorded.id, 'pairs delta')).agreement_with_people).toMatchObject({
    pairs: 8,
    delta: 1,
  });
  await expect(verdictsOf(project, dataset.id, 'regex', { pattern: 'x' })).rejects.toThrow('Use a pairwise evaluator');
});

test('saving finds the verdicts that came after the reviews, and keeps an answer that is an empty object', async ({
  api,
  project,
}) => {
  const dataset = await project.dataset([{ key: 'a', input: 'Any entities?', expectedOutput: 'yes' }]);
  const experimentId = await project.experiment(dataset, [{ itemKey: 'a', output: {} }]);
  const queue = await Queue.create(project, 'RESULT', { judge: 'quality' });
  await queue.add({ experimentId });
  await queue.settle(await queue.take(), { verdict: 'fail' });
  await project.score(experimentId, [await project.evaluator('quality', 'exact_match')]);

  const saved = await api.mutate(
    'saveJudgeDataset',
    { queueId: queue.id, withRecorded: true },
    '{ dataset { id } recorded { id } }',
  );

  expect((await meansOf(project, saved.recorded.id)).agreement_with_people).toBe(1);
  expect(
    (await meansOf(project, await verdictsOf(project, saved.dataset.id, 'regex', { pattern: '.' })))
      .agreement_with_people,
  ).toBe(0);
  // Its only review is a settlement.
  expect((await commandFor(project)('queues delete queue')).stderr).toContain('Add --with-reviews');
});

test('saving again follows the queue, and overwrites no other dataset', async ({ api, project }) => {
  const queue = await Queue.create(project, 'TRACE');
  await queue.add({ traceIds: await sendQuestions(project, ['a', 'b']) });
  const { a, b } = await queue.ids();
  const save = (fields) =>
    api.mutate(
      'saveJudgeDataset',
      { queueId: queue.id, ...fields },
      '{ itemCount dataset { version { itemCount } } leftOut { reason } }',
    );
  await expect(save()).rejects.toThrow('2 left out: It still needs a review.');
  await queue.review(a, { verdict: 'pass' });
  await queue.review(b, { verdict: 'pass' });
  expect((await save()).itemCount).toBe(2);

  await queue.as('other').review(b, { verdict: 'fail' });

  expect(await save()).toMatchObject({
    dataset: { version: { itemCount: 1 } },
    leftOut: [{ reason: expect.stringContaining('disagree') }],
  });
  await expect(save({ withRecorded: true })).rejects.toThrow('names no judge');
  const ordinary = await project.dataset([{ key: 'x', input: 'Why?', expectedOutput: 'Because.' }], { name: 'cases' });
  await expect(save({ name: 'cases' })).rejects.toThrow('holds something else');
  await expect(ask(project, ordinary, 'regex', { pattern: 'x' })).rejects.toThrow(
    'cases, item "x": its input must be an object',
  );
});
