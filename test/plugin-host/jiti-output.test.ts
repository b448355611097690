import { readFileSync } from 'node:fs';
import { createJiti } from 'jiti';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { functionOf, importsIn, syntaxErrorIn } from '../../src/plugin-host/thread/jiti-output.ts';

const jiti = createJiti(import.meta.url, { fsCache: false });
const compile = (source) => jiti.transform({ filename: '/p.ts', source, ts: true, async: true, retainLines: true });
const manifest = (folder) => JSON.parse(readFileSync(packagePath(`${folder}/package.json`), 'utf8'));

test('users get the very version of jiti that is tested here', () => {
  expect(manifest('.').dependencies.jiti).toBe(manifest('node_modules/jiti').version);
});

test('every form of import is found in the generated code', () => {
  const code = compile(`import a from './a'; import * as b from './b'; import './c'; export * from './d';
    export { e } from './e'; import type { T } from './types'; await import('./f'); require('./g'); a(b);`);

  const found = Object.fromEntries(importsIn(code).map(({ specifier, async }) => [specifier, async]));

  expect(found).toEqual({ './a': true, './b': true, './c': true, './d': true, './e': true, './f': true, './g': false });
});

test('a syntax error is found with its line', () => {
  expect(syntaxErrorIn(compile('const a = 1;\nconst = 2;'))).toMatchObject({ line: 2, message: expect.any(String) });
  expect(syntaxErrorIn(compile('const a = 1;'))).toBeUndefined();
});

test('the generated code imports and resolves through the functions that it is given', async () => {
  const code = compile(`import { a } from './a'; export const all = [a, require('./b'), import.meta.resolve('./c')];`);
  const module = { exports: {} };

  await functionOf({ file: '/p.ts', code, async: true })(
    module.exports,
    (name) => `required ${name}`,
    module,
    '/p.ts',
    '/',
    async (name) => ({ a: `imported ${name}` }),
    (name) => `resolved ${name}`,
  );

  expect(module.exports.all).toEqual(['imported ./a', 'required ./b', 'resolved ./c']);
});
