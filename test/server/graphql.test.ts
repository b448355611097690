import { parse, validate } from 'graphql';
import { describe, expect, vi } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { Links } from '../../src/graphql/links.ts';
import { EXAMPLE_OPERATIONS } from '../../src/server/graphql/graphiql.ts';
import { schema } from '../../src/server/schema.ts';
import { range, testWith } from '../support/project.ts';
import { countQueries } from '../support/server.ts';

const log = createLogger('silent');
const test = testWith({ log });
const idOf = (text) => Buffer.from(text).toString('base64url');
const keyed = (count) => range(count).map((at) => ({ key: `k${at}` }));

/** Many mutations in one request. */
const mutateEach = async (api, list, call) => {
  const { data, errors } = await api.send(`mutation { ${list.map((entry, at) => `m${at}: ${call(entry)} { id }`)} }`);
  expect(errors).toBeUndefined();
  return Object.values(data).map(({ id }) => id);
};

describe('paging', () => {
  const pageOf = async (api, id, list, args, fields = 'name') =>
    (await api.node(id, `${list}(${args}) { totalCount nodes { ${fields} } pageInfo { hasNextPage endCursor } }`))[
      list
    ];

  async function walk(api, id, list, fields, between = async () => {}) {
    const seen = [];
    for (let after = null, more = true; more; ) {
      const { nodes, pageInfo } = await pageOf(api, id, list, `first: 2, after: ${JSON.stringify(after)}`, fields);
      seen.push(...nodes);
      await between(nodes);
      [after, more] = [pageInfo.endCursor, pageInfo.hasNextPage];
    }
    return seen;
  }

  test('neither repeats nor skips when rows are added and the cursor’s own is deleted', async ({ api, project }) => {
    const ids = [];
    for (const _ of range(7)) ids.unshift(await project.dataset());
    const seen = await walk(api, project.id, 'datasets', 'id', async (nodes) => {
      await api.act('deleteDataset', nodes.at(-1).id);
      await Promise.all([project.dataset(), project.dataset()]);
    });
    expect(seen.map(({ id }) => id)).toEqual(ids);
  });

  test('goes on through a page break inside an item’s trials or a name’s versions', async ({ api, project }) => {
    const experiment = await project.experiment(await project.dataset(keyed(2)), [], { trials: 3 });
    expect((await walk(api, experiment, 'outputs', 'trial')).map(({ trial }) => trial)).toEqual([1, 2, 3, 1, 2, 3]);

    for (const name of 'baaab') await project.evaluator(name, 'exact_match');
    const evaluators = await walk(api, project.id, 'evaluators', 'name version');
    expect(evaluators.map(({ name, version }) => name + version)).toEqual(['a3', 'a2', 'a1', 'b2', 'b1']);
  });

  test('goes on through the latest items when they are edited, archived and forked meanwhile', async ({
    api,
    project,
  }) => {
    const datasetId = await project.dataset(keyed(4));
    const items = async (args) =>
      (await api.node(datasetId, `version { items(${args}) { nodes { key } pageInfo { endCursor } } }`)).version.items;
    const { pageInfo } = await items('first: 2');
    await project.experiment(datasetId);
    await project.upsert(datasetId, [{ key: 'k0', input: 'edited' }, { key: 'k4' }]);
    await api.mutate('archiveDatasetItems', { datasetId, keys: ['k1'] }, '{ forked }');
    expect((await items(`after: "${pageInfo.endCursor}"`)).nodes).toEqual(keyed(5).slice(2));
  });

  test('refuses junk, and the cursor of another list or another parent', async ({ api, project }) => {
    const dataset = await project.dataset(keyed(2));
    const [one, other] = [await project.experiment(dataset), await project.experiment(dataset)];
    const cursorOf = async (id, list) => (await pageOf(api, id, list, 'first: 1', '__typename')).pageInfo.endCursor;
    const [list] = JSON.parse(Buffer.from(await cursorOf(project.id, 'experiments'), 'base64url'));
    const junk = ['junk', idOf('null'), idOf(JSON.stringify([list, 1e12])), idOf(JSON.stringify([list]))];
    for (const [id, list, after] of [
      ...junk.map((after) => [project.id, 'experiments', after]),
      [project.id, 'experiments', await cursorOf(project.id, 'datasets')],
      [one, 'outputs', await cursorOf(other, 'outputs')],
    ]) {
      await expect(pageOf(api, id, list, `after: "${after}"`, '__typename')).rejects.toThrow(
        /not a cursor of this list/,
      );
    }
  });

  test('takes a first from 0 to 1,000', async ({ api, project }) => {
    await project.dataset();
    const page = (first) => pageOf(api, project.id, 'datasets', `first: ${first}`);
    expect(await page(0)).toEqual({ totalCount: 1, nodes: [], pageInfo: { hasNextPage: true, endCursor: null } });
    expect((await page(1000)).nodes).toHaveLength(1);
    await expect(page(1001)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    await expect(page(-1)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  });
});

describe('the number of SQL queries', () => {
  async function expectSameCount(api, id, selection, size) {
    let found;
    const count = (first) => countQueries(async () => (found = await api.node(id, selection(first))));
    const few = await count(2);
    expect(few).toBeGreaterThan(1);
    expect(await count(size)).toBe(few);
    return found;
  }

  test('is the same for 2 and for 1,000 outputs, each with its item and that item’s history', async ({
    api,
    project,
  }) => {
    const experiment = await project.experiment(await project.dataset(keyed(1000)));
    const selection = (first) =>
      `outputs(first: ${first}) { nodes { item { revisions { totalCount nodes { key } } } } }`;
    const { outputs } = await expectSameCount(api, experiment, selection, 1000);
    expect(outputs.nodes.map(({ item }) => item.revisions.nodes[0])).toEqual(keyed(1000));
  });

  test('is the same for 2 and for 1,000 datasets, each with its versions', async ({ api, project }) => {
    await mutateEach(api, range(1000), (at) => `createDataset(input: { projectId: "${project.id}", name: "d${at}" })`);
    const selection = (first) => `datasets(first: ${first}) { nodes {
      name project { slug } diff(from: 1) { added }
      version { item(key: "a") { key } items { nodes { key } } }
      versions { nodes { dataset { name } exportItems(format: CSV) { fileName } } } } }`;
    const { datasets } = await expectSameCount(api, project.id, selection, 1000);
    expect(datasets.nodes.map(({ versions }) => versions.nodes[0].dataset.name)).toEqual(
      range(1000).map((at) => `d${999 - at}`),
    );
  });

  test('is the same for 2 and for 30 experiments, each with all that hangs on it', async ({ api, project }) => {
    const dataset = await project.dataset(keyed(2));
    const input = `datasetId: "${dataset}", name: "e", baselineId: "${await project.experiment(dataset)}"`;
    await mutateEach(api, range(30), () => `createExperiment(input: { ${input} })`);
    const selection = (first) => `experiments(first: ${first}) { nodes {
      baseline { name } dataset { name } datasetVersion { number } usage { totalCostUsd } runs { name }
      items { nodes { key } } outputs(filter: { status: MISSING }) { totalCount nodes { item { key } } } } }`;
    expect((await expectSameCount(api, project.id, selection, 30)).experiments.nodes).toHaveLength(30);
  });
});

test('sibling lists each get their own rows, in order, whatever their arguments', async ({ api, project }) => {
  for (const count of [3, 1, 4]) await project.dataset(keyed(count).reverse());
  const list = (args) => `items(${args}) { nodes { key } }`;
  const lists = `two: ${list('first: 2')} all: ${list('first: 9')} k1: ${list('filter: { search: "k1" }')} k3: ${list('filter: { search: "k3" }')}`;
  const { datasets } = await api.node(project.id, `datasets { nodes { version { ${lists} } } }`);
  const keysOf = ({ version }) => Object.values(version).map(({ nodes }) => nodes.map(({ key }) => key).join(' '));
  expect(datasets.nodes.map(keysOf)).toEqual([
    ['k3 k2', 'k3 k2 k1 k0', 'k1', 'k3'],
    ['k0', 'k0', '', ''],
    ['k2 k1', 'k2 k1 k0', 'k1', ''],
  ]);
});

describe('errors', () => {
  const NODE = 'query ($id: ID!) { node(id: $id) { id } }';

  test('an id of the wrong type says which type it is and which is wanted', async ({ project }) => {
    await expect(project.upsert(project.id, [])).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringMatching(/Project.*Dataset/),
    });
  });

  test.for([
    '',
    'junk',
    idOf('Dataset:x'),
    idOf('Nothing:1'),
    idOf('DatasetItem:1'),
    idOf('JSON:1'),
    idOf('DatasetVersion:1'),
  ])('the junk id %j is bad input', async (id, { api }) => {
    await expect(api.request(NODE, { id })).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringMatching(/is not an id/),
    });
    await expect(api.act('deleteDataset', id)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  });

  test.for(['Project', 'Dataset', 'Evaluator', 'Experiment'])(
    'a missing %s is null to read and NOT_FOUND to write',
    async (type, { api }) => {
      for (const id of [idOf(`${type}:999999`), idOf(`${type}:99999999999`)]) {
        expect(await api.request(NODE, { id })).toBeNull();
        await expect(api.act(`delete${type}`, id)).rejects.toMatchObject({ code: 'NOT_FOUND' });
      }
    },
  );

  test('bad variables are bad input, by name', async ({ api }) => {
    for (const [query, variables, message] of [
      [NODE, {}, /\$id/],
      [
        'mutation ($input: CreateProjectInput!) { createProject(input: $input) { id } }',
        { input: { nme: 'x' } },
        /name/,
      ],
      [
        'mutation ($input: ImportOutputsInput!) { importOutputs(input: $input) { created } }',
        { input: { experimentId: 'x', file: 'a.csv' } },
        /multipart/,
      ],
      ['query ($slug: String = "a") { project(slug: $slug) { id } }', { slug: null }, /slug/],
    ]) {
      await expect(api.request(query, variables)).rejects.toMatchObject({
        code: 'BAD_USER_INPUT',
        message: expect.stringMatching(message),
      });
    }
  });

  test('a query too deep to parse is over a limit', async ({ api }) => {
    await expect(api.request(`${'{ a '.repeat(50_000)}${'}'.repeat(50_000)}`)).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
    });
  });

  test('an unexpected error is masked, over HTTP and WebSocket, and logged under the id it gives', async ({
    api,
    project,
    onTestFinished,
  }) => {
    const query = `{ node(id: "${await project.dataset()}") { ... on Dataset { version { exportItems(format: CSV) { url } } } } }`;
    const cause = new Error('the password is hunter2');
    const logged = vi.spyOn(log, 'error');
    vi.spyOn(Links.prototype, 'sign').mockImplementation(() => {
      throw cause;
    });
    onTestFinished(() => vi.restoreAllMocks());

    const reply = await api.send(query);
    const overSocket = await api
      .subscribe(query)
      .next()
      .catch((error) => error);

    expect(JSON.stringify(reply) + overSocket.message).not.toContain('hunter2');
    expect([reply.errors[0].extensions.code, overSocket.code]).toEqual([
      'INTERNAL_SERVER_ERROR',
      'INTERNAL_SERVER_ERROR',
    ]);
    const [[{ err, errorId }]] = logged.mock.calls;
    expect(err).toBe(cause);
    expect(reply.errors[0].message).toContain(errorId);
  });

  test('a link expires', () => {
    const links = new Links('secret');
    const { url } = links.sign({ source: 'items', params: {}, contentType: '', fileName: 'a' }, new Date(0));
    expect(() => links.verify(url)).toThrow(/expired/);
  });
});

describe('the schema', () => {
  test('describes every type and every operation', () => {
    const roots = [schema.getQueryType(), schema.getMutationType(), schema.getSubscriptionType()];
    const described = [
      ...Object.values(schema.getTypeMap()),
      ...roots.flatMap((root) => Object.values(root.getFields())),
    ];
    expect(described.filter(({ description }) => !description).map(({ name }) => name)).toEqual([]);
  });

  test('accepts each operation that GraphiQL opens with', () => {
    expect(EXAMPLE_OPERATIONS.length).toBeGreaterThan(0);
    expect(EXAMPLE_OPERATIONS.flatMap((operation) => validate(schema, parse(operation)))).toEqual([]);
  });
});
