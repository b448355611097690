import { describe, expect, test } from 'vitest';
import { Problems } from '../../src/base/errors.ts';
import { readItems } from '../../src/features/datasets/files/read-items.ts';
import { collect, items, placedItems } from './files.ts';

const CLEAN = [
  { key: '007', input: 'Größe; Preis?', expectedOutput: '1,50 €' },
  { key: 'b', input: 'Say "hi"', expectedOutput: 'hi' },
];
const CSV = 'id,question,expected_answer\n007,Größe; Preis?,"1,50 €"\nb,"Say ""hi""",hi\n';
const SEMICOLONS = 'id;question;expected_answer\n007;"Größe; Preis?";1,50 €\nb;"Say ""hi""";hi\n';
const TSV = 'id\tquestion\texpected_answer\r\n007\tGröße; Preis?\t1,50 €\r\nb\tSay "hi"\thi\r\n';
const OBJECTS = CLEAN.map(({ key, input, expectedOutput }) => ({ id: key, input, expected: expectedOutput }));
const LINES = OBJECTS.map((object) => JSON.stringify(object)).join('\n');
const YAML = '- id: 007\n  input: Größe; Preis?\n  expected: 1,50 €\n- id: b\n  input: Say "hi"\n  expected: hi\n';

describe('a file reads like a clean one', () => {
  test.each([
    ['as it is', 'a.csv', CSV],
    ['with a BOM and CRLF', 'a.CSV', `\uFEFF${CSV.replaceAll('\n', '\r\n')}`],
    ['with CR', 'a.csv', CSV.replaceAll('\n', '\r')],
    ['with mixed line endings', 'a.csv', CSV.replace('\n', '\r\n')],
    ['with no last line ending', 'a.csv', CSV.trimEnd()],
    ['with semicolons', 'a.csv', SEMICOLONS],
    ['with a space after each comma', 'a.csv', CSV.replace(/,(?!50|"1)/g, ', ')],
    ['with the doubled CR of a text-mode writer', 'a.csv', CSV.replaceAll('\n', '\r\r\n')],
    ['with a sep= line', 'a.csv', `sep=;\r\n${SEMICOLONS}`],
    ['with tabs under the name .csv', 'a.csv', TSV],
    ["as Excel's Unicode text", 'a.txt', Buffer.from(`\uFEFF${TSV}`, 'utf16le')],
    ['inside a Markdown fence', 'a.csv', `\`\`\`csv\n${SEMICOLONS}\n\`\`\`\n`],
    ['with titles above the header', 'a.csv', `Cases, March, final, v2\nPrompt;v2\n\n${SEMICOLONS}`],
    ['with blank rows and empty columns', 'a.csv', `${CSV.replaceAll('\n', ',,\n\n')},,,\n`],
    ['with other header spellings', 'a.csv', CSV.replace(/.*/, ' ID ,QUESTION,Expected-Answer')],
    ['with its header repeated', 'a.csv', CSV.replace('\nb', '\nid,question,expected_answer\nb')],
    ['as a JSON list', 'a.json', JSON.stringify(OBJECTS, null, 2)],
    ['as a wrapped list', 'a.json', JSON.stringify({ id: 'set', owners: [{ name: 'QA' }], cases: OBJECTS })],
    ['as JSON Lines', 'a.ndjson', `\uFEFF${LINES.replace('\n', '\r\n\r\n')}\r\n`],
    ['as JSON Lines named .json', 'a.json', LINES],
    ['as JSON named .jsonl', 'a.jsonl', JSON.stringify(OBJECTS, null, 2)],
    ['as YAML', 'a.yml', YAML],
    ['as YAML under a key', 'a.yaml', `tests:\n${YAML}`.replaceAll('\n', '\r\n')],
  ])('%s', async (_, name, content) => {
    expect(await items(name, content)).toEqual(CLEAN);
  });
});

test.each([
  ['a.csv', 'Title\n\nid,input\na,"two\nlines"\n\nb,x', ['a.csv, row 4', 'a.csv, row 6']],
  ['a.csv', 'sep=;\nid;input\na;x', ['a.csv, row 2']],
  ['a.jsonl', '{"input":1}\n\n{"input":2}', ['a.jsonl, line 1', 'a.jsonl, line 3']],
  ['a.json', '[{"input":1},\n\n{"input":2}]', ['a.json, item 1', 'a.json, item 2']],
  ['a.yaml', '# cases\ntests:\n  - input: 1\n\n  - input: 2', ['a.yaml, line 3', 'a.yaml, line 5']],
])('places in %s are where a user would look: %j', async (name, content, places) => {
  expect((await placedItems(name, content)).map(({ place }) => place)).toEqual(places);
});

test.each([
  ['a.pdf', 'x', /does not tell the format/],
  ['a.csv', '', /holds no rows/],
  ['a.csv', 'id,input\n,\n', /holds no rows/],
  ['a.json', '{"items": []}', /holds no rows/],
  ['a.yaml', '# nothing yet', /holds no rows/],
  ['a.csv', Buffer.from(CSV, 'latin1'), /not UTF-8, near .*Gr.*CSV UTF-8/],
  ['a.csv', Buffer.from('id,input\na,b', 'utf16le'), /not UTF-8/],
  ['a.xlsx', CSV, /cannot be read as an .xlsx/],
  ['a.csv', 'id,input\na,x\nb,"open\nc,y', /row 3: the quote that opens a cell is never closed/],
  ['a.csv', 'id,input\na,"open\nb,"y"\n', /row 2: the quote that opens a cell is not closed/],
  ['a.csv', 'id,input\na,Hello, world', /row 2: " world" is beyond the last named column.*quotes/],
  ['a.csv', 'id,input,note,note\na,x,1,2', /row 1: columns 3 and 4 are both named "note"/],
  ['a.csv', 'input, expected\nx, "No, never"', /row 2: there is a space before the quote/],
  ['a.jsonl', '{"input": None}', /line 1: .*at: None/],
  ['a.csv', 'question,prompt\nx,y', /"question" and "prompt" could both be the input.*column mapping/],
  ['a.csv', 'Frage;Antwort\nx;y\nanswer;z', /no column holds the input.*"Frage", "Antwort"/],
  ['a.csv', 'id,input\na,\nb,x\nc', /row 2: input is empty.*\n.*row 4: input is empty/],
  ['a.csv', 'input,weight\nx,heavy', /row 2: weight is "heavy"/],
  ['a.csv', 'input,answerable\nx,maybe', /row 2: answerable is "maybe". Write true or false/],
  ['a.csv', 'input,answerable,should_refuse\nx,yes,yes', /row 2: .*contradict/],
  ['a.csv', 'input:json\nhello', /row 2: input:json is not valid JSON/],
  ['a.csv', 'input,metadata\nx,{a: 1}', /row 2: metadata is not valid JSON/],
  ['a.jsonl', '{"input":1}\n{"input":\n3', /line 2: the line is not valid JSON.*\n.*line 3: 3 is not an object/],
  ['a.json', '[\n{"input":1},\n]', /line 3, column 1: the file is not valid JSON/],
  ['a.json', '{"train":[{"input":1}],"test":[{"input":2}]}', /several lists.*"train", "test"/],
  ['a.json', '[{"id":{},"input":1}]', /item 1: id holds \{\}/],
  ['a.json', `${'['.repeat(50_000)}${']'.repeat(50_000)}`, /nested more than 100 levels/],
])('bad file %# (%s) gets an error with its place and cause', async (name, content, message) => {
  await expect(items(name, content)).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    message: expect.stringMatching(message),
  });
});

test('a file over its limit is refused', async () => {
  await expect(items('a.yaml', new Uint8Array(17 * 2 ** 20))).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringContaining('16 MiB'),
  });
});

