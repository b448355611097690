import { describe, expect } from 'vitest';
import { FIELDS, operationsOnIds } from '../support/fields.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { oneOfEach } from '../support/one-of-each.ts';
import { giveRole, signedIn } from '../support/people.ts';
import { Project, range, testWith } from '../support/project.ts';
import { exportOf, post } from '../support/traces.ts';

const receiver = await startModel(() => ({ status: 200 }));
const config = `webhooks: {allowed_hosts: ["${new URL(receiver.url).host}"]}`;
const ROLES = ['VIEWER', 'REVIEWER', 'EDITOR', 'ADMIN'];
const LOWEST_ROLE = {
  ANY: 'VIEWER',
  READ: 'VIEWER',
  REVIEW: 'REVIEWER',
  INGEST: 'EDITOR',
  WRITE: 'EDITOR',
  ADMIN: 'ADMIN',
};

const test = testWith({ configFile: `${folderWith({ 'c.yaml': config })}/c.yaml`, apiKey: 'operator' }).extend({
  /** Makes a person with a role in `project`. Each is also an admin of `elsewhere`, which must gain them nothing. */
  person: ({ server, project, elsewhere }, use) =>
    use(async (role) => {
      const person = await signedIn(server, role && project, role);
      await giveRole(server, person.user, elsewhere, 'ADMIN');
      return person;
    }),
  elsewhere: [async ({ server }, use) => use(await Project.create(server.api)), { scope: 'file' }],
});

const outcomeOf = (reply) =>
  reply.then(
    (data) => ({ code: 'OK', data }),
    ({ code, message }) => ({ code, message }),
  );
const codeOf = async (reply) => (await outcomeOf(reply)).code;
const send = (api, { kind, query, variables }) =>
  outcomeOf(kind === 'subscription' ? api.subscribe(query, variables).next() : api.request(query, variables));

/** Works through operations that change nothing, several at a time. */
function together(operations, work) {
  const waiting = operations.values();
  return Promise.all(
    range(8).map(async () => {
      for (const operation of waiting) await work(operation);
    }),
  );
}

/** The lowest role that the schema declares for an operation's field. keys.test.ts lists the declarations. */
function roleFor({ place }) {
  const { type, field } = FIELDS.find(({ name }) => place.startsWith(`${name} `));
  return LOWEST_ROLE[field.extensions.scope ?? type.extensions.scope ?? (type.name === 'Mutation' ? 'WRITE' : 'READ')];
}

describe('the schema walk', () => {
  test('holds each role to its rights in every place that takes an id', async ({ project, elsewhere, person }) => {
    const [here, there] = await Promise.all([project, elsewhere].map((each) => oneOfEach(each, receiver.url)));
    const stranger = await person();
    const people = {};
    for (const role of ROLES) people[role] = await person(role);
    // One id of each is from the project in question, and any others are from where the person is an admin.
    const mixed = [...operationsOnIds({ ...there, slug: elsewhere.slug }, here)];
    expect(new Set(mixed.map(roleFor))).toEqual(new Set(ROLES));

    // All who lack the role try an operation in turn, so that the server parses and validates it only once.
    await together(mixed, async (operation) => {
      const refusal = { code: 'FORBIDDEN', message: expect.stringMatching(/^You have no role in this project/) };
      const expected = operation.place.startsWith('Query.node ') ? { code: 'OK', data: null } : refusal;
      expect.soft(await send(stranger, operation), operation.place).toEqual(expected);
      const needed = roleFor(operation);
      for (const role of ROLES.slice(0, ROLES.indexOf(needed))) {
        const message = `needs the ${needed.toLowerCase()} role, and your role in this project is ${role.toLowerCase()}.`;
        expect
          .soft(await send(people[role], operation), `${role} ${operation.place}`)
          .toEqual({ code: 'FORBIDDEN', message: expect.stringContaining(message) });
      }
    });

    // These really run, so deletions come last. Some fields hold their callers to more than a role.
    async function run(operation) {
      const { code, message } = await send(people[roleFor(operation)], operation);
      expect.soft(code, operation.place).not.toBe('INTERNAL_SERVER_ERROR');
      expect.soft(message ?? '', operation.place).not.toMatch(/^(Query|Mutation|[A-Z]\w+)\.\w+ needs|no role/);
    }
    const own = [...operationsOnIds({ ...here, slug: project.slug }, here)];
    const [queries, mutations] = ['query', 'mutation'].map((wanted) => own.filter(({ kind }) => kind === wanted));
    const lateness = ({ place }) => Number(/\.delete/.test(place)) + Number(/\.deleteProject /.test(place));
    await together(queries, run);
    for (const operation of mutations.toSorted((a, b) => lateness(a) - lateness(b))) await run(operation);
  });

  test("keeps the server's own fields from a project's admin", async ({ server, person }) => {
    const [admin, serverAdmin] = [await person('ADMIN'), await signedIn(server, null, null, { isAdmin: true })];
    const email = `email: "${admin.email}"`;
    for (const query of [
      '{ users { totalCount } }',
      `{ user(${email}) { name } }`,
      '{ invitations { totalCount } }',
      '{ activity { totalCount } }',
      'mutation { createProject(input: { name: "by-a-person" }) { id } }',
      'mutation { createApiKey(input: { name: "wide", scopes: [READ] }) { secret } }',
      'mutation { createUser(input: { email: "new@example.com" }) { name } }',
      `mutation { createInvitation(input: { ${email}, role: ADMIN }) { path } }`,
      `mutation { revokeInvitation(input: { ${email} }) }`,
      `mutation { createPasswordReset(input: { ${email} }) { path } }`,
      'mutation { endSessions(input: { email: "new@example.com" }) }',
      'mutation { openProject(slug: "opened") { createdIds } }',
      `mutation { updateUser(input: { ${email}, isAdmin: true }) { name } }`,
    ]) {
      expect.soft(await codeOf(admin.request(query)), query).toBe('FORBIDDEN');
      expect.soft(await codeOf(serverAdmin.request(query)), query).toBe('OK');
    }
  });
});

