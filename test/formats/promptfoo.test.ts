import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeItems } from '../../src/features/datasets/files/write-items.ts';
import { previewItems } from '../../src/features/datasets/import-items.ts';
import { openItemsFile } from '../../src/formats/promptfoo-references.ts';
import { folderWith } from '../support/files.ts';
import { items, stored, workbook } from './files.ts';

const warningsOf = async (name, content) => (await previewItems(new File([content], name), {}, null)).warnings;

describe('a table', () => {
  test.each([
    ['icontains: Oslo', { type: 'icontains', value: 'Oslo' }],
    ['not-regex:^a:b$', { type: 'not-regex', value: '^a:b$' }],
    ['contains-any: a, "b, c",d', { type: 'contains-any', value: ['a', 'b, c', 'd'] }],
    ['is-json', { type: 'is-json' }],
    ['is-json: {required: [a]}', { type: 'is-json', value: { required: ['a'] } }],
    ['similar: Hi', { type: 'similar', value: 'Hi', threshold: 0.8 }],
    ['levenshtein(2): Hi', { type: 'levenshtein', value: 'Hi', threshold: 2 }],
    ['latency: 2000', { type: 'latency', threshold: 2000 }],
    ['grade: Names {{question}}', { type: 'llm-rubric', value: 'Names Q' }],
    ['similar:dot(0.5): Hi', { type: 'similar:dot', value: 'Hi', threshold: 0.5 }],
  ])('reads the cell %s', async (cell, assertion) => {
    expect(await items('t.csv', `question,__expected\nQ,"${cell.replaceAll('"', '""')}"\n`)).toEqual([
      { input: 'Q', metadata: { assert: [assertion] } },
    ]);
  });

  test('keeps a plain answer as the expected output, so such a file gives the items that it always gave', async () => {
    expect(await items('t.csv', 'question,topic,__expected\nQ,t,Note: Oslo\nR,t,python\n')).toEqual([
      { input: 'Q', expectedOutput: 'Note: Oslo', metadata: { topic: 't' } },
      { input: 'R', expectedOutput: 'python', metadata: { topic: 't' } },
    ]);
  });

  test("reads promptfoo's other columns, from a sheet with a title too", async () => {
    const rows = [
      ['Translations'],
      [
        'language',
        'body',
        '__expected1',
        '__expected2',
        '__config:__expected2:threshold',
        '__threshold',
        '__metric',
        '__metadata:areas[]',
      ],
      ['French', 'Hi', 'Salut', 'levenshtein: Salut', 2, 0.5, 'tone', 'a, b\\, c'],
    ];
    const assert = [
      { type: 'equals', value: 'Salut', metric: 'tone' },
      { type: 'levenshtein', value: 'Salut', threshold: 2, metric: 'tone' },
    ];
    expect(await items('t.xlsx', await workbook({ tests: rows }))).toEqual([
      { input: { language: 'French', body: 'Hi' }, metadata: { areas: ['a', 'b, c'], assert, assert_threshold: 0.5 } },
    ]);
  });
});

const CONFIG = `
prompts: ['About {{topic}}']
providers: [{ id: echo, config: { apiKey: secret } }]
defaultTest:
  threshold: 0.5
  vars: { user: { tier: gold } }
  assert:
    - $ref: '#/assertionTemplates/polite'
tests:
  - description: Two topics
    vars: { topic: [cats, dogs], context: Pets }
    assert:
      - type: assert-set
        assert: [{ type: llm-rubric, value: 'Tells {{user.tier}} users of {{ topic }}', provider: { apiKey: secret } }]
  - vars: { topic: fish }
    options: { disableDefaultAsserts: true }
assertionTemplates:
  polite: { type: not-icontains, value: stupid, weight: 2 }
`;

