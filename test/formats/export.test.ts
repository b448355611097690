import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { canonicalJson } from '../../src/base/json.ts';
import { type StoredItem, writeItems } from '../../src/features/datasets/files/write-items.ts';
import { type StoredOutput, writeOutputs } from '../../src/features/experiments/files/write-outputs.ts';
import { extensionOf, FILE_FORMATS } from '../../src/formats/format.ts';
import { writeRecords } from '../../src/formats/write/records.ts';
import { collect, items, outputs, stored } from './files.ts';

const AWKWARD = [
  '',
  ' ',
  '007',
  '-5',
  "'-5",
  '=1+1',
  "'=1",
  '@a',
  '\t',
  '\r',
  '\n',
  '\r\n',
  '"',
  ',',
  ';',
  '|',
  '{"a":1}',
];
const WORDS = [
  '[1]',
  'null',
  'None',
  'TRUE',
  'no',
  '~',
  '<<',
  '<b>&amp;',
  '_x000D_',
  '_x0041',
  '\u0001',
  '\uFEFF',
  '# c',
  ': ',
  '😀',
];
const NAMES = [
  'id',
  'Input',
  'metadata',
  'answer',
  'a:json',
  '__proto__',
  'constructor',
  'answerable',
  'expected_doc_ids',
  'usage',
];

const piece = fc.oneof(
  fc.constantFrom(...AWKWARD, ...WORDS),
  fc.string({ maxLength: 4 }),
  fc.string({ unit: 'grapheme', maxLength: 2 }),
);
const text = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
const name = text.filter(Boolean);
const number = fc
  .oneof(fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true }), fc.constant(2 ** 60))
  .map((n) => n + 0);
const amount = number.map(Math.abs);
const objectOf = (value: fc.Arbitrary<unknown>) =>
  fc
    .array(fc.tuple(fc.oneof(text, fc.constantFrom(...NAMES)), value), { minLength: 1, maxLength: 3 })
    .map(Object.fromEntries);
const leaf = fc.oneof(text, number, fc.boolean(), fc.constant(null));
const json = fc.oneof(leaf, fc.array(text, { maxLength: 2 }), objectOf(fc.oneof(leaf, objectOf(leaf))));
const value = fc.oneof(
  { arbitrary: text, weight: 4 },
  { arbitrary: json.filter((found) => found !== null), weight: 1 },
);

const item = fc.record(
  {
    key: name,
    input: value,
    expectedOutput: value,
    context: value,
    metadata: objectOf(json),
    tags: fc.array(name, { minLength: 1, maxLength: 2 }),
    weight: amount,
    evalType: name,
  },
  { requiredKeys: ['key'] },
) as fc.Arbitrary<StoredItem>;

const document = fc.record(
  { id: text, text, title: text, score: number, metadata: objectOf(leaf) },
  { requiredKeys: [] },
);
const toolCall = fc.record({ name, arguments: json, result: json, success: fc.boolean() }, { requiredKeys: ['name'] });
const output = fc.record(
  {
    itemKey: name,
    trial: fc.integer({ min: 1, max: 9 }),
    output: value,
    documents: fc.array(document, { maxLength: 2 }),
    toolCalls: fc.array(toolCall, { maxLength: 2 }),
    latencyMs: amount,
    inputTokens: fc.nat(),
    outputTokens: fc.nat(),
    totalTokens: fc.nat(),
    costUsd: amount,
    attempts: fc.nat(),
    error: name,
    traceId: name,
    spanId: name,
    metadata: objectOf(json),
  },
  { requiredKeys: ['itemKey'] },
) as fc.Arbitrary<StoredOutput>;

const some = <T>(row: fc.Arbitrary<T>) => fc.array(row, { minLength: 1, maxLength: 4 });

describe.each(FILE_FORMATS)('export to %s, then import', (format) => {
  const fileName = `export.${extensionOf(format)}`;
  const runs = { seed: 1, numRuns: format === 'XLSX' ? 40 : 150 };

  test('gives back the same items', () =>
    fc.assert(
      fc.asyncProperty(some(item), async (rows) => {
        const file = await collect(writeItems(format, stored(rows)));
        expect(canonicalJson(await items(fileName, file))).toBe(canonicalJson(rows));
      }),
      runs,
    ));

  test('gives back the same outputs', () =>
    fc.assert(
      fc.asyncProperty(some(output), async (rows) => {
        const file = await collect(writeOutputs(format, stored(rows)));
        expect(canonicalJson(await outputs(fileName, file))).toBe(canonicalJson(rows));
      }),
      runs,
    ));
});

test('a table marks only the columns that need JSON', async () => {
  const rows = [
    { key: 'a', input: { n: 1 }, expectedOutput: '{}', metadata: { expected_doc_ids: ['x', 'y'], team: 'HR' } },
  ];
  expect((await collect(writeItems('CSV', stored(rows)))).join('')).toBe(
    '\uFEFFid,input:json,expected_output,expected_doc_ids,team\r\na,"{""n"":1}",{},x|y,HR\r\n',
  );
});

test('a CSV keeps zero and false, and no cell is a formula', async () => {
  const record = { a: 0, b: false, c: null, d: -0.5, '=e': '=SUM(A1)', f: ' @x', g: 'x;=1' };
  expect((await collect(writeRecords('CSV', Object.keys(record), stored([record])))).join('')).toBe(
    `\uFEFFa,b,c,d,'=e,f,g\r\n0,false,,-0.5,'=SUM(A1),' @x,"x;=1"\r\n`,
  );
});

test('a value too long for a workbook is refused, not cut', async () => {
  const rows = [{ key: 'a', input: 'x'.repeat(40_000) }];
  await expect(collect(writeItems('XLSX', stored(rows)))).rejects.toThrow(/Row 2 .*32,767.*CSV/);
});