test('each usual column fills its field, and the rest are metadata', async () => {
  const csv =
    'Key,Prompt,Ground Truth,Answer,Context,Tags,Weight,Eval Type,Expected Doc IDs,Must Contain,Should Refuse,Metadata,Team\n' +
    'k,q,gold,other,ctx,a | b,"0,5",exact,"d,1|d2",[1],No,"{""n"":1}",007';
  const metadata = {
    n: 1,
    Answer: 'other',
    Team: '007',
    expected_doc_ids: ['d,1', 'd2'],
    must_contain: ['[1]'],
    answerable: true,
  };
  expect(await items('a.csv', csv)).toEqual([
    {
      key: 'k',
      input: 'q',
      expectedOutput: 'gold',
      context: 'ctx',
      tags: ['a', 'b'],
      weight: 0.5,
      evalType: 'exact',
      metadata,
    },
  ]);
});

test.each(['a|b', '"[""a"", ""b""]"', `"['a', 'b']"`])('%s is a list of two', async (cell) => {
  expect(await items('a.csv', `input,tags\nx,${cell}`)).toEqual([{ input: 'x', tags: ['a', 'b'] }]);
});

test('a mapping wins over the usual names, and the preview says where each column went', async () => {
  const file = new File(['Question,Best Answer,expected,Category\nq,best,other,Law'], 'a.csv');
  const read = readItems(
    file,
    { taskType: null, columns: { expectedOutput: 'best answer', key: null } },
    new Problems(),
  );
  expect(await collect(read.batches)).toMatchObject([[{ input: 'q', expectedOutput: 'best' }]]);
  expect(read.columns()).toEqual([
    { column: 'Question', field: 'input' },
    { column: 'Best Answer', field: 'expectedOutput' },
    { column: 'expected', field: 'metadata.expected' },
    { column: 'Category', field: 'metadata.Category' },
  ]);
});

