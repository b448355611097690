import { join } from 'node:path';
import {
  getNamedType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
  isObjectType,
} from 'graphql';
import { createClient } from 'graphql-sse';
import { describe, expect, onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { callerWith } from '../../src/graphql/access.ts';
import { schema } from '../../src/server/schema.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { oneOfEach } from '../support/one-of-each.ts';
import { Project, testWith } from '../support/project.ts';
import { Api, startTestServer } from '../support/server.ts';

const stuck =
  "export default { kind: 'stuck', version: '1', description: 'Never answers.', timeoutMs: 600_000, evaluate: () => new Promise(() => {}) };";
const receiver = await startModel(() => ({ status: 200 }));
const configFile = join(
  folderWith({ 'c.yaml': `webhooks: {allowed_hosts: ["${new URL(receiver.url).host}"]}` }),
  'c.yaml',
);
const test = testWith({
  configFile,
  apiKey: 'the-operators-key',
  pluginFolders: [folderWith({ 'stuck.js': stuck })],
  threads: 2,
});

const makeKey = (api, scopes, projectId?, name = 'script') =>
  api.mutate('createApiKey', { name, scopes, projectId }, '{ secret apiKey { id prefix } }');
const withKey = async (api, ...args) => api.as((await makeKey(api, ...args)).secret);
const codeOf = (promise) =>
  promise.then(
    () => 'OK',
    (error) => error.code ?? error.message,
  );

const OBJECTS = Object.values(schema.getTypeMap()).filter((type) => isObjectType(type) && !type.name.startsWith('__'));
const NODES = OBJECTS.filter((type) => type.getInterfaces().some(({ name }) => name === 'Node'));
const FIELDS = OBJECTS.flatMap((type) =>
  Object.values(type.getFields()).map((field) => ({ type, field, name: `${type.name}.${field.name}` })),
);

test('the first key closes an open server for good, and only its hash is stored', async () => {
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const server = await startTestServer({ database });
  const projects = (api) => codeOf(api.request('{ projects { totalCount } }'));
  expect(await projects(server.api.as('ignored while open'))).toBe('OK');

  const { secret, apiKey } = await makeKey(server.api, ['ADMIN']);
  const admin = server.api.as(secret);
  expect([await projects(server.api), await projects(admin), secret.startsWith(apiKey.prefix)]).toEqual([
    'UNAUTHENTICATED',
    'OK',
    true,
  ]);
  expect(await admin.act('revokeApiKey', apiKey.id, '{ lastUsedAt revokedAt }')).toEqual({
    lastUsedAt: expect.any(String),
    revokedAt: expect.any(String),
  });
  expect([await projects(server.api), await projects(admin), await projects(admin.as(server.token))]).toEqual([
    'UNAUTHENTICATED',
    'UNAUTHENTICATED',
    'OK',
  ]);
  await server.close();

  const postgres = await openPostgres({ ...database, log: createLogger('silent') });
  const stored = JSON.stringify((await postgres.pool.query('select * from api_key').finally(postgres.close)).rows);
  expect([stored.includes(apiKey.prefix), stored.includes(secret.slice(10))]).toEqual([true, false]);
});

test('each scope reaches as far as it says', async ({ api, project }) => {
  const reach = async (scope) => {
    const keyed = await withKey(api, [scope]);
    return Promise.all(
      [
        keyed.request('{ viewer { scopes } }'),
        keyed.node(project.id, 'name'),
        keyed.mutate('createDataset', { projectId: project.id, name: scope }),
        keyed.request('{ apiKeys { totalCount } }'),
      ].map(codeOf),
    );
  };
  expect(await reach('INGEST')).toEqual(['OK', 'FORBIDDEN', 'FORBIDDEN', 'FORBIDDEN']);
  expect(await reach('READ')).toEqual(['OK', 'OK', 'FORBIDDEN', 'FORBIDDEN']);
  expect(await reach('WRITE')).toEqual(['OK', 'OK', 'OK', 'FORBIDDEN']);
  expect(await reach('ADMIN')).toEqual(['OK', 'OK', 'OK', 'OK']);
});

test("a project's key sees its project alone, and cannot make a wider key", async ({ api, project }) => {
  const other = await Project.create(api);
  const keyed = await withKey(api, ['ADMIN'], project.id);

  expect(await keyed.request('{ projects { nodes { id } } }')).toEqual({ nodes: [{ id: project.id }] });
  expect(await codeOf(keyed.request(`{ project(slug: "${other.slug}") { id } }`))).toBe('FORBIDDEN');
  expect(await codeOf(keyed.mutate('createProject', { name: 'mine' }))).toBe('FORBIDDEN');
  expect(await codeOf(makeKey(keyed, ['ADMIN'], other.id))).toBe('FORBIDDEN');
  expect(await codeOf(keyed.act('revokeApiKey', (await makeKey(api, ['READ'])).apiKey.id))).toBe('FORBIDDEN');
  expect(await (await withKey(keyed, ['READ'])).request('{ viewer { projectSlug } }')).toEqual({
    projectSlug: project.slug,
  });
  expect(await keyed.request('{ apiKeys { totalCount } }')).toEqual({ totalCount: 2 });
});

test("a key's name is recorded as the author", async ({ api, project }) => {
  const experimentId = await (await project.yesNo(1)).run(0);
  const ci = await withKey(api, ['WRITE'], project.id, 'ci');
  expect(
    await ci.mutate(
      'recordReleaseDecision',
      { experimentId, policy: 'quality: {min: 1}' },
      '{ decision { decidedBy } }',
    ),
  ).toEqual({ decision: { decidedBy: 'ci' } });
});

test('WebSocket and SSE keep the same rules, and a revoked key ends its open subscriptions', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(1);
  const { id: scoring } = await api.mutate('startScoring', {
    experimentId: await run(0),
    evaluatorIds: [await project.evaluator('stuck', 'stuck')],
  });
  await expect.poll(async () => (await api.node(scoring, 'status')).status).toBe('RUNNING');
  const query = `subscription { scoringProgress(id: "${scoring}") { status } }`;
  const overSse = async function* ({ headers }) {
    for await (const { data, errors } of createClient({ url: `${api.url}/graphql`, headers, retryAttempts: 0 }).iterate(
      { query },
    )) {
      if (errors) throw new Error(errors[0].message);
      yield data;
    }
  };
  const streams = (keyed) => [keyed.subscribe(query), overSse(keyed)];
  const failure = (stream) =>
    stream.next().then(
      () => 'no failure',
      (error) => JSON.stringify(error.message ?? error),
    );

  for (const stream of streams(await withKey(api, ['INGEST']))) expect(await failure(stream)).toMatch(/read scope/);
  for (const stream of streams(await withKey(api, ['READ'], (await Project.create(api)).id)))
    expect(await failure(stream)).toMatch(/another project/);
  const { secret, apiKey } = await makeKey(api, ['READ'], project.id);
  const open = streams(new Api(api.url, secret));
  for (const stream of open) expect((await stream.next()).done).toBe(false);
  await api.act('revokeApiKey', apiKey.id);
  await api.act('cancelScoring', scoring);
  for (const stream of open) expect(await failure(stream)).toMatch(/not valid/);
});

