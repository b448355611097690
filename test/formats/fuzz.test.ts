import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ExpectedError } from '../../src/base/errors.ts';
import { canonicalJson } from '../../src/base/json.ts';
import { parsePolicy } from '../../src/features/releases/policy.ts';
import { decodeSpans } from '../../src/features/traces/otlp/decode.ts';
import { asQuantity } from '../../src/formats/read/numbers.ts';
import { parseYamlDocument } from '../../src/formats/yaml/document.ts';
import { readVerdict } from '../../src/models/judging/read-verdict.ts';
import { exportOf, span } from '../support/traces.ts';
import { items, outputs, workbook } from './files.ts';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 150) };

const SPLINTERS = [
  ...'"\',;|:{}[]\n\r\t\\#&*!-? \0\uFEFF\u00A0',
  ...['null', '1e999', '-1', '__proto__', 'constructor', ':json', '<<: ', '---\n', '*a', '&a ', '!!set ', '[]', '{}'],
];

/** The sample with a few stretches cut out or overwritten, so that most of it still parses. */
function damaged(sample) {
  const bytes = Buffer.from(sample);
  const patch = fc.oneof(fc.constantFrom('', ...SPLINTERS), fc.uint8Array({ maxLength: 2 }));
  const edit = fc.tuple(fc.noBias(fc.nat(bytes.length)), fc.nat(6), patch);
  const apply = (all, [at, cut, added]) =>
    Buffer.concat([all.subarray(0, at), Buffer.from(added), all.subarray(at + cut)]);
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => edits.reduce(apply, bytes));
}

/** The sample as JSON, with some values replaced by values of any type. */
function mistyped(sample) {
  const any = fc.oneof(fc.constantFrom(null, [null], {}, '', -1, { toString: 1 }), fc.jsonValue({ maxDepth: 2 }));
  let count = 0;
  JSON.stringify(sample, (_, value) => ++count && value);
  return fc.array(fc.tuple(fc.noBias(fc.nat(count - 1)), any), { minLength: 1, maxLength: 2 }).map((swaps) => {
    const swapped = new Map(swaps);
    let at = -1;
    return Buffer.from(
      JSON.stringify(sample, (_, value) => (swapped.has(++at) ? structuredClone(swapped.get(at)) : value)),
    );
  });
}

const ITEM = {
  id: 'a',
  input: [{ role: 'user', content: 'Why?' }],
  expected: 'So.',
  expected_doc_ids: ['d1'],
  answerable: true,
  tags: ['x'],
  weight: 2,
  metadata: { n: 1 },
};
const OUTPUT = {
  id: 'a',
  output: 'So.',
  trial: 1,
  documents: [{ id: 'd1', text: 'T', score: 0.5 }],
  tool_calls: [{ function: { name: 'f', arguments: '{"a":1}' } }],
  usage: { input: 1, output: 2 },
  latency: '1.5 s',
  error: null,
};
const POLICY = {
  accuracy: { min: 0.8 },
  regression: { max_delta: -0.1, max_new_failures: { accuracy: 1 } },
  experiment_metrics: { loss: { max: 1 } },
  groups: { by: 'tags', metrics: ['accuracy'] },
};
const TRACES = exportOf([
  span('1'.repeat(32), 2, 1, { a: 'x', b: [1, 2.5, true] }, { status: { code: 2 }, events: [{ name: 'e' }] }),
]).replace(/\d{19}/g, '1700000000000000000');
const CSV = 'id,input:json,expected,tags,weight,metadata\r\na,"{""q"": 1}","So,\nyes",x|y,"1,5","{""n"": 1}"\r\n';
const TSV = 'id\toutput\tdocuments\tlatency_ms\tcost\ttool_calls\na\tSo.\t["d1"]\t1 200\t$0.02\tf|g\n';
const XLSX = await workbook({
  Cases: [
    ['id', 'input'],
    ['a', 1.5],
  ],
});

test.for([
  ['CSV items', damaged(CSV), (bytes) => items('a.csv', bytes)],
  ['TSV outputs', damaged(TSV), (bytes) => outputs('a.tsv', bytes)],
  ['xlsx items', damaged(XLSX), (bytes) => items('a.xlsx', bytes)],
  ['YAML items', damaged(`- &a\n  input: x\n- <<: *a\n${stringify([ITEM])}`), (bytes) => items('a.yaml', bytes)],
  ['JSON Lines outputs', damaged(`${JSON.stringify(OUTPUT)}\n`.repeat(2)), (bytes) => outputs('a.jsonl', bytes)],
  [
    'mistyped items',
    mistyped({ defaults: { tags: 'y' }, cases: [ITEM] }),
    (bytes) => items('a.json', bytes, { taskType: 'RAG_CHAT' }),
  ],
  ['mistyped outputs', mistyped([OUTPUT]), (bytes) => outputs('a.json', bytes)],
  ['a policy', damaged(stringify(POLICY)), (bytes) => parsePolicy(String(bytes))],
  ['a mistyped policy', mistyped(POLICY), (bytes) => parsePolicy(String(bytes))],
  ['OTLP JSON', damaged(TRACES), (bytes) => decodeSpans(bytes, true)],
  ['mistyped OTLP JSON', mistyped(JSON.parse(TRACES)), (bytes) => decodeSpans(bytes, true)],
  [
    'OTLP protobuf',
    damaged(Buffer.from(`0a231221121f0a10${'11'.repeat(16)}1208${'22'.repeat(8)}2a0161`, 'hex')),
    (bytes) => decodeSpans(bytes, false),
  ],
])('%s: whatever the damage, it is read or refused with a message for the user', ([, inputs, read]) =>
  fc.assert(
    fc.asyncProperty(inputs, async (bytes) => {
      try {
        await read(bytes);
      } catch (error) {
        expect(error, `${String(bytes)}\n${error.stack}`).toBeInstanceOf(ExpectedError);
      }
    }),
    RUNS,
  ),
);

test('any JSON value is read back from JSON text by the YAML reader', () =>
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'grapheme' }), (value) => {
      // Integers too large for a double are kept as digits, on purpose.
      fc.pre(!/\d{16}/.test(JSON.stringify(value)));
      expect(canonicalJson(parseYamlDocument(JSON.stringify(value), 'a.yaml').value)).toBe(canonicalJson(value));
    }),
    RUNS,
  ));

test('an amount is read as itself in the spelling of any of these countries', () =>
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'sv-SE'), (cents, locale) => {
      const text = (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 });
      expect(asQuantity({ expected: 'a number' })(text, {})).toBe(cents / 100);
    }),
    RUNS,
  ));

test("a judge's verdict is found in a code fence, whatever its strings hold, and never in a part of it", () =>
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...SPLINTERS, '```') }), fc.nat(), (reason, cut) => {
      const json = JSON.stringify({ reason, score: 1 });
      const read = (text) => readVerdict({ text, finish: 'stop' });
      expect(read(`My verdict:\n\`\`\`json\n${json}\n\`\`\``)).toEqual({ value: { reason, score: 1 } });
      expect(read(json.slice(0, cut % json.length))).toHaveProperty('fault');
    }),
    RUNS,
  ));
