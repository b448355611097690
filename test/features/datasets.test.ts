import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { FILE_FORMATS } from '../../src/formats/format.ts';
import { workbook } from '../formats/files.ts';
import { CHANGE, range, test } from '../support/project.ts';

const CONTENT = 'key input expectedOutput context metadata tags weight evalType';
const item = (key, input = key) => ({ key, input });

async function itemsOf(api, id, { number = null, fields = 'key input', filter = 'null' } = {}) {
  const selection = `version(number: ${number}) { items(first: 1000, filter: ${filter}) { nodes { ${fields} } } }`;
  return (await api.node(id, selection)).version.items.nodes;
}
const archive = (api, datasetId, keys, more) => api.mutate('archiveDatasetItems', { datasetId, keys, ...more }, CHANGE);
const restore = (api, datasetId, keys) => api.mutate('restoreDatasetItems', { datasetId, keys }, CHANGE);
const importFile = (api, datasetId, file, more = {}, selection = CHANGE) =>
  api.mutate('importDatasetItems', { datasetId, file, ...more }, selection);
const csv = (text) => new File([text], 'cases.csv');

describe('versions', () => {
  test('a version takes edits until an experiment freezes it; then an edit forks', async ({ api, project }) => {
    const dataset = await project.dataset([item('a'), item('b')]);
    expect(await project.upsert(dataset, [item('a', 'Paris')])).toMatchObject({ forked: false, updated: 1 });
    const experiment = await project.experiment(dataset);

    const change = await project.upsert(dataset, [item('c'), item('a', 'Lyon'), item('b')]);

    const version = { number: 2, itemCount: 3 };
    expect(change).toEqual({ forked: true, created: 1, updated: 1, unchanged: 1, version });
    expect(await itemsOf(api, dataset)).toEqual([item('a', 'Lyon'), item('b'), item('c')]);
    expect(await itemsOf(api, dataset, { number: 1 })).toEqual([item('a', 'Paris'), item('b')]);
    expect((await api.node(experiment, 'items { nodes { key input } }')).items.nodes[0]).toEqual(item('a', 'Paris'));
  });

  test('a write that changes nothing does not fork', async ({ api, project }) => {
    const dataset = await project.dataset([{ key: 'a', input: { x: 1, y: 2 } }]);
    await project.experiment(dataset);
    const respelled = { key: 'a', input: { y: 2, x: 1 }, context: null, metadata: {}, tags: [], weight: 1 };

    const changes = [
      await project.upsert(dataset, [respelled]),
      await project.upsert(dataset, []),
      await restore(api, dataset, ['a']),
    ];

    expect(changes).toMatchObject(range(3).map(() => ({ forked: false, updated: 0, version: { number: 1 } })));
  });

  test('items without ids, repeats included, import twice with no change', async ({ api, project }) => {
    const dataset = await project.dataset();
    const file = csv('question,answer\nWhy?,a\nHow?,b\nWhy?,c\n');
    expect(await importFile(api, dataset, file)).toMatchObject({ created: 3 });
    expect(await importFile(api, dataset, file)).toMatchObject({ created: 0, updated: 0, unchanged: 3 });
    const [first, , repeat] = await itemsOf(api, dataset);
    expect(repeat.key).toBe(`${first.key}-2`);
  });

  test('an archived item leaves new experiments, and is restored to its old place', async ({ api, project }) => {
    const dataset = await project.dataset([item('a'), item('b')]);
    await project.experiment(dataset);

    expect(await archive(api, dataset, ['a', 'a'])).toMatchObject({ forked: true, updated: 1 });
    expect(await api.node(await project.experiment(dataset), 'itemCount')).toEqual({ itemCount: 1 });
    expect(await itemsOf(api, dataset, { filter: '{ archived: true }' })).toEqual([item('a')]);

    await restore(api, dataset, ['a']);
    expect(await itemsOf(api, dataset)).toEqual([item('a'), item('b')]);
    const { version } = await api.node(dataset, 'version { item(key: "a") { revisions { nodes { archived } } } }');
    expect(version.item.revisions.nodes.map(({ archived }) => archived)).toEqual([false, true, false]);
  });

  test('archiving an unknown key archives nothing', async ({ api, project }) => {
    const dataset = await project.dataset([item('a')]);
    await expect(archive(api, dataset, ['a', 'b'])).rejects.toMatchObject({
      code: 'NOT_FOUND',
      message: expect.stringMatching(/^keys\[1\]: .* has no item "b"/),
    });
    expect(await itemsOf(api, dataset)).toEqual([item('a')]);
  });

  test('a diff names what was added, removed and changed, but not an edit that was undone', async ({
    api,
    project,
  }) => {
    const dataset = await project.dataset(['edited', 'gone', 'undone'].map((key) => item(key)));
    await project.experiment(dataset);
    await project.upsert(dataset, [{ ...item('edited', 'now'), weight: 0 }, item('undone', 'x'), item('new')]);
    await project.upsert(dataset, [item('undone')]);
    await archive(api, dataset, ['gone']);

    const nodes = 'nodes { key change changedFields before { input } after { input } }';
    const { diff } = await api.node(dataset, `diff(from: 1) { added removed changed items { ${nodes} } }`);

    expect(diff).toMatchObject({ added: 1, removed: 1, changed: 1 });
    expect(diff.items.nodes).toMatchObject([
      { change: 'CHANGED', changedFields: ['input', 'weight'], before: { input: 'edited' }, after: { input: 'now' } },
      { key: 'gone', change: 'REMOVED', after: null },
      { key: 'new', change: 'ADDED', before: null },
    ]);
    await expect(api.node(dataset, 'diff(from: 3) { added }')).rejects.toThrow(/no version 3. Its latest is 2/);
  });

  test('a dry run counts and shows the columns, and writes nothing', async ({ api, project }) => {
    const dataset = await project.dataset([item('a')]);
    await project.experiment(dataset);
    const options = { dryRun: true, columns: { input: 'Frage' } };
    const selection = '{ forked created updated version { number } columns { column field } }';

    const change = await importFile(api, dataset, csv('id,Frage\na,x\nb,y\n'), options, selection);
    await archive(api, dataset, ['a'], { dryRun: true });

    expect(change).toMatchObject({ forked: true, created: 1, updated: 1, version: { number: 1 } });
    expect(change.columns).toContainEqual({ column: 'Frage', field: 'input' });
    expect(await itemsOf(api, dataset)).toEqual([item('a')]);
  });

  test.for([
    ['Ragas', 'user_input,reference,reference_context_ids\nWhy?,So.,d1\n'],
    ['promptfoo', 'question,__expected\nWhy?,contains: So\n'],
  ])('a file of %s that was stored column by column is read so again', async ([, text], { api, project }) => {
    const read = (dataset, options) => importFile(api, dataset, csv(text), options, '{ unchanged warnings }');
    const old = await project.dataset([item('a')]);
    await read(old, { raw: true });

    expect(await read(old)).toEqual({ unchanged: 1, warnings: [expect.stringContaining('column by column')] });
    expect((await read(old, { raw: false })).unchanged).toBe(0);
    expect(await read(old)).toEqual({ unchanged: 1, warnings: [] });
  });

  test('racing writers fork once and lose nothing', async ({ api, project }) => {
    const dataset = await project.dataset([item('shared')]);
    await project.experiment(dataset);

    const changes = await Promise.all(
      range(8).map((at) => project.upsert(dataset, [item(`k${at}`), item('shared', at)])),
    );

    expect(changes.filter(({ forked }) => forked)).toHaveLength(1);
    expect(await itemsOf(api, dataset)).toHaveLength(9);
    expect(await api.node(dataset, 'version { number itemCount }')).toEqual({ version: { number: 2, itemCount: 9 } });
  });

  test('an edit of an item that has changed since it was read is refused whole', async ({ api, project }) => {
    const dataset = await project.dataset([item('a')]);
    const { version } = await api.node(dataset, 'version { item(key: "a") { contentHash } }');
    const edit = (input) => ({ key: 'a', input, expectedContentHash: version.item.contentHash });

    await project.upsert(dataset, [edit('first')]);
    const late = project.upsert(dataset, [item('b'), edit('second')]);

    await expect(late).rejects.toMatchObject({ code: 'CONFLICT', message: expect.stringContaining('"a" has changed') });
    expect(await itemsOf(api, dataset)).toMatchObject([{ key: 'a', input: 'first' }]);
  });

  test('of racing writers that expect one frozen version, one wins', async ({ api, project }) => {
    const dataset = await project.dataset([item('a')]);
    await project.experiment(dataset);
    const write = (at) => project.upsert(dataset, [item(`k${at}`)], { expectedVersion: 1 });

    const outcomes = await Promise.all(
      range(4).map((at) =>
        write(at).then(
          () => 'won',
          ({ code }) => code,
        ),
      ),
    );

    expect(outcomes.sort()).toEqual(['CONFLICT', 'CONFLICT', 'CONFLICT', 'won']);
    expect(await itemsOf(api, dataset)).toHaveLength(2);
  });

  test('any history of writes gives the versions that copying whole datasets would', async ({ api, project }) => {
    const keys = fc.shuffledSubarray(['a', 'b', 'c', 'd'], { minLength: 1 });
    const verb = fc.constantFrom('upsert', 'upsert', 'archive', 'restore', 'freeze', 'freeze');
    const steps = fc.array(fc.record({ verb, keys, input: fc.nat(2) }), { minLength: 8, maxLength: 14 });
    const active = (model) => [...model].filter(([, { archived }]) => !archived).map(([k, v]) => item(k, v.input));

    const property = fc.asyncProperty(steps, async (history) => {
      const dataset = await project.dataset();
      const versions = [new Map()];
      let frozen = false;
      for (const { verb, keys, input } of history) {
        const next = new Map(versions.at(-1));
        if (verb === 'upsert') {
          for (const key of keys) next.set(key, { input, archived: false });
          await project.upsert(
            dataset,
            keys.map((key) => item(key, input)),
          );
        } else if (verb !== 'freeze') {
          const known = keys.filter((key) => next.has(key));
          for (const key of known) next.set(key, { ...next.get(key), archived: verb === 'archive' });
          await { archive, restore }[verb](api, dataset, known);
        } else if (active(next).length > 0) {
          await project.experiment(dataset);
          frozen = true;
        }
        if (JSON.stringify([...next]) === JSON.stringify([...versions.at(-1)])) continue;
        versions[versions.length - (frozen ? 0 : 1)] = next;
        frozen = false;
      }

      const fields =
        'versions { nodes { itemCount items { nodes { key input } } } } diff(from: 1) { items { nodes { key } } }';
      const found = await api.node(dataset, fields);
      const lists = versions.map(active);
      expect(found.versions.nodes.reverse()).toEqual(
        lists.map((nodes) => ({ itemCount: nodes.length, items: { nodes } })),
      );
      const inputIn = (list, key) => list.find((entry) => entry.key === key)?.input;
      const differing = [...versions.at(-1).keys()].filter(
        (key) => inputIn(lists[0], key) !== inputIn(lists.at(-1), key),
      );
      expect(found.diff.items.nodes.map(({ key }) => key)).toEqual(differing);
    });
    await fc.assert(property, { seed: 7, numRuns: 12 });
  });
});

