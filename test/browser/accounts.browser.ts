import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { folderWith } from '../support/files.ts';
import { freePort, startIdentityProvider } from '../support/identity-provider.ts';
import { signedIn, withCookie } from '../support/people.ts';
import { Project } from '../support/project.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span } from '../support/traces.ts';
import { test as base, button, expectAccessible, returnTo, shows } from './support.ts';

const test = base.extend({ expectedStatuses: '400 401 404' });

const PASSWORD = 'a long first password';
const port = await freePort();
const publicUrl = `http://127.0.0.1:${port}`;
const provider = await startIdentityProvider({
  secret: 'made-up',
  redirectUris: [`${publicUrl}/auth/callback/company`],
});
afterAll(provider.close);
vi.stubEnv('SIGN_ON_SECRET', 'made-up');
const folder = folderWith({
  'c.yaml': `
sign_in:
  providers:
    - { id: company, name: Company, issuer: "${provider.issuer}", client_id: evalgraph, client_secret_env: SIGN_ON_SECRET }`,
});
const server = await startTestServer({
  apiKey: 'the-operators-key',
  threads: 1,
  port,
  publicUrl,
  configFile: `${folder}/c.yaml`,
});
const { url, api } = server;
afterAll(server.close);

async function inspect(page, name) {
  await page.setViewportSize({ width: 1280, height: 800 });
  await expect.poll(() => page.getByLabel('Loading').count()).toBe(0);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  await expectAccessible(page);
}

async function choosePassword(page, password, again = password) {
  await page.getByLabel('New password').fill(password);
  await page.getByLabel('Repeat it').fill(again);
}

async function signIn(page, email, password) {
  await page.getByLabel('Email').fill(email);
  await page.getByLabel('Password', { exact: true }).fill(password);
  await button(page, 'Sign in').click();
}

async function accept(page, link, name) {
  await page.goto(link);
  await page.getByLabel('Your name').fill(name);
  await choosePassword(page, PASSWORD);
  await inspect(page, 'join');
  await button(page, 'Accept the invitation').click();
  await page.getByRole('link', { name }).waitFor();
}

async function invite(page, opener, email, role?) {
  await button(page, opener).click();
  await page.getByLabel('Email').fill(email);
  if (role) await page.getByLabel('Role', { exact: true }).selectOption(role);
  await button(page, 'Create the link').click();
  const link = await page.getByLabel('Invitation link').inputValue();
  await inspect(page, 'invitation-link');
  await button(page, 'Done').click();
  return link;
}

async function editorOf(project, email) {
  await api.mutate('createUser', { email, password: PASSWORD });
  await api.mutate('setMember', { projectId: project.id, email, role: 'EDITOR' }, '{ role }');
}

test('an open server gets its admin, who invites a reviewer, who signs in', async ({ page }) => {
  const open = await startTestServer({ threads: 1 });
  onTestFinished(open.close);
  const { slug } = await Project.create(open.api);
  await page.goto(`${open.url}/people`);
  await accept(page, await invite(page, 'Invite an admin', 'admin@example.com'), 'The admin');

  await page.goto(`${open.url}/p/${slug}/settings/members`);
  const link = await invite(page, 'New invitation', 'reviewer-a@example.com', 'REVIEWER');
  await shows(page.getByRole('table', { name: 'Invitations' }), 'reviewer-a@example.com');
  await accept(page, link, 'Reviewer A');
  expect(page.url()).toBe(`${open.url}/p/${slug}`);

  await page.goto(link);
  await shows(page, 'This link has been used');
  await page.goto(`${open.url}/p/${slug}/activity`);
  await button(page, 'Sign out').click();
  await page.getByRole('heading', { name: 'Sign in to Evalgraph' }).waitFor();
  await page.goto(`${open.url}/p/${slug}/settings/members`);
  await signIn(page, 'reviewer-a@example.com', 'not the password');
  await page.getByRole('alert').waitFor();
  await inspect(page, 'sign-in');
  await signIn(page, 'reviewer-a@example.com', PASSWORD);
  await shows(page.getByRole('row', { name: /Reviewer A/ }), /^Reviewer$/);
});

