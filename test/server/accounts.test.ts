import { randomUUID } from 'node:crypto';
import { describe, expect, onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { MAX_WRONG_PASSWORDS } from '../../src/features/accounts/attempts.ts';
import { whilePasswordHolds } from '../../src/features/accounts/passwords.ts';
import { startUserSession } from '../../src/features/accounts/sessions.ts';
import { createTestDatabase } from '../support/database.ts';
import { folderWith } from '../support/files.ts';
import { signedIn, tokenOf, Visitor } from '../support/people.ts';
import { spawnServer } from '../support/process.ts';
import { Project, testWith } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';

const password = 'correct horse battery';
const ALLOWED = 'https://tools.example.com';
const configFile = `${folderWith({ 'c.yaml': 'sign_in: { trusted_proxies: 1 }' })}/c.yaml`;

const test = testWith({ apiKey: 'operator', allowedOrigins: [ALLOWED], configFile, threads: 1 }).extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads the pattern to find a fixture's dependencies
  email: ({}, use) => use(`person-${randomUUID().slice(0, 8)}@example.com`),
  visitor: ({ server }, use) => use(new Visitor(server.url)),
});

const createUser = (api, email, fields = {}) => api.mutate('createUser', { email, password, ...fields }, '{ email }');
const invite = async (api, { id: projectId }, email, role = 'REVIEWER') =>
  tokenOf(await api.mutate('createInvitation', { projectId, email, role }, '{ path }'));
const resetLink = async (api, email) => tokenOf(await api.mutate('createPasswordReset', { email }, '{ path }'));

test('the first account closes an open server, and its last admin stays one', async () => {
  const server = await startTestServer({ threads: 1 });
  onTestFinished(server.close);
  const visitor = new Visitor(server.url);
  const methods = async () => (await visitor.fetch('/auth/methods')).json();
  expect(await methods()).toMatchObject({ open: true, hasAccounts: false, password: true, providers: [] });

  await expect(createUser(server.api, 'viewer@example.com')).rejects.toThrow('must be an admin');
  await createUser(server.api, 'Admin@Example.com', { isAdmin: true });
  expect([await methods(), await visitor.who()]).toMatchObject([{ open: false, hasAccounts: true }, 'UNAUTHENTICATED']);
  await visitor.post('sign-in', { email: 'admin@example.com', password });

  const update = (api, email, change) => api.mutate('updateUser', { email, ...change }, '{ email }');
  for (const change of [{ isAdmin: false }, { disabled: true }])
    await expect(update(visitor.api, 'admin@example.com', change)).rejects.toThrow('last admin');
  const other = await signedIn(server, null, null, { isAdmin: true });
  await Promise.allSettled([
    update(visitor.api, other.email, { isAdmin: false }),
    update(other, 'admin@example.com', { isAdmin: false }),
  ]);
  expect(await server.db.user.count({ where: { isAdmin: true } })).toBe(1);
});

test("the library's variables, which would override our options, do not reach it", async () => {
  const server = await startTestServer({ apiKey: 'operator', threads: 1 });
  onTestFinished(server.close);
  onTestFinished(() => void vi.unstubAllEnvs());
  // The library would refuse to start with these secrets. It has no endpoint here, so it could send nothing.
  vi.stubEnv('BETTER_AUTH_SECRETS', 'of another program')
    .stubEnv('BETTER_AUTH_TELEMETRY_ENDPOINT', '')
    .stubEnv('BETTER_AUTH_TELEMETRY', '1');

  const { status } = await new Visitor(server.url).post('sign-in', { email: 'a@example.com', password });
  expect([status, process.env.BETTER_AUTH_TELEMETRY]).toEqual([401, undefined]);
});

