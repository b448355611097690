import { randomUUID } from 'node:crypto';
import { afterAll, expect, vi } from 'vitest';
import { loadConfig } from '../../src/server/config.ts';
import { folderWith } from '../support/files.ts';
import { freePort, startIdentityProvider } from '../support/identity-provider.ts';
import { signedIn, tokenOf, Visitor } from '../support/people.ts';
import { testWith } from '../support/project.ts';

const port = await freePort();
const publicUrl = `http://127.0.0.1:${port}`;
const secret = 'the secret of the client';
const redirectUris = ['invited', 'staff', 'silent'].map((id) => `${publicUrl}/auth/callback/${id}`);
const provider = await startIdentityProvider({ secret, redirectUris });
afterAll(provider.close);
vi.stubEnv('SIGN_ON_SECRET', secret);

const fileWith = (text) => `${folderWith({ 'c.yaml': text })}/c.yaml`;
const client = `issuer: "${provider.issuer}", client_id: evalgraph, client_secret_env: SIGN_ON_SECRET`;
const configFile = fileWith(`
sign_in:
  providers:
    - { id: invited, name: Company, ${client} }
    - { id: staff, ${client}, allowed_domains: [example.com], auto_join: true, roles: { "*": viewer, main: editor } }
    - { id: silent, ${client}, allowed_domains: [example.com], trust_email: true }
    - { id: down, issuer: "${publicUrl}/nothing", client_id: evalgraph }`);

const test = testWith({ apiKey: 'operator', port, publicUrl, configFile, threads: 1 }).extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads the pattern to find a fixture's dependencies
  email: ({}, use) => use(`person-${randomUUID().slice(0, 8)}@example.com`),
});

/** Follows the redirects up to the provider's last, and gives the address that it sends the browser back to. */
async function visitProvider(visitor, id, claims) {
  provider.signInAs({ sub: claims.email, email_verified: true, ...claims });
  let { url } = await visitor.post('sign-on', { provider: id, next: '/p/main?tab=1' });
  while (url.startsWith(provider.issuer)) url = new URL((await visitor.fetch(url)).headers.get('location'), url).href;
  return url;
}

/** `outcome` is the address of whoever is then signed in, or else the code of the failure. */
async function signOn(id, claims, visitor = new Visitor(publicUrl)) {
  const back = await visitor.fetch(await visitProvider(visitor, id, claims), {
    headers: { 'sec-fetch-site': 'cross-site' },
  });
  const page = new URL(back.headers.get('location'));
  const who = await visitor.who();
  return { visitor, page, outcome: who === 'UNAUTHENTICATED' ? page.searchParams.get('sign_in_error') : who };
}

test('only someone who is invited gets in, with the role of the invitation', async ({
  server,
  api,
  project,
  email,
}) => {
  const refused = await signOn('invited', { email });
  const methods = await (await refused.visitor.fetch(`/auth/methods?error=${refused.outcome}`)).json();
  expect([methods.error, methods.providers[0]]).toEqual([
    expect.stringMatching(/Ask an admin for an invitation/),
    { id: 'invited', name: 'Company' },
  ]);
  expect(await server.db.user.count({ where: { email } })).toBe(0);

  await api.mutate('createInvitation', { projectId: project.id, email, role: 'REVIEWER' }, '{ path }');
  const { visitor, page } = await signOn('invited', { email: email.toUpperCase(), name: 'Reviewer\nA', picture: 'x' });

  expect(page.href).toBe(`${publicUrl}/p/main?tab=1`);
  expect(
    (await visitor.api.request('{ viewer { user { email name hasPassword providers memberships { role } } } }')).user,
  ).toEqual({
    email,
    name: 'Reviewer A',
    hasPassword: false,
    providers: ['invited'],
    memberships: [{ role: 'REVIEWER' }],
  });
});

test("anyone of an allowed domain joins with the provider's roles, which an admin can take away", async ({
  api,
  project,
  email,
}) => {
  const main = await api.mutate('createProject', { name: 'main' });
  const { visitor } = await signOn('staff', { email });
  expect([await visitor.api.node(main.id, 'role'), await visitor.api.node(project.id, 'role')]).toEqual([
    { role: 'EDITOR' },
    { role: 'VIEWER' },
  ]);

  await api.mutate('removeMember', { projectId: main.id, email }, '');
  const again = await signOn('staff', { email });
  expect([again.outcome, await again.visitor.api.node(main.id, 'role')]).toEqual([email, null]);
  for (const other of ['a@example.org', 'a@notexample.com', 'a@example.com.example.org'])
    expect((await signOn('staff', { email: other })).outcome).toBe('other_domain');
});