describe('remembered settings', () => {
  const READ = '{ created updated unchanged reusedSettings warnings }';
  const SHEET = 'question,Best Answer\nCapital?,Paris\nRiver?,Seine';
  const columns = { expectedOutput: 'Best Answer' };
  const REUSED = 'Read like the last import: expectedOutput from "Best Answer".';
  const expectedOf = async (api, id) =>
    (await itemsOf(api, id, { fields: 'expectedOutput' })).map(({ expectedOutput }) => expectedOutput);

  test('a second import uses the mapping of the first, unless it is told not to', async ({ api, project }) => {
    const dataset = await project.dataset();
    const again = (more) => importFile(api, dataset, csv(SHEET), more, READ);
    const remembered = async () =>
      (await api.node(dataset, 'importSettings { columns { expectedOutput } }')).importSettings;
    await again({ columns, dryRun: true });
    expect(await remembered()).toBeNull();
    await again({ columns });

    expect(await again()).toMatchObject({ unchanged: 2, reusedSettings: REUSED, warnings: [] });
    expect(await remembered()).toEqual({ columns });
    expect(await again({ reuseSettings: false })).toMatchObject({
      reusedSettings: null,
      warnings: ['expectedOutput was emptied in 2 existing items.'],
    });
    expect(await remembered()).toBeNull();
  });

  test('a file without the column is read by the usual names, with a warning', async ({ api, project }) => {
    const dataset = await project.dataset();
    await importFile(api, dataset, csv(SHEET), { columns });

    const { warnings } = await importFile(api, dataset, csv('question,expected\nCapital?,Lyon'), {}, READ);

    expect(warnings).toEqual([expect.stringContaining('read expectedOutput from "Best Answer", and this file has no')]);
    expect(await expectedOf(api, dataset)).toEqual(['Lyon', 'Seine']);
    expect(await importFile(api, dataset, csv(SHEET), {}, READ)).toMatchObject({ updated: 1, reusedSettings: REUSED });
  });

  test.for(['CSV', 'JSONL'])("the dataset's own export as %s needs no mapping", async (format, { api, project }) => {
    const dataset = await project.dataset();
    const sheet = csv('n,instruction,input,output\n1,Translate,Bonjour,Hello');
    const mapping = { key: 'n', input: 'instruction', context: 'input', expectedOutput: 'output' };
    await importFile(api, dataset, sheet, { columns: mapping });
    const { version } = await api.node(dataset, `version { exportItems(format: ${format}) { url fileName } }`);
    const exported = new File([await (await api.download(version.exportItems)).blob()], version.exportItems.fileName);

    expect(await importFile(api, dataset, exported, {}, READ)).toMatchObject({ unchanged: 1, warnings: [] });
    expect(await importFile(api, dataset, sheet, {}, READ)).toMatchObject({ unchanged: 1, warnings: [] });
  });

  test('an import that fails names the remembered column that is gone', async ({ api, project }) => {
    const dataset = await project.dataset();
    await importFile(api, dataset, csv('Frage,answer\nWo?,Da'), { columns: { input: 'Frage' } });
    await expect(importFile(api, dataset, csv('Fragen,answer\nWo?,Da'))).rejects.toThrow('read input from "Frage"');
  });

  test('a path is remembered', async ({ api, project }) => {
    const dataset = await project.dataset();
    const file = new File(['{"question": "Capital?", "answers": {"text": ["Paris"]}}'], 'cases.jsonl');
    await importFile(api, dataset, file, { columns: { expectedOutput: 'answers.text[0]' } });
    expect(await importFile(api, dataset, file, {}, READ)).toMatchObject({ unchanged: 1, warnings: [] });
  });

  test('an encoding is reused, but not for a file that is UTF-8', async ({ api, project }) => {
    const dataset = await project.dataset();
    const encoded = (encoding) => csv(Buffer.from('question,expected\nDrink?,Café', encoding));
    await importFile(api, dataset, encoded('latin1'), { encoding: 'windows-1252' });

    expect([
      await importFile(api, dataset, encoded('latin1'), {}, READ),
      await importFile(api, dataset, encoded('utf8'), {}, READ),
    ]).toMatchObject([
      { unchanged: 1, reusedSettings: 'Read like the last import: the encoding windows-1252.' },
      { unchanged: 1, reusedSettings: null },
    ]);
  });

  test('a sheet is reused while the workbook has it', async ({ api, project }) => {
    const dataset = await project.dataset();
    const sheetOf = (answer) => [
      ['question', 'expected'],
      ['Capital?', answer],
    ];
    const xlsx = async (sheets) => new File([await workbook(sheets)], 'cases.xlsx');
    const both = await xlsx({ Old: sheetOf('Lyon'), New: sheetOf('Paris') });
    await importFile(api, dataset, both, { sheet: 'New' });

    expect([
      await importFile(api, dataset, both, {}, READ),
      await importFile(api, dataset, await xlsx({ Only: sheetOf('Paris') }), {}, READ),
    ]).toMatchObject([
      { unchanged: 1, warnings: [] },
      { unchanged: 1, warnings: [expect.stringContaining('the sheet "New", which is gone')] },
    ]);
  });
});