test('an admin changes a role, finds that in the log, and resets a password', async ({ page }) => {
  const project = await Project.create(api);
  const member = await signedIn(server, project, 'VIEWER', { name: 'Reviewer B' });
  const admin = await signedIn(server, project, 'ADMIN', { isAdmin: true });
  await api.mutate(
    'createInvitation',
    { projectId: project.id, email: 'editor@example.com', role: 'EDITOR' },
    '{ path }',
  );
  await page.context().addCookies([admin.cookie]);

  await page.goto(`${url}/p/${project.slug}/settings/members`);
  await button(page, 'Change role of Reviewer B').click();
  await page.getByLabel('Role', { exact: true }).selectOption('REVIEWER');
  await button(page, 'Save role').click();
  await shows(page.getByRole('row', { name: /Reviewer B/ }), /^Reviewer$/);
  await inspect(page, 'members');
  await page.getByRole('link', { name: 'Activity' }).click();
  await page.getByRole('heading', { name: 'Activity' }).waitFor();
  await page.getByRole('row', { name: member.email }).click();
  await shows(page.getByRole('dialog'), 'VIEWER');
  await inspect(page, 'activity-entry');

  await page.goto(`${url}/people`);
  await inspect(page, 'people-filled');
  await page.getByRole('row', { name: /Reviewer B/ }).click();
  await button(page, 'Create a reset link').click();
  const link = await page.getByLabel('Reset link').inputValue();
  await inspect(page, 'person');
  await page.goto(link);
  await choosePassword(page, PASSWORD, 'a slip of the hand');
  await button(page, 'Set the password').click();
  await shows(page, 'The two passwords differ');
  await inspect(page, 'reset');
  await choosePassword(page, PASSWORD);
  await button(page, 'Set the password').click();
  await page.getByRole('link', { name: 'Reviewer B' }).waitFor();
  await expect(member.request('{ viewer { name } }')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
});

test("one's own page ends another session and changes the password", async ({ page }) => {
  const email = 'own@example.com';
  await editorOf(await Project.create(api), email);
  const elsewhere = (password) =>
    fetch(`${url}/auth/sign-in`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ email, password }),
    });
  const other = withCookie(url, (await elsewhere(PASSWORD)).headers.getSetCookie()[0].split(';')[0]);
  await page.goto(`${url}/account`);
  await signIn(page, email, PASSWORD);
  await shows(page, 'Chrome on');
  await inspect(page, 'account');

  await button(page, /^End the session/).click();
  await button(page.getByRole('dialog'), 'End').click();
  await button(page, /^End the session/).waitFor({ state: 'detached' });
  await expect
    .poll(async () => (await other.send('{ viewer { name } }')).errors?.[0].extensions.code)
    .toBe('UNAUTHENTICATED');

  await page.getByLabel('Current password').fill(PASSWORD);
  await choosePassword(page, 'a long second password');
  await button(page, 'Change password').click();
  await shows(page, 'Your password is changed');
  expect((await elsewhere('a long second password')).status).toBe(200);
});

