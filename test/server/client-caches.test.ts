// A normalising cache keeps one object for each type and `id`, so an `id` must name the same thing wherever it is met.

import { readFileSync } from 'node:fs';
import { ApolloClient, gql, HttpLink, InMemoryCache } from '@apollo/client';
import {
  getNamedType,
  isLeafType,
  isObjectType,
  isRequiredArgument,
  NoDeprecatedCustomRule,
  parse,
  validate,
} from 'graphql';
import { globSync } from 'tinyglobby';
import { expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { schema } from '../../src/server/schema.ts';
import { FIELDS, NODES } from '../support/fields.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { oneOfEach } from '../support/one-of-each.ts';
import { testWith } from '../support/project.ts';

const receiver = await startModel(() => ({ status: 200 }));
const config = `webhooks: {allowed_hosts: ["${new URL(receiver.url).host}"]}`;
const test = testWith({ configFile: `${folderWith({ 'c.yaml': config })}/c.yaml`, apiKey: 'operator' });

function apolloFor({ url, headers }) {
  const link = new HttpLink({ uri: `${url}/graphql`, headers });
  return new ApolloClient({ link, cache: new InMemoryCache(), devtools: { enabled: false } });
}

test("Apollo's default cache keeps apart documents and tool calls that share an id", async ({ api, project }) => {
  const outputOf = (itemKey, score) => ({
    itemKey,
    documents: [{ id: 'doc-1', score }],
    transcript: [
      { role: 'assistant', tool_calls: [{ id: 'call_0', function: { name: `find_${itemKey}`, arguments: '{}' } }] },
    ],
  });
  const dataset = await project.dataset([{ key: 'a' }, { key: 'b' }]);
  const id = await project.experiment(dataset, [outputOf('a', 0.9), outputOf('b', 0.1)]);
  async function read(documentId, callId) {
    const query = gql`query ($id: ID!) { node(id: $id) { id ... on Experiment { outputs { nodes {
      documents { ${documentId} score } transcript { toolCalls { ${callId} name } }
    } } } } }`;
    const { data } = await apolloFor(api).query({ query, variables: { id } });
    return data.node.outputs.nodes.flatMap(
      ({
        documents: [document],
        transcript: [
          {
            toolCalls: [call],
          },
        ],
      }) => [`${document[documentId]} ${document.score}`, `${call[callId]} ${call.name}`],
    );
  }

  expect(await read('documentId', 'callId')).toEqual(['doc-1 0.9', 'call_0 find_a', 'doc-1 0.1', 'call_0 find_b']);
  // This is why `id` is deprecated.
  expect(new Set(await read('id', 'id')).size).toBe(2);
});

test('every field that a cache would take for a key is a global id, or is deprecated', () => {
  const keys = FIELDS.filter(({ type, field }) => ['id', '_id'].includes(field.name) && !NODES.includes(type));

  expect(
    Object.fromEntries(
      keys.map(({ name, field }) => [name, field.deprecationReason ? 'deprecated' : getNamedType(field.type).name]),
    ),
  ).toEqual({
    'Document.id': 'deprecated',
    'ToolCall.id': 'deprecated',
    // Each repeats the fields of the one row that its id names.
    'PlannedEvaluator.id': 'ID',
    'ResolvedName.id': 'ID',
    'User.id': 'ID',
  });
});

test("the project's own clients ask for no deprecated field", () => {
  const sources = globSync('src/**/*.{ts,tsx}', { cwd: packagePath('.'), absolute: true, ignore: ['**/generated'] });
  const code = sources.map((file) => readFileSync(file, 'utf8')).join('\n');
  // Types that cannot share a fragment share their fields as a constant.
  const constant = (_, name) => new RegExp(`const ${name} = \`(.*?)\``, 's').exec(code)[1];
  const operations = [
    ...code.matchAll(/\bgraphql\(\s*([`'])(\s*(?:query|mutation|subscription|fragment|\{).*?)\1/gs),
  ].map((match) => match[2].replace(/\$\{(\w+)\}/g, constant));

  expect(operations.length).toBeGreaterThan(100);
  expect(operations.flatMap((text) => validate(schema, parse(text), [NoDeprecatedCustomRule]).map(String))).toEqual([]);
});

const plainFields = (type) => Object.values(type.getFields()).filter((field) => !field.args.some(isRequiredArgument));
const leavesOf = (type) =>
  plainFields(type).flatMap((field) => (isLeafType(getNamedType(field.type)) ? [field.name] : []));

/** A selection of all the plain values of the nearest nodes under a field, or nothing if there are none. */
function nodesUnder(field, above = []) {
  const type = getNamedType(field.type);
  if (!isObjectType(type) || above.includes(type) || above.length > 3 || field.name === 'edges') return '';
  const inner = NODES.includes(type)
    ? ['__typename', ...leavesOf(type)]
    : plainFields(type).map((child) => nodesUnder(child, [...above, type]));
  const page = field.args.some(({ name }) => name === 'first') ? '(first: 3)' : '';
  return inner.some(Boolean) ? `${field.name}${page} { ${inner.join(' ')} }` : '';
}

const nodesIn = (value) =>
  value?.__typename ? [value] : Object.values(value && typeof value === 'object' ? value : {}).flatMap(nodesIn);

test('a node has the same values by every path that reaches it', async ({ api, project }) => {
  const ids = await oneOfEach(project, receiver.url);
  await api.mutate('updateExperiment', { id: ids.Experiment, baselineId: await project.experiment(ids.Dataset) });
  const paths = NODES.flatMap((type) =>
    plainFields(type).map((field) => ({
      name: `${type}.${field.name}`,
      id: ids[type.name],
      selection: nodesUnder(field),
    })),
  ).filter(({ selection }) => selection);
  let compared = 0;
  for (const { name, id, selection } of paths) {
    // Background work may change a node between the two reads, so a difference must last.
    await expect
      .poll(async () => {
        const nodes = nodesIn(await api.node(id, selection));
        compared += nodes.length;
        const direct = await Promise.all(nodes.map((node) => api.node(node.id, Object.keys(node).join(' '))));
        return nodes
          .filter((node, at) => JSON.stringify(node) !== JSON.stringify(direct[at]))
          .map((node) => [name, node]);
      })
      .toEqual([]);
  }
  expect(compared).toBeGreaterThan(50);
});
