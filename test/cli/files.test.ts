import { writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { connect } from '../../src/sdk/index.ts';
import { commandFor, jsonLines } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { test } from '../support/project.ts';

async function clientOf({ api, slug }) {
  const client = await connect({ url: api.url, project: slug, quiet: true });
  onTestFinished(() => client.close());
  return client;
}

const CASES = [
  { key: 'no', input: 'Norway?', expectedOutput: 'Oslo' },
  { key: 'pe', input: 'Peru?', expectedOutput: 'Lima' },
];
const file = (...rows) => new File([jsonLines(rows)], 'answers.jsonl');

test("pairing by position follows the dataset's file, even where the dataset has another order", async ({
  project,
}) => {
  const folder = folderWith({
    'out.jsonl': jsonLines(['Málaga', 'Lima'].map((output) => ({ prompt: 'Be brief.', output }))),
  });
  writeFileSync(join(folder, 'quiz.csv'), 'input,expected\nPicasso?,Málaga\nPeru?,Lima\n', 'latin1');
  await (await (await clientOf(project)).dataset('quiz', {})).upsert([{ input: 'Peru?', expectedOutput: 'Lima' }]);
  const evalgraph = commandFor(project, folder);

  const run = await evalgraph('run quiz.csv out.jsonl --by-position --encoding cp1252 -e exact_match --json');
  await evalgraph('export outputs out -o out.parquet.gz');
  const again = await evalgraph('import outputs out.parquet.gz --dataset quiz --json');

  expect(run.json().experiments[0].runs[0].summary.mean).toBe(1);
  expect(again.json()).toMatchObject({ name: 'out', outputCount: 2 });
});

test('pairing by position refuses too few rows, and rows that are out of order', async ({ project }) => {
  const dataset = await (await clientOf(project)).dataset('quiz', {});
  await dataset.upsert(CASES);
  const swapped = file({ input: 'Peru?', output: 'Lima' }, { input: 'Norway?', output: 'Oslo' });

  await expect(dataset.importOutputs(file({ output: 'Oslo' }), { byPosition: true })).rejects.toThrow(
    /1 row for 2 items/,
  );
  await expect(dataset.importOutputs(swapped, { byPosition: true })).rejects.toThrow(/line 1: .*another item's input/);
});

test('a list of generations beside plain text gets a warning', async ({ project }) => {
  const dataset = await (await clientOf(project)).dataset('quiz', {});
  await dataset.upsert(CASES);

  const { warnings } = await dataset.importOutputs(file(...CASES.map(({ key }) => ({ key, generation: ['Oslo'] }))));

  expect(warnings).toEqual([expect.stringMatching(/the output is a list, .*output=generation\[-1\]/)]);
});

test('an object beside plain text gets a warning with the path that ends it', async ({ project }) => {
  const dataset = await (await clientOf(project)).dataset('quiz', {});
  await dataset.upsert(CASES);
  const answers = file(...CASES.map(({ key }) => ({ key, response: { steps: 2, answer: 'Oslo' } })));

  const whole = await dataset.importOutputs(answers);
  const mapped = await dataset.importOutputs(answers, { columns: { output: 'response.answer' } });

  expect(whole.warnings).toEqual([expect.stringMatching(/line 1 and 1 more row: .*output=response\.answer/)]);
  expect(mapped.warnings).toEqual([]);
});

test("a tool's rows find their items by input where its ids are unknown, and export as Parquet", async ({
  project,
}) => {
  const client = await clientOf(project);
  const dataset = await client.dataset('quiz', {});
  await dataset.upsert(CASES);
  const row = { id: 'e1', inputs: { country: 'Peru?' }, reference_outputs: {}, outputs: { answer: 'Lima' } };
  const path = join(folderWith({}), 'outputs.parquet');

  const { experiment, recognizedAs } = await dataset.importOutputs(file(row));
  await writeFile(path, await client.export('outputs', experiment.id, { format: 'PARQUET' }));
  const copy = await dataset.importOutputs(path);

  expect(recognizedAs).toBe("LangSmith's results");
  let text = '';
  for await (const bytes of await client.export('outputs', copy.experiment.id, { format: 'JSONL' }))
    text += Buffer.from(bytes);
  expect(JSON.parse(text)).toMatchObject({ id: 'pe', output: 'Lima' });
});

test('an import says that it reuses the mapping, and warns if it empties a field', async ({ project }) => {
  const evalgraph = commandFor(project, folderWith({ 'quiz.csv': 'question,Best Answer\nNorway?,Oslo\n' }));
  const dataset = await (await clientOf(project)).dataset('quiz', {});
  await dataset.import(new File(['question,Best Answer\nNorway?,Oslo\n'], 'quiz.csv'), {
    columns: { expectedOutput: 'Best Answer' },
  });

  expect((await evalgraph('import dataset quiz.csv')).stderr).toContain(
    'Read like the last import: expectedOutput from "Best Answer".',
  );
  expect(await evalgraph('import dataset quiz.csv --no-reuse-settings')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('warning: expectedOutput was emptied in 1 existing item.'),
  });
});