describe('a password', () => {
  test('gives a cookie that scripts cannot read and the database does not hold', async ({
    server,
    api,
    visitor,
    email,
  }) => {
    await createUser(api, email);
    const { headers } = await visitor.post(
      'sign-in',
      { email: ` ${email.toUpperCase()}`, password },
      { 'x-forwarded-for': 'said, 192.0.2.7' },
    );
    const stored = JSON.stringify([await server.db.userSession.findMany(), await server.db.userCredential.findMany()]);

    expect(headers.get('set-cookie')).toMatch(
      /^evalgraph-\w{8}=\w+; Max-Age=1209600; Path=\/; HttpOnly; SameSite=Lax$/,
    );
    expect(
      (await visitor.api.request('{ viewer { user { email hasPassword sessions { ipAddress isCurrent } } } }')).user,
    ).toEqual({
      email,
      hasPassword: true,
      sessions: [{ ipAddress: '192.0.2.7', isCurrent: true }],
    });
    for (const secret of [password, ...visitor.cookies.values()]) expect(stored).not.toContain(secret);
  });

  test('that is wrong gets the same answer as an unknown address', async ({ api, visitor, email }) => {
    await createUser(api, email);
    for (const tried of [email, 'nobody@example.com', 'not an address\0'])
      expect(await visitor.post('sign-in', { email: tried, password: 'wrong' })).toMatchObject({
        status: 401,
        message: 'The address or the password is wrong.',
      });
  });

  test('does not let a disabled person in until they are enabled', async ({ api, visitor, email }) => {
    await createUser(api, email);
    await api.mutate('updateUser', { email, disabled: true }, '{ email }');
    expect((await visitor.post('sign-in', { email, password })).message).toMatch(/disabled/);
    await api.mutate('updateUser', { email, disabled: false }, '{ email }');
    expect((await visitor.post('sign-in', { email, password })).status).toBe(200);
  });

  test('is changed with the old one, which ends the other sessions', async ({ server, api, visitor, email }) => {
    await createUser(api, email);
    const other = new Visitor(server.url);
    for (const each of [visitor, other]) await each.post('sign-in', { email, password });
    const change = (currentPassword, newPassword) =>
      visitor.api.mutate('changePassword', { currentPassword, newPassword }, '{ email }');

    await expect(change('wrong', 'another long password')).rejects.toThrow('current password is wrong');
    await change(password, 'another long password');
    expect([await visitor.who(), await other.who()]).toEqual([email, 'UNAUTHENTICATED']);
    expect((await other.post('sign-in', { email, password: 'another long password' })).status).toBe(200);
  });

  test("is reset by an admin's link, once, which ends every session", async ({ server, api, visitor }) => {
    const person = await signedIn(server);
    const { email } = person;
    const [replaced, token] = [await resetLink(api, email), await resetLink(api, email)];

    expect((await visitor.post('reset', { token: replaced, password })).status).toBe(404);
    expect(await visitor.post('link', { token })).toMatchObject({ kind: 'RESET', email });
    expect((await visitor.post('reset', { token, password: 'short' })).message).toMatch(/from 12 to 256/);
    await visitor.post('reset', { token, password });
    expect(await visitor.who()).toBe(email);
    await expect(person.request('{ viewer { name } }')).rejects.toThrow('session has ended');
    expect((await visitor.post('reset', { token, password })).status).toBe(404);
  });
});

test('a sign-in that a reset overtakes gets no session', async ({ server, api, visitor, email }) => {
  await createUser(api, email);
  const { id } = await server.db.user.findUnique({ where: { email } });
  const token = await resetLink(api, email);
  const slowSignIn = async () => {
    await visitor.post('reset', { token, password });
    return startUserSession(server.db, id, { expiresAt: new Date(Date.now() + 60_000) });
  };

  expect(await whilePasswordHolds(server.db, email, slowSignIn)).toBeUndefined();
  expect([await server.db.userSession.count({ where: { userId: id } }), await visitor.who()]).toEqual([1, email]);
});