describe('every field of the schema', () => {
  /** The fields that let a caller with these scopes past the guard. */
  async function openTo(scopes) {
    const open = [];
    for (const { type, field, name } of FIELDS) {
      const attempt = async () =>
        (field.subscribe ?? field.resolve)(
          {},
          {},
          { caller: callerWith(scopes) },
          { parentType: type, fieldName: field.name },
        );
      if ((await codeOf(attempt())) !== 'FORBIDDEN') open.push(name);
    }
    return open;
  }
  const gained = async (scopes, below) => {
    const before = await openTo(below);
    return (await openTo(scopes)).filter((name) => !before.includes(name));
  };

  test('is closed to a key without a scope, and to an ingest key, but for these', async () => {
    expect(await openTo([])).toEqual([
      'LiveInteraction.externalId',
      'LiveInteraction.id',
      'LiveInteraction.judgeStatus',
      'Query.viewer',
      'Score.id',
      'Viewer.name',
      'Viewer.projectSlug',
      'Viewer.scopes',
    ]);
    expect(await gained(['INGEST'], [])).toEqual([
      'Mutation.recordScores',
      'Mutation.submitLiveInteraction',
      'Mutation.submitLiveInteractions',
    ]);
  });

  test('that is a mutation is closed to a read key, and these are for admins alone', async () => {
    expect((await openTo(['READ'])).filter((name) => name.startsWith('Mutation.'))).toEqual([]);
    expect((await gained(['ADMIN'], ['WRITE'])).filter((name) => !/^(Created)?ApiKey\./.test(name))).toEqual([
      'Mutation.createApiKey',
      'Mutation.createProject',
      'Mutation.deleteProject',
      'Mutation.deleteReleaseDecision',
      'Mutation.revokeApiKey',
      'Query.apiKeys',
    ]);
  });

  test("that takes an id refuses another project's, wherever in the arguments it stands", async ({ api, project }) => {
    const [own, foreign] = [
      await oneOfEach(project, receiver.url),
      await oneOfEach(await Project.create(api), receiver.url),
    ];
    expect(Object.keys(own).sort()).toEqual(NODES.map(({ name }) => name).sort());
    const keyed = await withKey(api, ['ADMIN'], project.id);

    const idOf = (ids, input) => ids[input.extensions.relayGlobalIDFor?.[0].typename ?? 'Experiment'];
    /** Each way to fill the inputs so that exactly one id is foreign. */
    function* fillings(inputs) {
      const base = Object.fromEntries(
        inputs.filter(({ type }) => isNonNullType(type)).map((input) => [input.name, plain(input)]),
      );
      for (const input of inputs) {
        const named = getNamedType(input.type);
        const values =
          named.name === 'ID'
            ? [idOf(foreign, input)]
            : isInputObjectType(named)
              ? fillings(Object.values(named.getFields()))
              : [];
        for (const value of values) yield { ...base, [input.name]: value };
      }
    }
    function plain(input) {
      const named = getNamedType(input.type);
      if (isListType(input.type.ofType)) return [];
      if (named.name === 'ID') return idOf(own, input);
      if (isEnumType(named)) return named.getValues()[0].name;
      if (!isInputObjectType(named))
        return { Int: 1, Float: 1, Boolean: true, File: new File([''], 'a.csv') }[named.name] ?? 'x';
      return Object.fromEntries(
        Object.values(named.getFields())
          .filter(({ type }) => isNonNullType(type))
          .map((field) => [field.name, plain(field)]),
      );
    }

    const outcomes = {};
    for (const { type, field, name } of FIELDS) {
      for (const variables of fillings(field.args)) {
        const args = field.args.filter((arg) => arg.name in variables);
        const call = `${field.name}(${args.map((arg) => `${arg.name}: $${arg.name}`)}) ${isLeafType(getNamedType(field.type)) ? '' : '{ __typename }'}`;
        const isRoot = ['Query', 'Mutation', 'Subscription'].includes(type.name);
        const body = isRoot ? call : `node(id: "${own[type.name]}") { ... on ${type.name} { ${call} } }`;
        const operation = `${isRoot ? type.name.toLowerCase() : 'query'} (${args.map((arg) => `$${arg.name}: ${arg.type}`)}) { ${body} }`;
        const reply =
          type.name === 'Subscription'
            ? keyed.subscribe(operation, variables).next()
            : keyed.request(operation, variables);
        outcomes[`${name} ${JSON.stringify(variables)}`] = await codeOf(reply);
      }
    }
    for (const [type, id] of Object.entries(foreign)) outcomes[`node ${type}`] = await codeOf(keyed.node(id, 'id'));
    expect(Object.keys(outcomes).length).toBeGreaterThan(70);
    expect(Object.entries(outcomes).filter(([, code]) => code !== 'FORBIDDEN')).toEqual([]);
  });
});
