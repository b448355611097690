import { describe, expect, onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/log.ts';
import { openPostgres } from '../../src/db/postgres.ts';
import { callerWith } from '../../src/graphql/access.ts';
import { createTestDatabase } from '../support/database.ts';
import { FIELDS } from '../support/fields.ts';
import { folderWith } from '../support/files.ts';
import { Project, testWith } from '../support/project.ts';
import { Api, startTestServer } from '../support/server.ts';

const stuck =
  "export default { kind: 'stuck', version: '1', description: 'Never answers.', timeoutMs: 600_000, evaluate: () => new Promise(() => {}) };";
const test = testWith({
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
  const streams = (keyed) => [keyed.subscribe(query), keyed.subscribeOverSse(query)];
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
      'Viewer.hasSession',
      'Viewer.isAdmin',
      'Viewer.keyPrefix',
      'Viewer.name',
      'Viewer.projectSlug',
      'Viewer.scopes',
      'Viewer.user',
    ]);
    expect(await gained(['INGEST'], [])).toEqual([
      'Mutation.recordScores',
      'Mutation.submitLiveInteraction',
      'Mutation.submitLiveInteractions',
    ]);
  });

  test('that is a mutation is closed to a read key, and these are for admins alone', async () => {
    // These write only for a caller that may, and otherwise just find, or are about the caller's own account.
    expect((await openTo(['READ'])).filter((name) => name.startsWith('Mutation.'))).toEqual([
      'Mutation.changePassword',
      'Mutation.endSessions',
      'Mutation.openDataset',
      'Mutation.openProject',
      'Mutation.prepareCheck',
      'Mutation.removeMember',
    ]);
    expect(
      (await gained(['ADMIN'], ['WRITE'])).filter((name) => !/^(Created)?(ApiKey|Invitation)\./.test(name)),
    ).toEqual([
      'Mutation.createApiKey',
      'Mutation.createInvitation',
      'Mutation.createPasswordReset',
      'Mutation.createProject',
      'Mutation.createUser',
      'Mutation.deleteProject',
      'Mutation.deleteReleaseDecision',
      'Mutation.revokeApiKey',
      'Mutation.revokeInvitation',
      'Mutation.setMember',
      'Mutation.updateUser',
      'Project.invitations',
      'Query.activity',
      'Query.apiKeys',
      'Query.invitations',
      'Query.user',
      'Query.users',
    ]);
  });
});

test('a read key finds a project and a dataset by opening them, and makes neither', async ({ api, project }) => {
  await api.mutate('createDataset', { projectId: project.id, name: 'known' });
  const reader = await withKey(api, ['READ']);
  const dataset = (name) =>
    reader.mutate('openDataset', { projectSlug: project.slug, name, create: {} }, '{ createdIds }');
  const open = (slug) =>
    reader.request('mutation ($slug: String!) { openProject(slug: $slug) { createdIds } }', { slug });

  const tries = [dataset('known'), dataset('other'), open(project.slug), open('nowhere')];
  expect(await Promise.all(tries.map(codeOf))).toEqual(['OK', 'FORBIDDEN', 'OK', 'FORBIDDEN']);
});