describe('emptied fields', () => {
  const FULL = { input: 'Q', expectedOutput: 0, context: 'c', tags: ['t'], weight: 2, metadata: { a: 1, b: false } };

  test('a dry run counts the items that lose each field, and not those whose value changes', async ({
    api,
    project,
  }) => {
    const datasetId = await project.dataset(['x', 'y', 'z'].map((key) => ({ key, ...FULL })));
    const items = [
      { key: 'x', input: 'Q', metadata: { a: 2 } },
      { key: 'y', ...FULL, expectedOutput: '', weight: 1 },
      { key: 'z', ...FULL, expectedOutput: false },
      { key: 'new', input: 'Q' },
    ];

    const change = await api.mutate(
      'upsertDatasetItems',
      { datasetId, items, dryRun: true },
      '{ emptied { field count } warnings }',
    );

    expect(change.emptied.map(Object.values)).toEqual([
      ['expectedOutput', 2],
      ['context', 1],
      ['tags', 1],
      ['weight', 1],
      ['metadata.b', 1],
    ]);
    expect(change.warnings[0]).toBe('expectedOutput would be emptied in 2 existing items.');
  });

  test('an experiment that brings its own items warns too', async ({ api, project }) => {
    const start = (line) =>
      api.mutate(
        'startExperiment',
        { projectSlug: project.slug, name: 'try', data: new File([line], 'data') },
        '{ itemWarnings dataset { id } }',
      );
    const { dataset } = await start('{"id": "a", "input": "Q", "expected": "A", "context": "c"}');
    const itemsFile = { file: csv('id,input\na,Q') };

    expect([
      await start('{"id": "a", "input": "Q", "expected": "A"}'),
      await api.mutate('createExperiment', { datasetId: dataset.id, name: 'next', itemsFile }, '{ itemWarnings }'),
    ]).toMatchObject([
      { itemWarnings: ['context was emptied in 1 existing item.'] },
      { itemWarnings: ['expectedOutput was emptied in 1 existing item.'] },
    ]);
  });
});