test.each([
  ['a.csv', 'input,Best Answer\nq,a'],
  ['a.jsonl', '{"input":"q","Best Answer":"a"}'],
])('a mapped column that %s lacks gets a suggestion', async (name, content) => {
  const reading = items(name, content, { columns: { expectedOutput: 'Best Anser' } });
  await expect(reading).rejects.toThrow('Did you mean "Best Answer"?');
});

test('a column that is outranked in one record does not stand in for the field in another', async () => {
  const lines = '{"input":1,"answer":"guess"}\n{"input":2,"answer":"guess","expected":"gold"}';
  expect((await items('a.jsonl', lines)).map((item) => item.expectedOutput)).toEqual([undefined, 'gold']);
});

test.each([
  ['a.jsonl', '{"input":{"n":12345678901234567890,"m":5,"__proto__":{"x":1}},"__proto__":"p"}'],
  ['a.json', '[{"input":{"n":12345678901234567890,"m":5,"__proto__":{"x":1}},"__proto__":"p"}]'],
  ['a.yaml', '- input: {n: 12345678901234567890, m: 5, __proto__: {x: 1}}\n  __proto__: p'],
])('%s keeps the digits of a huge integer, and __proto__ as data', async (name, content) => {
  expect(JSON.stringify(await items(name, content))).toBe(
    '[{"input":{"n":"12345678901234567890","m":5,"__proto__":{"x":1}},"metadata":{"__proto__":"p"}}]',
  );
});

test("a wrapper's defaults go under each of its cases", async () => {
  const yaml = 'defaults: {weight: 2}\ntests:\n- input: a\n- {input: b, weight: 1}';
  expect((await items('a.yaml', yaml)).map(({ weight }) => weight)).toEqual([2, 1]);
});

test.each([
  ['a.csv', 'question,history\nAnd then?,"[{""role"":""user"",""content"":""Hi""}]"'],
  ['a.jsonl', '{"input":{"history":[{"role":"user","content":"Hi"}],"question":"And then?"}}'],
  ['a.jsonl', '{"messages":[{"role":"user","content":"Hi"},{"role":"user","content":"And then?"}]}'],
])('a rag_chat input is built from %s %s', async (name, content) => {
  expect(await items(name, content, { taskType: 'RAG_CHAT' })).toEqual([
    { input: { history: [{ role: 'user', content: 'Hi' }], question: 'And then?' } },
  ]);
});

test.each([
  ['a.csv', 'id,input\r\n', (id: string, input: string) => `${id},"${input.replaceAll('"', '""')}"\r\n`],
  ['a.jsonl', '', (id: string, input: string) => `${JSON.stringify({ id, input })}\r\n`],
])('a long %s is read whole, wherever its pieces are cut', async (name, header, line) => {
  const rows = Array.from({ length: 20_000 }, (_, at) => ({ key: `k${at}`, input: `€€€ "${at}"\r\n😀😀` }));
  rows[7_000] = { key: 'long', input: '€"\n'.repeat(300_000) };
  expect(await items(name, header + rows.map(({ key, input }) => line(key, input)).join(''))).toEqual(rows);
});