test('a project that is named by its slug needs the role too', async ({ api, project, person }) => {
  await api.mutate('createDataset', { projectId: project.id, name: 'known' });
  const projectSlug = project.slug;
  const tries = (who) =>
    Promise.all(
      [
        who.request(`{ project(slug: "${projectSlug}") { id } }`),
        who.mutate('openDataset', { projectSlug, name: 'known' }, '{ createdIds }'),
        who.mutate('openDataset', { projectSlug, name: 'new', create: {} }, '{ createdIds }'),
        who.mutate('recordScores', { projectSlug, scores: [{ name: 'n', value: 1, sessionId: 's' }] }),
        who.mutate('submitLiveInteraction', { projectSlug, question: 'Why?', answer: 'Because.' }),
      ].map(codeOf),
    );

  expect(await tries(await person())).toEqual(Array(5).fill('FORBIDDEN'));
  expect(await tries(await person('REVIEWER'))).toEqual(['OK', 'OK', 'FORBIDDEN', 'FORBIDDEN', 'FORBIDDEN']);
  expect(await tries(await person('EDITOR'))).toEqual(Array(5).fill('OK'));
});

test('one reply that spans projects keeps to the role in each', async ({ api, project, elsewhere, person }) => {
  await Project.create(api);
  await api.mutate('createApiKey', { name: 'hidden', scopes: ['READ'], projectId: project.id }, '{ secret }');
  const viewer = await person('VIEWER');
  const { nodes } = await viewer.request('{ projects { nodes { id role } } }');
  const { errors } = await viewer.send(
    `{ a: project(slug: "${project.slug}") { invitations { totalCount } }
       b: project(slug: "${elsewhere.slug}") { invitations { totalCount } } }`,
  );

  expect(Object.fromEntries(nodes.map(({ id, role }) => [id, role]))).toEqual({
    [project.id]: 'VIEWER',
    [elsewhere.id]: 'ADMIN',
  });
  expect(errors.map(({ path }) => path)).toEqual([['a', 'invitations']]);
  expect((await viewer.request('{ apiKeys { nodes { name } } }')).nodes).not.toContainEqual({ name: 'hidden' });
});

test("a colleague's sessions and other projects are not shown", async ({ project, person }) => {
  const [admin, other] = [await person('ADMIN'), await person('VIEWER')];
  const { members } = await admin.node(
    project.id,
    'members { nodes { user { email sessions { isCurrent } memberships { role } } } }',
  );

  expect(members.nodes.map(({ user }) => user)).toEqual([
    { email: admin.email, sessions: [{ isCurrent: true }], memberships: [{ role: 'ADMIN' }, { role: 'ADMIN' }] },
    { email: other.email, sessions: null, memberships: null },
  ]);
});