describe('an invitation', () => {
  test('makes one account with its role, however many use it at once', async ({ server, api, project, email }) => {
    const token = await invite(api, project, email);
    const visitors = [new Visitor(server.url), new Visitor(server.url)];
    expect(await visitors[0].post('link', { token })).toMatchObject({
      kind: 'INVITATION',
      email,
      role: 'REVIEWER',
      project: { slug: project.slug },
      hasAccount: false,
    });

    const replies = await Promise.all(
      visitors.map((each, at) => each.post('join', { token, name: 'Reviewer A', password: password + at })),
    );
    const [joined, ...others] = visitors.filter((_, at) => replies[at].status === 200);
    expect(others).toEqual([]);
    expect(await joined.api.node(project.id, 'role')).toEqual({ role: 'REVIEWER' });
    expect((await joined.post('link', { token })).status).toBe(404);
  });

  test('that has expired or was revoked makes none', async ({ server, api, project, visitor, email }) => {
    const revoked = await invite(api, project, email);
    expect(await api.mutate('revokeInvitation', { projectId: project.id, email }, '')).toBe(true);
    const expired = await invite(api, project, email);
    await server.db.invitation.updateMany({ where: { email }, data: { expiresAt: new Date(0) } });

    for (const token of [revoked, expired, ''])
      expect((await visitor.post('join', { token, password })).status).toBe(404);
  });

  test('opens no account that exists, and lowers no role', async ({ server, api, project, visitor, email }) => {
    await createUser(api, email);
    await api.mutate('setMember', { projectId: project.id, email, role: 'EDITOR' }, '{ role }');
    const admin = await signedIn(server, project, 'ADMIN');
    const token = await invite(admin, project, email, 'VIEWER');

    expect((await visitor.post('join', { token }, admin.headers)).status).toBe(401);
    expect((await visitor.post('join', { token, password: 'a password of my own' })).status).toBe(401);
    await visitor.post('join', { token, password });
    expect(await visitor.api.node(project.id, 'role')).toEqual({ role: 'EDITOR' });
  });

  test("from a project's admin does not make the address trusted elsewhere", async ({
    server,
    api,
    project,
    visitor,
    email,
  }) => {
    await visitor.post('join', {
      token: await invite(await signedIn(server, project, 'ADMIN'), project, email),
      password,
    });
    const other = await api.mutate('createProject', { name: email });

    await expect(api.mutate('setMember', { projectId: other.id, email, role: 'VIEWER' }, '{ role }')).rejects.toThrow(
      'Send them an invitation',
    );
    await expect(api.mutate('updateUser', { email, isAdmin: true }, '{ name }')).rejects.toThrow(
      'Send them an invitation',
    );
    await visitor.post('join', { token: await invite(api, { id: null }, email, 'ADMIN') });
    expect(await visitor.api.request('{ viewer { isAdmin } }')).toEqual({ isAdmin: true });
  });
});

describe('what an admin made', () => {
  const keyOf = async (api, scope, project?) => {
    const input = { name: 'key', scopes: [scope], projectId: project?.id };
    const { secret, apiKey } = await api.mutate('createApiKey', input, '{ secret apiKey { id } }');
    return Object.assign(api.as(secret), apiKey);
  };
  const working = (keys) => Promise.all(keys.map(async (key) => !(await key.send('{ viewer { name } }')).errors));
  const usable = (visitor, tokens) =>
    Promise.all(tokens.map(async (token) => (await visitor.post('link', { token })).status === 200));

  test.for([
    ['removeMember', ({ id }) => ({ projectId: id }), ''],
    ['setMember', ({ id }) => ({ projectId: id, role: 'EDITOR' }), '{ role }'],
    ['updateUser', () => ({ disabled: true }), '{ name }'],
  ])(
    'does not let them back in after %s, and programs go on',
    async ([mutation, inputFor, selection], { server, api, project, visitor, email }) => {
      const admin = await signedIn(server, project, 'ADMIN');
      const [ci, own] = [await keyOf(admin, 'WRITE', project), await keyOf(admin, 'ADMIN', project)];
      const keys = [ci, own, await keyOf(own, 'ADMIN', project), await keyOf(api, 'ADMIN', project)];
      const links = [
        await invite(admin, project, email),
        await invite(own, project, `a-${email}`),
        await invite(api, project, `b-${email}`),
      ];

      await api.mutate(mutation, { email: admin.email, ...inputFor(project) }, selection);

      expect(await working(keys)).toEqual([true, false, false, true]);
      expect(await usable(visitor, links)).toEqual([false, false, true]);
      expect(await api.node(ci.id, 'creator { email }')).toEqual({ creator: { email: admin.email } });
    },
  );

  test('stays where they are still an admin', async ({ server, api, project, visitor, email }) => {
    const other = await Project.create(api);
    const admin = await signedIn(server, project, 'ADMIN', { isAdmin: true });
    const keys = [
      await keyOf(admin, 'ADMIN', project),
      await keyOf(admin, 'ADMIN', other),
      await keyOf(admin, 'ADMIN'),
    ];
    const [first, second] = [await signedIn(server, null, null, { isAdmin: true }), await signedIn(server)];
    const links = [
      await resetLink(admin, first.email),
      await resetLink(keys[2], second.email),
      await invite(admin, project, email),
    ];

    await api.mutate('updateUser', { email: admin.email, isAdmin: false }, '{ name }');

    expect(await working(keys)).toEqual([true, false, false]);
    expect(await usable(visitor, links)).toEqual([false, false, false]);
  });
});

