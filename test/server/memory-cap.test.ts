import { constants, deflateRawSync, gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_JSON_VALUES } from '../../src/base/json-size.ts';
import { MIB } from '../../src/formats/limits.ts';
import { createTestDatabase } from '../support/database.ts';
import { spawnServer } from '../support/process.ts';
import { Project, range } from '../support/project.ts';

const HEAP_MIB = 256;
const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
const manyValues = `[${'{},'.repeat(MAX_JSON_VALUES)}{}]`;

/** A gzip file may hold many members, so a gibibyte takes one mebibyte's work to make. */
const gzippedGibibyte = () => Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(MIB, ' '))));

const UNPACKED_BYTES = 260 * MIB;

/** A workbook whose one part really unpacks to `UNPACKED_BYTES`, whatever its directory claims. */
function workbookClaiming(bytes) {
  const block = deflateRawSync(Buffer.alloc(MIB, ' '), { finishFlush: constants.Z_FULL_FLUSH });
  const packed = Buffer.concat([...Array(UNPACKED_BYTES / MIB).fill(block), deflateRawSync('')]);
  const file = Buffer.from(zipSync({ 'xl/workbook.xml': [packed, { level: 0 }] }));
  // The directory gives a part's method 36 bytes before its name (8 is deflate), and its unpacked size 22 before.
  const name = file.lastIndexOf('xl/workbook.xml');
  file.writeUInt16LE(8, name - 36);
  file.writeUInt32LE(bytes, name - 22);
  return file;
}

const doublingAliases = range(40)
  .map((at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`)
  .join('\n');

test(`a server with a heap of ${HEAP_MIB} MiB refuses what is past each limit, and still answers`, async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const { api } = await spawnServer(database, ['--threads', '1'], { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` });
  const project = await Project.create(api);
  const datasetId = await project.dataset();

  const post = async (path, body, headers = {}) => {
    const json = typeof body === 'string' || Buffer.isBuffer(body) ? { 'content-type': 'application/json' } : {};
    const all = { ...json, 'x-project-slug': project.slug, ...headers };
    return (await fetch(api.url + path, { method: 'POST', headers: all, body })).text();
  };
  const query = (text) => post('/graphql', JSON.stringify({ query: text }));
  const withVariable = (json) => `{"query": "{ __typename }", "variables": {"a": ${json}}}`;
  const inForm = (operations) => {
    const form = new FormData();
    form.set('operations', operations);
    return post('/graphql', form);
  };
  const langfuse = { authorization: `Basic ${btoa(`${project.slug}:any`)}` };
  const upload = (name, content) =>
    api.mutate('importDatasetItems', { datasetId, file: new File([content], name) }, '{ created }');

  const attempts = {
    'gzipped traces': [() => post('/v1/traces', gzippedGibibyte(), { 'content-encoding': 'gzip' }), 'decompressed'],
    'gzipped scores': [
      () => post('/api/public/scores', gzippedGibibyte(), { ...langfuse, 'content-encoding': 'gzip' }),
      'decompressed',
    ],
    'values in a request': [() => post('/graphql', withVariable(manyValues)), '5,000,000 JSON values'],
    'values in a form': [() => inForm(withVariable(manyValues)), '5,000,000 JSON values'],
    'values in scores': [() => post('/api/public/scores', manyValues, langfuse), '5,000,000 JSON values'],
    'values in traces': [() => post('/v1/traces', nested(8_000_000)), 'too many'],
    'values in a file': [() => upload('a.json', manyValues), '5,000,000 values'],
    'values in a file of two lines': [() => upload('a.jsonl', `${manyValues}\n{}`), '5,000,000 values'],
    'a long query': [() => query('#\n'.repeat(4_000_000)), '1,000,000 characters'],
    'tokens in a query': [() => query(`{ a(b: [${'1 '.repeat(400_000)}]) }`), '100,000 tokens'],
    'one field many times': [() => query(`{ ${'__typename '.repeat(50_000)}}`), '2,500 fields'],
    'a nested query': [() => query('{ a '.repeat(100_000)), '200 levels'],
    'a page': [() => query('{ projects(first: 1001) { totalCount } }'), 'at most 1000'],
    'a nested variable': [() => project.dataset([], { metadata: { a: JSON.parse(nested(500)) } }), '100 levels'],
    'nested JSON': [() => upload('a.json', nested(500_000)), '100 levels'],
    'nested YAML': [() => upload('a.yaml', nested(400_000)), '100 levels'],
    'nested YAML lists': [() => upload('a.yaml', '- '.repeat(400_000)), '100 levels'],
    'YAML aliases': [() => upload('a.yaml', `a0: &a0 x\n${doublingAliases}`), 'aliases repeat too much'],
    'YAML tokens': [() => upload('a.yaml', `[${'1,'.repeat(7_000_000)}]`), 'YAML tokens'],
    'a large file': [() => upload('a.yaml', Buffer.alloc(17 * MIB, '#')), '16 MiB'],
    'a long line': [() => upload('a.jsonl', Buffer.alloc(33 * MIB, 'a')), '32 MiB'],
    columns: [() => upload('a.csv', `input${',a'.repeat(1_000_000)}\nx`), '2,000'],
    'a workbook that expands': [() => upload('a.xlsx', workbookClaiming(UNPACKED_BYTES)), 'unpacks to over 256 MiB'],
    'a workbook that hides its size': [() => upload('a.xlsx', workbookClaiming(100)), 'cannot be read as an .xlsx'],
  };

  for (const [name, [attempt, refusal]] of Object.entries(attempts)) {
    expect.soft(await attempt().catch((error) => error.message), name).toContain(refusal);
    expect(await api.node(datasetId, 'id'), `after ${name}`).toEqual({ id: datasetId });
  }
});