test('an ended session hides the open page, and signing in brings back its form and its updates', async ({ page }) => {
  const project = await Project.create(api);
  const email = 'ended@example.com';
  await editorOf(project, email);
  await page.goto(`${url}/p/${project.slug}/settings/policies`);
  await signIn(page, email, PASSWORD);
  await button(page, 'New policy').click();
  await page.getByLabel('Name').fill('half-written');
  const traces = await page.context().newPage();
  await send(project, span(newTraceId(), 1, 0, {}, { name: 'first' }));
  await traces.goto(`${url}/p/${project.slug}/traces`);
  await shows(traces, 'first');

  await api.mutate('endSessions', { email }, '');
  for (const tab of [traces, page]) {
    await returnTo(tab);
    await tab.getByRole('heading', { name: 'Your session has ended' }).waitFor();
    expect(await tab.locator('.shell, [role=dialog], .backdrop').filter({ visible: true }).count()).toBe(0);
  }
  await inspect(page, 'ended');
  await signIn(page, email, PASSWORD);

  await button(page, 'Create policy').click();
  await shows(page.getByRole('table'), 'half-written');
  await shows(traces, 'first');
  await expect
    .poll(
      async () => {
        await send(project, span(newTraceId(), 1, 0, {}, { name: 'later' }));
        return traces.getByText(/^later$|Show new traces/).count();
      },
      { interval: 500 },
    )
    .toBeGreaterThan(0);
});

test('a provider lets in only the invited, and signs them in again in a tab of its own', async ({ page }) => {
  const project = await Project.create(api);
  const email = 'staff@example.com';
  provider.signInAs({ sub: email, email, email_verified: true, name: 'Editor A' });
  await page.goto(url);
  await button(page, 'Continue with Company').click();
  await shows(page, 'Ask an admin for an invitation');
  await inspect(page, 'sign-on');

  const invitation = await api.mutate('createInvitation', { projectId: project.id, email, role: 'EDITOR' }, '{ url }');
  await page.goto(invitation.url);
  await button(page, 'Continue with Company').click();
  await page.getByRole('link', { name: 'Datasets', exact: true }).click();
  await button(page, 'New dataset').click();
  await page.getByLabel('Name').fill('half-written');

  await api.mutate('endSessions', { email }, '');
  await returnTo(page);
  await button(page, 'Continue with Company').click();
  await button(page, 'Create dataset').click();
  await shows(page.getByRole('main'), 'half-written');
});

test('signing out ends every tab and GraphiQL, and leaves no key that an earlier release stored', async ({ page }) => {
  const project = await Project.create(api);
  const { secret } = await api.mutate('createApiKey', { name: 'wall', scopes: ['READ'] }, '{ secret }');
  await editorOf(project, 'signs-out@example.com');
  const context = page.context();
  await page.goto(url);
  await button(page, 'Sign in').waitFor();
  await page.evaluate((key) => localStorage.setItem('evalgraph.key', key), secret);
  await page.goto(`${url}/p/${project.slug}/datasets`);
  await shows(page, 'wall');
  expect(await page.evaluate('Object.keys(localStorage)')).not.toContain('evalgraph.key');
  const [{ name, value }] = await context.cookies();

  const second = await context.newPage();
  const subscribed = second.waitForEvent('websocket').then((socket) => socket.waitForEvent('framereceived'));
  await second.goto(`${url}/p/${project.slug}/traces`);
  await subscribed;
  const graphiql = await context.newPage();
  await graphiql.goto(`${url}/graphql?query={viewer{name}}`);
  await graphiql.getByRole('button', { name: /Execute query/ }).click();
  await shows(graphiql.getByLabel('Result Window'), '"wall"');
  await second.evaluate((key) => {
    sessionStorage.setItem('evalgraph.key', key);
    for (const item of ['headers', 'queries'])
      localStorage.setItem(`graphiql:${item}`, JSON.stringify({ headers: key }));
  }, secret);

  await button(page, 'Sign out').click();

  for (const tab of [page, second, graphiql]) {
    await tab.getByRole('heading', { name: 'Sign in to Evalgraph' }).waitFor();
    expect(await tab.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toContain(secret);
    expect(await tab.content()).not.toContain(project.slug);
  }
  expect(await context.cookies()).toEqual([]);
  await expect(withCookie(url, `${name}=${value}`).request('{ viewer { name } }')).rejects.toMatchObject({
    code: 'UNAUTHENTICATED',
  });

  await button(page, 'Use an API key').click();
  await page.getByLabel('API key').fill(secret);
  await button(page, 'Sign in').click();
  for (const tab of [page, second]) await shows(tab, project.slug);
});
