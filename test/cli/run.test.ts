import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { commandFor, commandLine, jsonLines } from '../support/cli.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { range, test } from '../support/project.ts';

const answers = (wrong) => jsonLines(range(40).map((at) => ({ id: `c${at}`, output: at < wrong ? 'no' : 'yes' })));
const files = (more = {}) =>
  folderWith({
    'quiz.csv': `id,input,expected\n${range(40)
      .map((at) => `c${at},Q${at},yes\n`)
      .join('')}`,
    'good.jsonl': answers(0),
    'bad.jsonl': answers(12),
    ...more,
  });

test("with no server, the example's command passes, and fails with its outputs swapped", async () => {
  const { databaseUrl, dataDir, drop } = await createTestDatabase();
  onTestFinished(drop);
  const cwd = packagePath('examples/support-bot');
  const evalgraph = commandLine({ cwd, env: { DATABASE_URL: databaseUrl, EVALGRAPH_DATA: dataDir } });
  const [, typed] = /```sh\nevalgraph (.*?)\n```/s.exec(readFileSync(join(cwd, 'README.md'), 'utf8'));
  const command = typed.replace(/\s*\\\n\s*/g, ' ');

  const better = await evalgraph(command);
  const worse = await evalgraph(command.replace('keywords.jsonl stemmed.jsonl', 'stemmed.jsonl keywords.jsonl'));

  expect(better).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Gate passed: stemmed against keywords/) });
  expect(better.stdout).toMatch(/top_hit .* 19 of 36/);
  expect(worse).toMatchObject({ code: 1, stdout: expect.stringMatching(/^Gate failed: keywords against stemmed/) });
});

test('the steps give the same verdict one at a time, and results export with their zeros', async ({ project }) => {
  const evalgraph = commandFor(project, files());
  await evalgraph('import dataset quiz.csv');
  for (const name of ['good', 'bad']) {
    await evalgraph(`import outputs ${name}.jsonl --dataset quiz`);
    await evalgraph(`score ${name} -e right=exact_match`);
  }

  expect((await evalgraph('compare bad good --json')).json().metrics).toMatchObject([
    { name: 'right', status: 'REGRESSION', delta: expect.closeTo(-0.3), worse: 12 },
  ]);
  expect((await evalgraph('check bad --baseline good')).code).toBe(1);
  expect((await evalgraph('export results bad --format json')).json()[0]).toMatchObject({ id: 'c0', 'right.score': 0 });
  const ids = async (command) => (await evalgraph(command, '--search C1 --json')).json().map(({ id }) => id);
  expect(await ids('export results bad --only failed --sort worst')).toEqual(['c1', 'c10', 'c11']);
  expect(await ids('export comparison bad --baseline good --only worse')).toEqual(['c1', 'c10', 'c11']);
  const worst = await evalgraph('groups results --by item --dataset quiz --score right --order score-mean --ascending');
  expect(worst.stdout).toMatch(
    /^item +experiments +outputs +failed +right\nc0 +2 +2 +0 +0\.500 \[0\.095, 0\.905\] of 2$/m,
  );
});

test('a run that is all errors says so first, with the remedy, which works', async ({ project }) => {
  const cases = range(40).map((at) => ({ id: `c${at}`, input: `Q${at}`, expected: '2 + 2 = 4. Answer: 4' }));
  const outputs = range(40).map((at) => ({ id: `c${at}`, output: '<think>Is it 5?</think>4' }));
  const cwd = files({ 'sums.jsonl': jsonLines(cases), 'out.jsonl': jsonLines(outputs), 'p.yaml': 'numeric: {min: 1}' });
  const evalgraph = commandFor(project, cwd);
  const opening = /^numeric gave no score, only 40 errors\. On "c0": .*expected_pattern/;

  const gated = await evalgraph('run sums.jsonl out.jsonl -e numeric --policy p.yaml --markdown r.md');
  expect(gated).toMatchObject({ code: 1, stdout: expect.stringMatching(opening) });
  expect(gated.stdout.match(/gave no score/g)).toHaveLength(1);
  expect(readFileSync(join(cwd, 'r.md'), 'utf8')).toMatch(/^## ❌ numeric gave no score/);
  expect((await evalgraph('score out -e numeric')).stdout).toMatch(opening);
  expect((await evalgraph('compare out out')).stdout).toMatch(/^out: numeric gave no score/);
  const mended = await evalgraph('score out -e', ['numeric:{expected_pattern: "Answer: (.*)"}']);
  expect(mended.stdout).toMatch(/^out\n.*40 of 40/s);
});

test('grades of relevance come from a cell', async ({ project }) => {
  const cwd = files({
    'qa.csv': 'id,question,expected_answer,expected_doc_ids\nq,Where?,Oslo,"{""a"": 3, ""b"": 1}"\n',
    'out.jsonl': jsonLines([{ id: 'q', output: 'Oslo', documents: [{ id: 'b' }, { id: 'a' }] }]),
  });
  const ran = await commandFor(project, cwd)('run qa.csv out.jsonl --task-type rag_qa -e ndcg:k=1 --json');
  expect(ran.json().experiments[0].runs[0].summary.mean).toBeCloseTo(1 / 3);
});

test.for([
  ['run quiz.csv good.jsonl stray.jsonl -e exact_match', /stray.jsonl, line 2: .* no item "nope"/],
  ['run quiz.csv good.jsonl bad.jsonl -e exact_mach', /Did you mean "exact_match"/],
  ['run quiz.csv good.jsonl bad.jsonl -e hit_at_k:k=-1', /hit_at_k, config.k/],
  ['run quiz.csv good.jsonl bad.jsonl -e exact_match --policy typo.yaml', /typo.yaml, line 1: .*"regression"/],
  ['run quiz.csv gone.jsonl -e exact_match', /gone.jsonl: there is no such file/],
  ['run quiz.csv', /missing required argument/],
])('"%s" exits with 2, says why and writes nothing', async ([command, cause], { api, project }) => {
  const stray = jsonLines([
    { id: 'c0', output: 'yes' },
    { id: 'nope', output: 'yes' },
  ]);
  const evalgraph = commandFor(project, files({ 'stray.jsonl': stray, 'typo.yaml': 'regresion: {}' }));

  expect(await evalgraph(command)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(cause) });
  expect(await api.node(project.id, 'datasets { totalCount } experiments { totalCount }')).toEqual({
    datasets: { totalCount: 0 },
    experiments: { totalCount: 0 },
  });
});