describe('a session', () => {
  const name = (api) =>
    api.request('{ viewer { name } }').then(
      (viewer) => viewer.name,
      ({ code }) => code,
    );

  test('ends when it expires', async ({ server }) => {
    const person = await signedIn(server);
    await server.db.userSession.updateMany({
      where: { userId: person.user.id },
      data: { expiresAt: new Date(Date.now() - 1000) },
    });
    await expect(person.request('{ viewer { name } }')).rejects.toThrow('Your session has ended');
  });

  test("is ended by its handle, but not by a stranger's", async ({ server }) => {
    const [person, stranger] = [await signedIn(server), await signedIn(server)];
    const [{ handle }] = (await person.request('{ viewer { user { sessions { handle } } } }')).user.sessions;

    expect([await stranger.mutate('endSessions', { handle }, ''), await name(person)]).toEqual([0, 'person']);
    expect([await person.mutate('endSessions', { handle }, ''), await name(person)]).toEqual([1, 'UNAUTHENTICATED']);
  });

  test("from a key has the key's rights, and ends with the key or at sign-out", async ({ api, project, visitor }) => {
    const input = { name: 'reader', scopes: ['READ'], projectId: project.id };
    const { secret, apiKey } = await api.mutate('createApiKey', input, '{ secret apiKey { id } }');
    expect((await visitor.post('key', { key: 'wrong' })).status).toBe(401);

    await visitor.post('key', { key: secret });
    const first = visitor.api;
    expect(visitor.cookie).not.toContain(secret);
    await expect(first.mutate('createDataset', { projectId: project.id, name: 'd' })).rejects.toThrow('write scope');
    await visitor.post('sign-out');
    expect([visitor.cookie, await name(first)]).toEqual(['', 'UNAUTHENTICATED']);

    await visitor.post('key', { key: secret });
    expect(await name(visitor.api)).toBe('reader');
    await api.act('revokeApiKey', apiKey.id);
    expect(await name(visitor.api)).toBe('UNAUTHENTICATED');
  });
});

