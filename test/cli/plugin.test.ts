import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { commandLine, runNode } from '../support/cli.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';

async function outside(files) {
  const [cwd, { databaseUrl = '', dataDir, drop }] = [folderWith(files), await createTestDatabase()];
  onTestFinished(drop);
  return { cwd, evalgraph: commandLine({ cwd, env: { DATABASE_URL: databaseUrl, EVALGRAPH_DATA: dataDir } }) };
}

test('new plugins pass their own tests and score an experiment', async () => {
  const { cwd, evalgraph } = await outside({
    'cases.csv': 'id,input,output\na,Hi,Hello there\n',
    'policy.yaml': 'brief: {min: 1}\nkind: {min: 1}\nexperiment_metrics: {clean: {min: 1}}',
    'evalgraph.yaml': `plugins: [evaluators]\njudge: {model: "mock:fixed", params: {text: {reason: Fine, courteous: true}}}`,
  });
  for (const args of ['brief', 'kind --type judge', 'clean --type run'])
    expect((await evalgraph(`plugin new ${args}`)).code).toBe(0);
  expect(await evalgraph('plugin new brief')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already exists'),
  });

  const run = await evalgraph('run cases.csv cases.csv -e brief -e kind -e clean --policy policy.yaml');
  expect(run).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('kind made 1 call to mock/mock:fixed for $0.00'),
  });

  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packagePath(''), join(cwd, 'node_modules/evalgraph'));
  const tests = await runNode(
    ['--test', '--test-reporter=tap', ...['brief', 'kind', 'clean'].map((name) => `evaluators/${name}.test.mjs`)],
    { cwd },
  );
  expect(tests).toMatchObject({ code: 0, stdout: expect.stringContaining('# pass 4') });
});

test('the list shows a plugin from an installed package, and why another did not load', async () => {
  const { evalgraph } = await outside({
    'node_modules/@acme/evals/package.json':
      '{"name": "@acme/evals", "type": "module", "exports": {"import": "./main.js"}}',
    'node_modules/@acme/evals/main.js':
      "export default [{ kind: 'acme', version: '2', description: 'From a package.', evaluate: () => 1 }];",
    'mine/broken.ts': 'export default {',
  });
  const { code, json } = await evalgraph('plugin list --plugins @acme/evals --plugins mine --json');
  expect(code).toBe(2);
  expect(json().evaluatorKinds.at(-1)).toMatchObject({ kind: 'acme', version: '2' });
  expect(json().pluginProblems).toMatchObject([{ message: expect.stringContaining('Syntax error') }]);
});
