import { expect, test } from 'vitest';
import { parseYamlDocument } from '../../src/formats/yaml/document.ts';

test('a document saved on Windows gives its values and their lines', () => {
  const { value, lineOf } = parseYamlDocument(
    '\uFEFF# policy\r\nrecall:\r\n  min: .8\r\nlist:\r\n  - no\r\n  - 007\r\n',
    'p.yaml',
  );
  expect(value).toEqual({ recall: { min: 0.8 }, list: ['no', '007'] });
  expect([['recall'], ['recall', 'min'], ['list', 1], ['absent', 'min']].map(lineOf)).toEqual([2, 3, 6, undefined]);
});

test('aliases repeat a value, and merged keys give way to written ones', () => {
  const { value } = parseYamlDocument('a: &base {x: 1, y: 2}\nb: *base\nc: {y: 3, <<: *base}', 'p.yaml');
  expect(value).toEqual({ a: { x: 1, y: 2 }, b: { x: 1, y: 2 }, c: { x: 1, y: 3 } });
});

test('a key that is left empty is null, and a no-break space in text is kept', () => {
  const { value } = parseYamlDocument('a:\nb: { c: , d: Prix\u00A0:\u00A05 }\ne:', 'p.yaml');
  expect(value).toEqual({ a: null, b: { c: null, d: 'Prix\u00A0:\u00A05' }, e: null });
});

const multiplying = Array.from({ length: 12 }, (_, at) => `k${at + 1}: &k${at + 1} [${Array(9).fill(`*k${at}`)}]`);

test.each([
  ['a repeated key', 'a: 1\nb: 2\na: 3', /line 3: the key "a" appears twice/],
  ['a tab', 'a:\n\tb: 1', /line 2: .*Indent with spaces/],
  ['a tab inside braces', 'a:\n  - {\n\tb: 1 }', /line 3: .*Indent with spaces/],
  ['a Markdown fence', '```yaml\na: 1\n```', /line 1: .*code fence/],
  ['a no-break space after a key', 'a:\u00A01\nb: 2', /line 1: a no-break space/],
  ['a no-break space inside braces', '- { id:\u00A0a, input: b }', /line 1: a no-break space/],
  ['no-break spaces as indentation', 'a:\n\u00A0\u00A0b: 1', /line 2: a no-break space/],
  ['a colon with no space inside braces', '- { id:a, input: b }', /line 1: "id:a" is read as a key with no value/],
  ['a comma in text inside braces', '- { input: Hello, world }', /line 1: "world" is read as a key with no value/],
  ['a colon in text', 'a: 1\nb: Note: this', /line 2: .*in quotes/],
  ['a bare template', 'a: 1\nb: {{name}}', /line 2: .*in quotes/],
  ['two documents', 'a: 1\n---\nb: 2', /line 2: a second YAML document/],
  ['an unknown alias', 'a: 1\nb: *c', /line 2: \*c names no anchor/],
  ['an alias inside itself', 'a: &a [*a]', /line 1: .*nested more than 100/],
  ['aliases that multiply', ['k0: &k0 x', ...multiplying].join('\n'), /line \d+: aliases repeat too much/],
  ['deep nesting', `${'['.repeat(20_000)}${']'.repeat(20_000)}`, /line 1: .*nested more than 100/],
])('%s is refused with its line', (_, text, message) => {
  expect(() => parseYamlDocument(text, 'p.yaml')).toThrow(message);
});