test('items are listed and exported in the order that is asked for', async ({ api, project }) => {
  const dataset = await project.dataset([
    item('a', 'pear'),
    item('b', 'Quince'),
    item('c', 'apple'),
    item('d', 'pear'),
  ]);
  const order = 'orderBy: { field: INPUT, direction: DESC }';
  const read = async (selection) => (await api.node(dataset, `version { ${selection} }`)).version;

  const first = await read(
    `items(${order}, first: 2) { nodes { key } pageInfo { endCursor } } exportItems(${order}, format: JSON) { url }`,
  );
  const second = await read(`items(${order}, after: "${first.items.pageInfo.endCursor}") { nodes { key } }`);

  expect([...first.items.nodes, ...second.items.nodes].map(({ key }) => key)).toEqual(['b', 'd', 'a', 'c']);
  expect((await (await api.download(first.exportItems)).json()).map(({ id }) => id)).toEqual(['b', 'd', 'a', 'c']);
});

describe('bad input', () => {
  test('every bad item is named, and no good one is written', async ({ api, project }) => {
    const dataset = await project.dataset();
    const items = [item('a'), item('a'), {}, item(' '), { key: 'w', weight: -1 }, { key: 'm', metadata: [1] }];

    const { code, message } = await project.upsert(dataset, items).catch((error) => error);

    expect(code).toBe('BAD_USER_INPUT');
    expect(message.match(/^items\[\d\]/gm)).toEqual([1, 2, 3, 4, 5].map((at) => `items[${at}]`));
    expect(await itemsOf(api, dataset)).toEqual([]);
  });

  test('a bad last row of a long file undoes the rows before it, and the fork', async ({ api, project }) => {
    const dataset = await project.dataset([item('k0')]);
    await project.experiment(dataset);
    const file = new File(
      [
        `id,input\n${range(6000)
          .map((at) => `k${at},q\n`)
          .join('')}k1,again\n`,
      ],
      'Prüfung.csv',
    );

    await expect(importFile(api, dataset, file)).rejects.toThrow(/^Prüfung.csv, row 6002: key "k1" .* row 3\./);

    expect(await itemsOf(api, dataset)).toEqual([item('k0')]);
    expect(await project.upsert(dataset, [item('k1')])).toMatchObject({ created: 1, version: { number: 2 } });
  });

  test('the RAG contracts hold for files and mutations alike', async ({ api, project }) => {
    const qa = await project.dataset([], { taskType: 'RAG_QA' });
    const header = 'question,expected_answer,expected_doc_ids,answerable\n';
    await expect(importFile(api, qa, csv(`${header}Why?,So,,\n`))).rejects.toThrow(/row 2: expected_doc_ids is empty/);
    await expect(project.upsert(qa, [item('a')])).rejects.toThrow(/items\[0\]: the expected answer is empty/);
    expect(await importFile(api, qa, csv(`${header}Why?,So,d1|d2,\nWho?,,,no\n`))).toMatchObject({ created: 2 });

    const chat = await project.dataset([], { taskType: 'RAG_CHAT' });
    const input = { question: 'And?', history: [{ role: 'bot', content: 'Hi' }] };
    await expect(project.upsert(chat, [{ input }])).rejects.toThrow(/turn 1 of history needs a role/);
  });

  test('NUL and lone surrogates become U+FFFD, in mutations, files and lookups', async ({ api, project }) => {
    const dataset = await project.dataset([{ key: 'a\0', input: { 'k\0': '\ud800😀' }, tags: ['\udc00'] }]);
    await importFile(api, dataset, new File([JSON.stringify([{ id: 'b\0', input: '\ud800' }])], 'cases.json'));

    expect(await itemsOf(api, dataset, { fields: 'key input tags' })).toEqual([
      { key: 'a\ufffd', input: { 'k\ufffd': '\ufffd😀' }, tags: ['\ufffd'] },
      { key: 'b\ufffd', input: '\ufffd', tags: [] },
    ]);
    expect(await archive(api, dataset, ['a\0'])).toMatchObject({ updated: 1 });
  });

  test('JSON that looks like the database client’s own markup is stored as it is', async ({ api, project }) => {
    const odd = ['{"$type":"DateTime","value":"soon"}', '{"a":{"$type":"BigInt","value":"1"}}', '{"toJSON":1}'];
    for (const text of odd) {
      const metadata = JSON.parse(text);
      const dataset = await project.dataset([{ key: 'a', input: metadata }], { metadata });
      const experiment = await project.experiment(dataset, [{ itemKey: 'a', output: metadata }], { metadata });
      const found = await api.node(
        experiment,
        'metadata dataset { metadata } outputs { nodes { output item { input } } }',
      );
      const [output] = found.outputs.nodes;
      const stored = [found.metadata, found.dataset.metadata, output.output, output.item.input];
      expect(stored.map((value) => JSON.stringify(value))).toEqual([text, text, text, text]);
    }
  });

  test('too many items, or too deep a value, is over a limit', async ({ project }) => {
    const dataset = await project.dataset();
    const deep = JSON.parse('['.repeat(200) + ']'.repeat(200));
    for (const items of [range(5001).map((input) => ({ input })), [item('a', deep)]]) {
      await expect(project.upsert(dataset, items)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    }
  });
});

test('search ignores letter case and takes wildcards as text', async ({ api, project }) => {
  const dataset = await project.dataset([item('a', 'ÉCOLE 100%'), item('b', '1000')]);
  for (const search of ['école', '0%']) {
    expect(await itemsOf(api, dataset, { fields: 'key', filter: `{ search: "${search}" }` })).toEqual([{ key: 'a' }]);
  }
});

test('a dataset in use cannot be deleted', async ({ api, project }) => {
  const dataset = await project.dataset([item('a')]);
  const experiment = await project.experiment(dataset);
  await expect(api.act('deleteDataset', dataset)).rejects.toMatchObject({ code: 'CONFLICT' });
  await api.act('deleteExperiment', experiment);
  await api.act('deleteDataset', dataset);
  expect(await api.node(dataset, 'id')).toBeNull();
});

describe('exports', () => {
  const AWKWARD = [
    { key: '007', input: '=1+1', expectedOutput: 0, weight: 0, metadata: { level: 0, note: '@cmd' } },
    { key: ' -b', input: { list: [1, null] }, expectedOutput: false, tags: ['NULL', 'a|b', '{"c",}'], evalType: 'x' },
    { key: '2024-01-01T00:00:00Z', input: 'two\r\nlines; "quoted"\t😀', expectedOutput: '', context: '123' },
    { key: 'no input', expectedOutput: 'null' },
  ];
  const linkTo = async (api, id, format) =>
    (await api.node(id, `version { exportItems(format: ${format}) { url fileName } }`)).version.exportItems;

  test.for(FILE_FORMATS)('a download in %s imports as the same items', async (format, { api, project }) => {
    const [original, copy] = [await project.dataset(AWKWARD), await project.dataset()];
    const link = await linkTo(api, original, format);

    await importFile(api, copy, new File([await (await api.download(link)).blob()], link.fileName));

    const items = await itemsOf(api, copy, { fields: CONTENT });
    expect(items).toMatchObject(AWKWARD);
    expect(items).toEqual(await itemsOf(api, original, { fields: CONTENT }));
  });

  test('a CSV download is an attachment in which no cell is a formula', async ({ api, project }) => {
    const reply = await api.download(
      await linkTo(api, await project.dataset([item('a', '=1+1')], { name: '客服 "1"' }), 'CSV'),
    );
    expect(reply.headers.get('content-disposition')).toMatch(/^attachment;.*%E5%AE%A2%E6%9C%8D/);
    expect(await reply.text()).toContain("a,'=1+1");
  });

  test('an altered link is refused, and one to a deleted dataset finds nothing', async ({ api, project }) => {
    const dataset = await project.dataset([item('a')]);
    const { url } = await linkTo(api, dataset, 'CSV');
    const other = await linkTo(api, await project.dataset([item('b')]), 'CSV');
    const statusOf = async (url) => (await api.download({ url })).status;

    const spliced = other.url.split('.')[0] + url.slice(url.indexOf('.'));
    expect(await Promise.all([url, spliced, url.split('.')[0], '/downloads/'].map(statusOf))).toEqual([
      200, 403, 403, 403,
    ]);
    await api.act('deleteDataset', dataset);
    expect(await statusOf(url)).toBe(404);
  });
});