describe("another site's page", () => {
  const otherOrigins = ({ url }) => [ALLOWED, 'http://127.0.0.1:1', url.replace('127.0.0.1', 'localhost'), 'null'];

  test('gets nothing from the cookie, even if its origin is allowed', async ({ server, project }) => {
    const { headers } = await signedIn(server, project, 'EDITOR');
    const query = `mutation { createDataset(input: { projectId: "${project.id}", name: "forged" }) { id } }`;
    const submit = (more) =>
      fetch(`${server.url}/graphql`, {
        method: 'POST',
        headers: { ...headers, ...more },
        body: new URLSearchParams({ query }),
      });
    const replies = await Promise.all([
      ...otherOrigins(server).map((origin) => submit({ origin })),
      ...['same-site', 'cross-site'].map((site) => submit({ 'sec-fetch-site': site })),
      fetch(`${server.url}/graphql?${new URLSearchParams({ query })}`, { headers }),
    ]);

    expect(replies.map(({ status }) => status)).toEqual([401, 403, 403, 403, 401, 401, 405]);
    expect(replies[0].headers.get('access-control-allow-credentials')).toBeNull();
    expect(await project.api.node(project.id, 'datasets { totalCount }')).toEqual({ datasets: { totalCount: 0 } });
    expect((await submit({ origin: server.url, 'sec-fetch-site': 'same-origin' })).status).toBe(200);
  });

  test('cannot open a WebSocket with it', async ({ server }) => {
    const { headers } = await signedIn(server);
    const opens = (origin) =>
      new Promise((resolve) => {
        const socket = new WebSocket(`${server.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws', {
          origin,
          headers,
        });
        socket.on('open', () => socket.send('{"type": "connection_init"}'));
        socket.on('message', () => resolve(socket.close() ?? true));
        for (const event of ['error', 'close']) socket.on(event, () => resolve(false));
      });

    expect(await Promise.all([server.url, ...otherOrigins(server)].map(opens))).toEqual([
      true,
      false,
      false,
      false,
      false,
    ]);
  });

  test('cannot sign the browser in or out', async ({ visitor }) => {
    await visitor.post('key', { key: 'operator' });
    const replies = [
      await visitor.post('sign-out', {}, { origin: ALLOWED }),
      await visitor.post('key', { key: 'operator' }, { origin: ALLOWED }),
      await visitor.post('key', { key: 'operator' }, { 'content-type': 'text/plain' }),
    ];
    expect([...replies.map(({ status }) => status), await visitor.who()]).toEqual([403, 403, 400, null]);
  });
});

test("none of the library's own routes is served", async ({ visitor, email }) => {
  for (const route of [
    'sign-up/email',
    'sign-in/email',
    'update-user',
    'link-social',
    'request-password-reset',
    'callback/x',
  ])
    expect((await visitor.post(route, { email, password, name: 'x' })).status, route).toBe(404);
});

test.runIf(process.env.DATABASE_URL)(
  'two processes share sessions, their ends and the count of wrong passwords',
  async ({ email }) => {
    const database = await createTestDatabase();
    onTestFinished(database.drop);
    const one = await startTestServer({ database, apiKey: 'operator', configFile, threads: 1, worker: false });
    onTestFinished(one.close);
    const { api: two } = await spawnServer(database, ['--no-worker', '--config', configFile], {
      EVALGRAPH_API_KEY: 'a later key',
    });
    await createUser(one.api, email);
    const from = (server, address) => new Visitor(server.url, { 'x-forwarded-for': address });
    const atTwo = ({ cookies }) => Object.assign(new Visitor(two.url), { cookies: new Map(cookies) });

    // These are too long to be hashed, which keeps the test quick.
    const most = MAX_WRONG_PASSWORDS.forAccountFromAddress;
    const guess = (at, address) =>
      from(at % 2 ? one : two, address).post('sign-in', { email, password: 'x'.repeat(300) });
    const guesses = await Promise.all(Array.from({ length: most + 4 }, (_, at) => guess(at, '192.0.2.1')));
    expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(most).fill(401), 429, 429, 429, 429]);
    const blocked = await from(two, '192.0.2.1').post('sign-in', { email, password });
    expect([blocked.status, Number(blocked.headers.get('retry-after')) > 800]).toEqual([429, true]);

    const owner = from(one, '192.0.2.2');
    await owner.post('sign-in', { email, password });
    const elsewhere = atTwo(owner);
    expect(await elsewhere.who()).toBe(email);
    await owner.post('sign-out');
    expect(await elsewhere.who()).toBe('UNAUTHENTICATED');

    await Promise.all(
      Array.from({ length: MAX_WRONG_PASSWORDS.forAccount - most }, (_, at) => guess(at, `198.51.100.${at}`)),
    );
    expect((await owner.post('sign-in', { email, password })).status).toBe(429);
    await owner.post('reset', { token: await resetLink(one.api, email), password });
    expect((await owner.post('sign-in', { email, password })).status).toBe(200);

    await owner.post('key', { key: 'operator' });
    expect([await owner.who(), await atTwo(owner).who()]).toEqual([null, 'UNAUTHENTICATED']);
  },
);
