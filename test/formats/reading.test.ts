import { gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { MIB } from '../../src/formats/limits.ts';
import { parsePythonLiteral } from '../../src/formats/read/python-literal.ts';
import { csv, items, lines, outputs, workbook } from './files.ts';

describe("Python's text of a value", () => {
  test.each([
    [
      String.raw`['a\nb', "it's", 'q"\'', '\\n', '\xa0\u200b\U0001f600']`,
      ['a\nb', "it's", 'q"\'', '\\n', '\xa0\u200b😀'],
    ],
    ["['a' 'b'\n 'c']", ['a', 'b', 'c']],
    ["{'a': (1, -2.5e-07), 'b': [None, True, nan]}", { a: [1, -2.5e-7], b: [null, true, null] }],
    ["[np.float64(0.5), array(['a'], dtype=object)]", [0.5, ['a']]],
    ["[Document(id='d', kind=<Kind.WEB: 'web'>)]", [{ id: 'd', kind: 'web' }]],
  ])('%s is read', (text, value) => {
    expect(parsePythonLiteral(text)).toEqual(value);
  });

  test.each(["['a', 'b'", "['a' ... 'z']", "['it''s']", "['a'] x", '[open]', '['.repeat(10_000)])(
    'what is no whole literal is not: %#',
    (text) => {
      expect(parsePythonLiteral(text)).toBeUndefined();
    },
  );

  test("Python's NaN in a JSON file is no value, except in quotes", async () => {
    const file = '{"input": "NaN", "score": NaN}\n{"input": "b", "score": -Infinity}';
    expect(await items('a.json', file)).toEqual(['NaN', 'b'].map((input) => ({ input, metadata: { score: null } })));
  });
});

describe('a path in the column mapping', () => {
  const row = { id: 'a', 'run.1': { turns: ['x', 'y'], 'a.b': 'z', hits: [{ id: 'd1' }, { id: 'd2' }] } };

  test.each([
    ['run.1.turns[0]', 'x'],
    ['run.1.turns[-1]', 'y'],
    ['$.run.1.turns.1', 'y'],
    ['run.1["a.b"]', 'z'],
    ['run.1.hits[*].id', ['d1', 'd2']],
  ])('%s gives %j', async (path, output) => {
    const columns = { output: path };
    const cell = csv({ ...row, 'run.1': JSON.stringify(row['run.1']) });

    expect(await outputs('a.jsonl', lines(row), { columns })).toMatchObject([{ output }]);
    expect(await outputs('a.csv', cell, { columns })).toMatchObject([{ output }]);
  });

  test('that leads nowhere says where it stopped', async () => {
    await expect(outputs('a.jsonl', lines(row), { columns: { output: 'run.1.turn[0]' } })).rejects.toThrow(
      /line 1: the path .* no field "turn" among "turns"/,
    );
  });

  test('may be missing from a row that failed, but not from one that did not', async () => {
    const columns = { output: 'run.text' };
    const good = { id: 'a', run: { text: 'x' }, documents: [] };
    const bad = { id: 'b', run: {}, documents: [] };

    expect(await outputs('a.jsonl', lines(good, { ...bad, error: 'Busy' }), { columns })).toHaveLength(2);
    await expect(outputs('a.jsonl', lines(good, bad), { columns })).rejects.toThrow(/line 2: .*"run.text"/);
  });
});

describe('a gzipped file', () => {
  test('is read as the format before its .gz', async () => {
    const sheet = await workbook({ Cases: [['input'], ['a']] });
    const joined = Buffer.concat([gzipSync('input\n'), gzipSync('a\n')]);

    expect(await items('a.CSV.gz', joined)).toEqual([{ input: 'a' }]);
    expect(await items('a.xlsx.gz', gzipSync(sheet))).toEqual([{ input: 'a' }]);
  });

  test('is refused if it is cut short, or unpacks to more than its format allows', async () => {
    await expect(items('a.csv.gz', gzipSync('input\na\n').subarray(0, -6))).rejects.toThrow(/cut short/);
    await expect(items('a.yaml.gz', gzipSync(Buffer.alloc(17 * MIB)))).rejects.toThrow(/unpacks to over 16 MiB/);
  });
});

describe('an encoding', () => {
  test.each([
    ['cp1252', [0x80, 0x93, 0xe9], '€“é'],
    ['Latin-1', [0xe5], 'å'],
    ['shift_jis', [0x93, 0x8c, 0x8b, 0x9e], '東京'],
  ])('%s is read on request', async (encoding, bytes, input) => {
    const file = ['input\n', Uint8Array.from(bytes)];

    expect(await items('a.csv', file, { encoding })).toEqual([{ input }]);
    await expect(items('a.csv', file)).rejects.toThrow(/not UTF-8.*encoding option/);
  });

  test('yields to a byte-order mark, and must be a known one', async () => {
    expect(await items('a.csv', '\uFEFFinput\né', { encoding: 'cp1252' })).toEqual([{ input: 'é' }]);
    await expect(items('a.csv', 'input\na', { encoding: 'ansi' })).rejects.toThrow(/"ansi" is not a known encoding/);
  });
});

describe('Parquet', () => {
  const parquet = (columnData) => new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 1 }));

  test('keeps big integers, dates and missing numbers', async () => {
    const file = parquet([
      { name: 'id', data: [2n ** 60n, 7n] },
      { name: 'input', data: [new Date('2025-03-04'), new Date('2025-03-04T10:20:00Z')] },
      { name: 'weight', data: [0.5, Number.NaN] },
    ]);

    expect(await items('a.parquet', file)).toEqual([
      { key: '1152921504606846976', input: '2025-03-04', weight: 0.5 },
      { key: '7', input: '2025-03-04T10:20:00' },
    ]);
  });

  test('that is something else is refused', async () => {
    await expect(items('a.parquet', 'input\na\n')).rejects.toThrow(/a.parquet: this cannot be read as Parquet/);
  });
});