test('something that is not Evalgraph at the URL is exit code 3', async () => {
  const other = createServer((_, response) => response.end('<html>')).listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const reply = await commandLine({})(`list --json --url http://127.0.0.1:${other.address().port}`);
  expect([reply.code, reply.json().error.code]).toEqual([3, 'UNREACHABLE']);
});

test('cases.csv is the same dataset in every checkout', async ({ project }) => {
  const cases = 'id,input\na,Why?\n';
  const evalgraph = commandFor(project, folderWith({ 'one/cases.csv': cases, 'two/cases.csv': cases }));
  await evalgraph('import dataset one/cases.csv');
  expect((await evalgraph('import dataset two/cases.csv --json')).json()).toMatchObject({
    unchanged: 1,
    version: { dataset: { name: 'cases' } },
  });
});

test('--group-by says when no item has the field', async ({ project }) => {
  const evalgraph = commandFor(project, files());
  for (const command of ['run quiz.csv bad.jsonl good.jsonl -e exact_match', 'compare good bad'])
    expect((await evalgraph(`${command} --group-by topc`)).stderr).toMatch(/no item .* has the metadata field "topc"/);
});

test('expected ids with commas or semicolons between them get a warning', async ({ project }) => {
  const rag = 'id,input,expected_doc_ids\na,A,"d1, d2"\nb,B,d1|d2\nc,C,d3;d4\n';
  const evalgraph = commandFor(project, files({ 'rag.csv': rag }));
  for (const command of ['import dataset rag.csv --dry-run', 'import dataset rag.csv']) {
    expect((await evalgraph(command)).stderr.match(/^warning.*/gm)).toEqual([
      expect.stringMatching(/row 2: .* "d1, d2".* as in "d1\|d2"/),
      expect.stringMatching(/row 4: .* as in "d3\|d4"/),
    ]);
  }
});

test('runs at the same time on one dataset each score their own cases', async ({ project }) => {
  const branches = range(4).flatMap((at) => [
    [`${at}/cases.csv`, `id,input,expected\na,Q,answer-${at}\n`],
    [`${at}/outputs.jsonl`, jsonLines([{ id: 'a', output: `answer-${at}` }])],
  ]);
  const evalgraph = commandFor(project, folderWith(Object.fromEntries(branches)));
  await project.evaluator('right', 'exact_match');

  const replies = await Promise.all(
    range(4).map((at) => evalgraph(`run ${at}/cases.csv ${at}/outputs.jsonl -e right --json`)),
  );

  expect(replies.map((reply) => reply.json().experiments[0].runs[0].summary.mean)).toEqual([1, 1, 1, 1]);
  expect(replies.map((reply) => reply.json().dataset.version.number).sort()).toEqual([1, 2, 3, 4]);
});

test('a rejected run leaves an existing dataset as it was', async ({ api, project }) => {
  const evalgraph = commandFor(
    project,
    files({ 'one.csv': 'id,input,answer\nc0,Edited,yes\n', 'one.jsonl': jsonLines([{ id: 'c0', output: 'yes' }]) }),
  );
  await evalgraph('import dataset quiz.csv');
  const state = () =>
    api.node(project.id, 'datasets { nodes { version { number itemCount frozen } } } experiments { totalCount }');
  const before = await state();

  for (const [outputs, cause] of [
    ['one.jsonl good.jsonl', /good.jsonl, line 2/],
    ['one.csv', /"answer" would be both the expected output and the output/],
  ]) {
    expect(await evalgraph(`run one.csv ${outputs} --dataset quiz -e exact_match`)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(cause),
    });
    expect(await state()).toEqual(before);
  }
});

test('one file can hold both the cases and the outputs', async ({ project }) => {
  const evalgraph = commandFor(project, files({ 'all.csv': 'id,input,expected,output\na,A,yes,yes\nb,B,yes,no\n' }));
  expect((await evalgraph('run all.csv all.csv -e exact_match --json')).json().experiments).toMatchObject([
    { name: 'all', runs: [{ summary: { mean: 0.5 } }] },
  ]);
});