test('OTLP, the Langfuse routes and /metrics keep the same roles', async ({ server, project, person }) => {
  const statuses = async (who) => {
    const headers = {
      ...who.headers,
      authorization: `Basic ${btoa(`${project.slug}:`)}`,
      'content-type': 'application/json',
    };
    const replies = await Promise.all([
      post({ api: who, slug: project.slug }, exportOf([])),
      fetch(`${server.url}/api/public/v2/datasets`, { headers }),
      fetch(`${server.url}/api/public/v2/datasets`, { headers, method: 'POST', body: '{"name": "d"}' }),
      fetch(`${server.url}/metrics`, { headers: who.headers }),
    ]);
    return replies.map(({ status }) => status);
  };

  expect(await statuses(await person())).toEqual([403, 403, 403, 403]);
  expect(await statuses(await person('REVIEWER'))).toEqual([403, 200, 403, 403]);
  expect(await statuses(await person('EDITOR'))).toEqual([200, 200, 200, 403]);
  expect(await statuses(await signedIn(server, null, null, { isAdmin: true }))).toEqual([200, 200, 200, 200]);
});

describe.for([
  ['the role goes', 'removeMember', (project) => ({ projectId: project.id }), '', 'FORBIDDEN'],
  ['the session ends', 'endSessions', () => ({}), '', 'UNAUTHENTICATED'],
  ['the person is disabled', 'updateUser', () => ({ disabled: true }), '{ name }', 'UNAUTHENTICATED'],
])('when %s', ([, mutation, inputFor, selection, code]) => {
  test('subscriptions end though nothing happens in them, and links stop working', async ({ api, project, person }) => {
    const viewer = await person('VIEWER');
    const dataset = await project.dataset([{ key: 'a', input: 'q' }]);
    const file = new File(['private'], 'a.txt', { type: 'text/plain' });
    const { mediaId } = await api.mutate('uploadMedia', { projectId: project.id, file }, '{ mediaId }');
    const links = [
      (await viewer.node(dataset, 'version { exportItems(format: CSV) { url } }')).version.exportItems,
      (await viewer.node(project.id, `media(mediaId: "${mediaId}") { url }`)).media,
    ];
    const statuses = () => Promise.all(links.map(async (link) => (await viewer.download(link)).status));
    const { id } = await api.mutate('createArena', {
      datasetId: dataset,
      name: 'idle',
      entries: [{ key: 'm', model: 'm' }],
    });
    const query = `subscription { arenaProgress(id: "${id}") { name } }`;
    const streams = [viewer.subscribe(query), viewer.subscribeOverSse(query)];
    for (const stream of streams) expect((await stream.next()).value).toEqual({ name: 'idle' });
    expect(await statuses()).toEqual([200, 200]);

    await api.mutate(mutation, { email: viewer.email, ...inputFor(project) }, selection);

    const ends = await Promise.all(streams.map((stream) => stream.next().catch((error) => error)));
    expect(ends.map((error) => error.code ?? error[0]?.extensions.code)).toEqual([code, code]);
    expect(await statuses()).toEqual([403, 403]);
  });
});

test("a project's last admin cannot step down, and their invitations go when they do", async ({
  api,
  project,
  person,
}) => {
  const [first, second] = [await person('ADMIN'), await person('VIEWER')];
  const projectId = project.id;
  const setRole = (who, { email }, role) => who.mutate('setMember', { projectId, email, role }, '{ role }');
  await first.mutate('createInvitation', { projectId, email: 'spare@example.com', role: 'ADMIN' }, '{ path }');

  await expect(setRole(first, first, 'EDITOR')).rejects.toThrow('last admin');
  await expect(first.mutate('removeMember', { projectId, email: first.email }, '')).rejects.toThrow('last admin');
  await expect(second.mutate('removeMember', { projectId, email: first.email }, '')).rejects.toThrow(
    'needs the admin role',
  );
  await setRole(first, second, 'ADMIN');
  expect(await first.mutate('removeMember', { projectId, email: first.email }, '')).toBe(true);
  expect(await api.node(projectId, 'invitations { totalCount }')).toEqual({ invitations: { totalCount: 0 } });
});
