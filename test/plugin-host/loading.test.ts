import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { createPluginHost } from '../../src/plugin-host/host.ts';
import { evaluator, hostOf, plugin } from './support.ts';

test('files, folders and lists load in every module format, and other files are passed over', async () => {
  const typed = (kind: string) =>
    `import { defineEvaluator } from 'evalgraph/plugin'; export default defineEvaluator(${evaluator(kind)});`;
  const { host, own, score } = hostOf({
    'a.ts': `interface Unused {}\n${typed('ts')}`,
    'b.mts': typed('mts'),
    'c.js': typed('js'),
    'd.mjs': `await null; ${typed('mjs')}`,
    'e.cjs': `module.exports = require('evalgraph/plugin').defineEvaluator(${evaluator('cjs')});`,
    'f/index.ts': `export default [${evaluator('first')}, ${evaluator('second')}];`,
    'f/other.ts': 'broken {',
    ...Object.fromEntries(
      ['_helper.ts', '.hidden.js', 'a.test.ts', 'types.d.ts', 'node_modules/index.js', 'README.md', 'lib/x.ts'].map(
        (name) => [name, 'broken {'],
      ),
    ),
  });

  const kinds = (await own()).map(({ kind }) => kind);

  expect(kinds).toEqual(['ts', 'mts', 'js', 'mjs', 'cjs', 'first', 'second']);
  expect((await host.catalog()).problems).toEqual([]);
  for (const kind of kinds) expect(await score(kind, ['x'])).toMatchObject([{ score: 1 }]);
});

test('a plugin imports local files, JSON, Node modules and its own packages', async () => {
  const { score } = hostOf({
    'sum.ts': `import { basename } from 'node:path'; import esm from 'esm-only'; import common from 'common';
      import { a } from './_a.js'; import data from './_data.json' with { type: 'json' }; import old from './_old.cjs';
      ${plugin(
        'sum',
        `evaluate: async () => ({ score: 1, label:
          [esm, common.name, a(), data.name, old, (await import('./_lazy')).lazy, basename(import.meta.url)].join() })`,
      )}`,
    '_a.ts': `import { b } from './_b.ts'; export const a = () => b(); export const name = 'cycle';`,
    '_b.ts': `import { name } from './_a.ts'; export const b = () => name;`,
    '_data.json': '{ "name": "json" }',
    '_old.cjs': `module.exports = require('./_data.json').name + require('common').name;`,
    '_lazy.ts': `export const lazy: string = 'lazy';`,
    'node_modules/esm-only/package.json': '{ "type": "module", "exports": { "import": "./main.js" } }',
    'node_modules/esm-only/main.js': `export default 'esm';`,
    'node_modules/common/index.js': `exports.name = 'common';`,
  });

  expect(await score('sum', ['x'])).toMatchObject([{ label: 'esm,common,cycle,json,jsoncommon,lazy,sum.ts' }]);
});

test('a file that fails to load is reported with its cause, and the rest load', async () => {
  const broken: Record<string, [string, RegExp]> = {
    'syntax.ts': ['\nexport default {', /Syntax error in .*syntax\.ts, line 2/],
    'throws.js': ['throw new Error("no luck")', /threw Error: no luck/],
    'exits.js': ['process.exit(3)', /process\.exit\(3\)/],
    'crashes.js': ['process.kill(process.pid, "SIGKILL"); for (;;);', /crashed its process/],
    'hangs.js': ['for (;;);', /did not finish within 10000 ms/],
    'helper.js': ['export const x = 1;', /exports no evaluator/],
    'missing.js': ['import "./_gone.js";', /Cannot find "\.\/_gone\.js"/],
    'shape.js': ['export default { kind: "a b", version: 1 }', /kind must be.*version must be.*evaluate must be/s],
    'needs.js': [plugin('n', 'needs: ["expected"], evaluate() {}'), /needs\[0\] must be one of input, expectedOutput/],
    'slip.js': [plugin('s', 'timeout: 5, evaluate() {}'), /Did you mean "timeoutMs"/],
    'twin.js': [plugin('good'), /"good" is taken by .*good\.js/],
  };
  const files = Object.fromEntries(Object.entries(broken).map(([name, [text]]) => [name, text]));
  const { host, own } = hostOf({ ...files, 'good.js': plugin('good') });

  const { problems } = await host.catalog();

  expect(Object.fromEntries(problems.map(({ file, message }) => [basename(file), message]))).toEqual(
    Object.fromEntries(Object.entries(broken).map(([name, [, cause]]) => [name, expect.stringMatching(cause)])),
  );
  expect(await own()).toMatchObject([{ kind: 'good', file: expect.stringMatching(/good\.js$/), timeoutMs: 30_000 }]);
});

test('the built-in evaluators load first, and keep their kinds', async () => {
  const { host } = hostOf({ 'mine.js': plugin('exact_match') });

  const { plugins, problems } = await host.catalog();

  expect(plugins.find(({ kind }) => kind === 'exact_match')?.builtIn).toBe(true);
  expect(problems).toMatchObject([{ message: expect.stringContaining('taken by a built-in evaluator') }]);
});

test('a folder that does not exist is an error that names it', () => {
  const create = () => createPluginHost({ folders: ['no-such-plugins'], log: createLogger('silent') });

  expect(create).toThrow(/no-such-plugins does not exist/);
});

const importing = (value: number) => ({
  'p.ts': `import { value } from './_value.mjs';
    ${plugin('p', `evaluate({ output }) { if (output === 'crash') process.kill(process.pid, 'SIGKILL'); return value; }`)}`,
  '_value.mjs': `export const value = ${value};`,
});

test('the source hash follows imported files and not the folder', async () => {
  const hashOf = async (value: number) => (await hostOf(importing(value), 1).own())[0]?.sourceHash;

  const hash = await hashOf(0.5);

  expect(await hashOf(0.5)).toBe(hash);
  expect(await hashOf(0.6)).not.toBe(hash);
});

test('files that change after start do not change scores, even in a new process', async () => {
  const { own, score, folder } = hostOf(importing(0.5), 1);
  await own();

  writeFileSync(join(folder, '_value.mjs'), 'export const value = 1;');
  rmSync(join(folder, 'p.ts'));

  expect(await score('p', ['crash', 'fine'])).toMatchObject([{ status: 'ERROR' }, { score: 0.5 }]);
});
