import { expect } from 'vitest';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { signedIn, Visitor } from '../support/people.ts';
import { testWith } from '../support/project.ts';

const test = testWith({ apiKey: 'operator', threads: 1 });

test('the commands make an admin, invite a reviewer, change their role and disable them', async ({
  server,
  project,
}) => {
  const evalgraph = commandFor(project, folderWith({}), { EVALGRAPH_API_KEY: 'operator' });
  async function follow(route, command) {
    const [address, token] = (await evalgraph(command)).stdout.trim().split('#');
    expect(address).toBe(`${server.url}/${route}`);
    const visitor = new Visitor(server.url);
    await visitor.post(route, { token, password: 'correct horse battery' });
    return visitor;
  }

  const admin = await follow('reset', 'users create admin@example.com --admin');
  expect(await admin.api.request('{ viewer { isAdmin } }')).toEqual({ isAdmin: true });
  const reviewer = await follow('join', 'invitations create reviewer-a@example.com --role reviewer');
  await evalgraph('members set reviewer-a@example.com editor');
  expect((await evalgraph('users list')).stdout).toMatch(
    new RegExp(`reviewer-a@example.com .* ${project.slug}: editor`),
  );

  await evalgraph('members set reviewer-a@example.com admin');
  const key = (name, scope) =>
    reviewer.api.mutate('createApiKey', { projectId: project.id, name, scopes: [scope] }, '{ secret }');
  await key('ci', 'WRITE');
  await key('spare', 'ADMIN');
  expect((await evalgraph('users disable reviewer-a@example.com')).stderr).toMatch(
    /are revoked: spare .*still\swork: ci /s,
  );
  expect(await reviewer.who()).toBe('UNAUTHENTICATED');
  expect(await evalgraph('users demote admin@example.com')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('last admin'),
  });

  await signedIn(server, null, null, { isAdmin: true });
  const { secret } = await admin.api.mutate('createApiKey', { name: 'own', scopes: ['ADMIN'] }, '{ secret }');
  const withOwnKey = commandFor(project, folderWith({}), { EVALGRAPH_API_KEY: secret });
  expect(await withOwnKey('users demote admin@example.com')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('The key that this command used'),
  });
});