describe('a config', () => {
  test('gives an item for each test and each value of a list, with the defaults and no provider', async () => {
    const item = (topic) => ({
      input: { user: { tier: 'gold' }, topic },
      context: 'Pets',
      metadata: {
        description: 'Two topics',
        assert_threshold: 0.5,
        assert: [
          { type: 'not-icontains', value: 'stupid', weight: 2 },
          { type: 'assert-set', assert: [{ type: 'llm-rubric', value: `Tells gold users of ${topic}` }] },
        ],
      },
    });
    expect(await items('promptfooconfig.yaml', CONFIG)).toEqual([
      item('cats'),
      item('dogs'),
      { input: { user: { tier: 'gold' }, topic: 'fish' } },
    ]);
  });

  test.each(['CSV', 'XLSX', 'JSONL', 'YAML'])('comes back whole from an export as %s', async (format) => {
    const all = (await items('c.yaml', CONFIG)).map((item, at) => ({ key: `k${at}`, ...item }));
    const parts = [];
    for await (const part of writeItems(format, stored(all))) parts.push(part);
    expect(await items(`out.${format}`, parts)).toEqual(all);
  });

  test("runs a scenario's tests with each of its settings", async () => {
    const config = `defaultTest: {options: {transform: output.trim()}}
scenarios:
  - config: [{vars: {word: un}}, {vars: {word: uno}}]
    tests: [{assert: [{type: equals, value: '{{word}}'}]}]`;
    expect(await items('c.yaml', config)).toMatchObject([
      { input: 'un', metadata: { assert: [{ value: 'un', transform: 'output.trim()' }], vars: { word: 'un' } } },
      { input: 'uno' },
    ]);
  });

  test.each([
    ["- vars: {a: b}\n  assert: [{type: contains, value: '{{c}}'}]", /line 1: .*\{\{c\}\} has no value/],
    ["- vars: {a: b}\n  assert: [{type: contains, value: '{% if a %}x{% endif %}'}]", /tags %\} are not read/],
    ['- vars: {a: b}\n- vars: {a: c}\n  assert: [{type: contains}]', /line 2: assert\[0\], contains, needs text/],
    ['providers: [echo]\ntests: file://tests.csv', /line 2: the tests are in "file:\/\/tests.csv"/],
    ['- vars: {a: b}\n  assertions: [{type: is-json}]', /Did you mean "assert"/],
    ['providers: [echo]\nprompts: [a]', /has no tests/],
    ["defaultTest: {}\ntests: [{assert: [{$ref: '#/loop'}]}]\nloop: {$ref: '#/loop'}", /refers to itself/],
  ])('refuses %j', (content, message) => expect(items('c.yaml', content)).rejects.toThrow(message));

  test('takes in the files that it names, but none outside its folder', async () => {
    const folder = folderWith({
      'evals/c.yaml': 'defaultTest: {assert: [{type: is-json, value: file://s.json}]}\ntests: [file://t*.csv]',
      'evals/s.json': '{"required": ["a"]}',
      'evals/t1.csv': 'doc,__expected\nfile://doc.txt,Oslo\n',
      'evals/doc.txt': 'A text.\n',
      'evals/out.yaml': 'providers: [echo]\ntests: [{vars: {a: file://../other.txt}}]',
      'other.txt': 'x',
    });
    const file = await openItemsFile(join(folder, 'evals/c.yaml'));
    const assert = [
      { type: 'is-json', value: { required: ['a'] } },
      { type: 'equals', value: 'Oslo' },
    ];
    expect(await items(file.name, await file.text())).toEqual([{ input: 'A text.', metadata: { assert } }]);
    await expect(openItemsFile(join(folder, 'evals/out.yaml'))).rejects.toThrow('outside its folder');
  });
});

test('an import names what will not be scored as it stands', async () => {
  const table = 'question,__expected\nA,is-sql\nB,not-is-sql\nC,fn: true\nD,icontain: x\nE,Answer: 4\n';
  expect(await warningsOf('t.csv', table)).toEqual([
    expect.stringMatching(/^t.csv, row 2 and 1 more item: there is no counterpart for the type "is-sql"/),
    expect.stringMatching(/^t.csv, row 4: .*run_code: true/),
    expect.stringMatching(/^t.csv, row 5: "icontain" is no type.*Did you mean "icontains"/),
  ]);
});

test('an import warns of an assertion or a variable that will be taken as text', async () => {
  expect(await warningsOf('t.csv', 'question,_expected\nA,icontains: x\n')).toEqual([
    expect.stringContaining('"__expected"'),
  ]);
  const item = { input: 'Q', assert: [{ type: 'not-contains', value: '{{secret}}' }] };
  expect(await warningsOf('i.jsonl', JSON.stringify(item))).toEqual([expect.stringContaining('stays as text')]);
});

test('items that are not promptfoo tests are read as before', async () => {
  const item = { input: 'Q', vars: { a: ['x', 'y'] }, assert: [{ type: 'contains', value: '{{a}}' }] };
  const { input, ...metadata } = item;
  expect(await items('i.json', JSON.stringify({ tests: [item] }))).toEqual([{ input, metadata }]);
});