test('an address that the provider has not verified neither opens an account nor takes one', async ({
  server,
  email,
}) => {
  const admin = await signedIn(server, null, null, { isAdmin: true });
  const outcome = async (id, claims) => (await signOn(id, { email: admin.email, ...claims })).outcome;

  expect(await outcome('staff', { email, email_verified: false })).toBe('email_not_verified');
  for (const verified of [false, 'false', undefined])
    expect(await outcome('staff', { email_verified: verified })).toBe('account_not_linked');
  expect(await outcome('silent', { email_verified: false })).toBe('account_not_linked');
  expect(await outcome('silent', { email_verified: undefined })).toBe(admin.email);
  expect(await outcome('invited', {})).toBe(admin.email);
});

test("whoever opened an account in another's name loses it when that person signs on", async ({
  server,
  api,
  project,
  email,
}) => {
  const admin = await signedIn(server, project, 'ADMIN');
  const token = tokenOf(
    await admin.mutate('createInvitation', { projectId: project.id, email, role: 'VIEWER' }, '{ path }'),
  );
  const [squatter, password] = [new Visitor(publicUrl), 'a password of my own'];
  await squatter.post('join', { token, password });
  expect(await squatter.who()).toBe(email);

  expect((await signOn('invited', { email })).outcome).toBe(email);
  expect([await squatter.who(), (await squatter.post('sign-in', { email, password })).status]).toEqual([
    'UNAUTHENTICATED',
    401,
  ]);
  expect(
    (await api.request(`{ activity(filter: { subjectName: "${email}" }) { nodes { summary } } }`)).nodes,
  ).toContainEqual({ summary: `Removed the password of "${email}"` });
});

test('an address that passes to someone else at the provider brings no account with it', async ({ api, email }) => {
  const outcome = async (sub) => (await signOn('staff', { email, sub })).outcome;
  expect([await outcome('first'), await outcome('second'), await outcome('first')]).toEqual([
    email,
    'other_identity',
    email,
  ]);

  for (const disabled of [true, false]) await api.mutate('updateUser', { email, disabled }, '{ name }');
  expect([await outcome('second'), await outcome('first')]).toEqual([email, 'other_identity']);
});

test('signing on ends the session that the browser had, unless it is refused', async ({ email }) => {
  const visitor = new Visitor(publicUrl);
  await visitor.post('key', { key: 'operator' });
  const earlier = visitor.api;
  const isAlive = async () => !(await earlier.send('{ viewer { name } }')).errors;

  await signOn('invited', { email }, visitor);
  expect(await isAlive()).toBe(true);
  expect([(await signOn('staff', { email }, visitor)).outcome, await isAlive()]).toEqual([email, false]);
});

test('a disabled person stays out', async ({ server }) => {
  const { email } = await signedIn(server, null, null, { disabledAt: new Date() });
  expect((await signOn('staff', { email })).outcome).toBe('disabled');
});

test('the way back works only in the browser that set out, and leads to no other site', async ({ email }) => {
  const victim = new Visitor(publicUrl);
  const back = await victim.fetch(await visitProvider(new Visitor(publicUrl), 'staff', { email }));
  expect([back.headers.get('location'), await victim.who()]).toEqual([
    `${publicUrl}/?sign_in_error=state_mismatch`,
    'UNAUTHENTICATED',
  ]);

  for (const next of ['//example.org', '/\\example.org', 'https://example.org', 'javascript:0'])
    expect((await victim.post('sign-on', { provider: 'staff', next })).status, next).toBe(400);
});

test('a provider that does not answer is named', async ({ server }) => {
  expect((await new Visitor(server.url).post('sign-on', { provider: 'down' })).message).toContain(
    `${publicUrl}/nothing`,
  );
});

test('settings that would let the world in, or nobody, are refused', async () => {
  const load = (block) => loadConfig(fileWith(`sign_in: ${block}`), undefined);
  await expect(load(`{ providers: [{ id: a, ${client}, auto_join: true }] }`)).rejects.toThrow(
    /auto_join.*needs allowed_domains/,
  );
  await expect(load('{ providers: [{ id: a, issuer: "http://example.com", client_id: a }] }')).rejects.toThrow('https');
  await expect(load('{ password: false }')).rejects.toThrow('nobody could sign in');
});
