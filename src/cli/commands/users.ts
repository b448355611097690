import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { notFound } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import { graphql } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import { allNodes } from '../../sdk/paging.ts';
import type { Session } from '../../sdk/session.ts';
import { notingKeysOf } from '../api-keys.ts';
import { showLink } from '../links.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession, requireStoredData } from '../session.ts';

const UserFields = graphql(`fragment ListedUser on User {
  email name isAdmin createdAt lastSignedInAt disabledAt memberships { project { slug } role }
}`);
const Users = graphql(
  `query ListUsers($after: String) { users(first: 100, after: $after) { nodes { ...ListedUser } pageInfo { hasNextPage endCursor } } }`,
  [UserFields],
);
const CreateUser = graphql(
  `mutation MakeUser($input: CreateUserInput!) { createUser(input: $input) { ...ListedUser } }`,
  [UserFields],
);
const UpdateUser = graphql(
  `mutation ChangeUser($input: UpdateUserInput!) { updateUser(input: $input) { ...ListedUser } }`,
  [UserFields],
);
const CreateReset = graphql(
  `mutation MakeReset($email: String!) { createPasswordReset(input: { email: $email }) { path url expiresAt } }`,
);
const Sessions = graphql(
  `query ListUserSessions($email: String!) { user(email: $email) { sessions { handle createdAt expiresAt ipAddress userAgent } } }`,
);
const EndSessions = graphql(`mutation SignUserOut($input: EndSessionsInput!) { endSessions(input: $input) }`);

async function showReset(options: ClientOptions, session: Session, email: string): Promise<void> {
  const { createPasswordReset: link } = await session.api.request(CreateReset, { email });
  await showLink(options, link, `With this link ${email} sets a password.`);
}

const CHANGES = [
  [
    'disable',
    'Signs a person out, revokes their admin keys and keeps them out. Their roles and work stay.',
    { disabled: true },
    'is disabled',
  ],
  ['enable', 'Lets a disabled person sign in again.', { disabled: false }, 'can sign in'],
  ['promote', 'Makes a person an admin of the whole server.', { isAdmin: true }, 'is an admin of the server'],
  [
    'demote',
    'Leaves an admin of the server with only their roles in projects.',
    { isAdmin: false },
    'is not an admin of the server',
  ],
] as const;

export function usersCommand(program: Command): void {
  const command = program.command('users').description('make and manage accounts, passwords and sessions');
  const onPerson = (name: string, description: string): Command =>
    command.command(name).description(description).argument('<email>', "the person's address");

  withConnection(
    onPerson(
      'create',
      'Makes an account, and prints a link that sets its password. From the first account on, the server is closed.',
    )
      .option('--admin', 'an admin of the whole server')
      .option('--name <name>', 'the name that others see')
      .option('--password-stdin', 'read the password from standard input, and print no link'),
  )
    .addHelpText('after', examples('users create admin@example.com --admin'))
    .action(
      async (email: string, options: ClientOptions & { admin?: boolean; name?: string; passwordStdin?: boolean }) => {
        requireStoredData(options, 'An account');
        const password = options.passwordStdin ? (await text(process.stdin)).replace(/\r?\n$/, '') : undefined;
        await inSession(options, async (session) => {
          const input = { email, password, name: options.name, isAdmin: options.admin };
          const { createUser: user } = await session.api.request(CreateUser, { input });
          const made = `Made ${user.isAdmin ? 'the admin' : 'the account'} ${user.email}.`;
          if (password !== undefined) return show(options, user, made);
          notice(made);
          await showReset(options, session, user.email);
        });
      },
    );

  withConnection(command.command('list').description('Lists the accounts and their roles.')).action(
    (options: ClientOptions) =>
      inSession(options, async (session) => {
        const users = await allNodes(async (after) => (await session.api.request(Users, { after })).users);
        const rows = users.map(({ email, name, isAdmin, memberships, lastSignedInAt, disabledAt }) => [
          email,
          name,
          isAdmin
            ? 'admin of the server'
            : memberships?.map(({ project, role }) => `${project.slug}: ${role.toLowerCase()}`).join(', '),
          when(lastSignedInAt),
          when(disabledAt),
        ]);
        await show(options, users, table(['email', 'name', 'roles', 'signed in (UTC)', 'disabled (UTC)'], rows));
      }),
  );

  for (const [name, description, change, outcome] of CHANGES) {
    withConnection(onPerson(name, description)).action((email: string, options: ClientOptions) =>
      inSession(options, (session) =>
        notingKeysOf(session, email, async () => {
          const { updateUser: user } = await session.api.request(UpdateUser, { input: { email, ...change } });
          await show(options, user, `${user.email} ${outcome}.`);
        }),
      ),
    );
  }

  withConnection(onPerson('reset-password', 'Prints a link with which the person sets a new password.')).action(
    (email: string, options: ClientOptions) => inSession(options, (session) => showReset(options, session, email)),
  );

  withConnection(onPerson('sessions', 'Lists the browsers in which a person is signed in.')).action(
    (email: string, options: ClientOptions) =>
      inSession(options, async (session) => {
        const sessions = (await session.api.request(Sessions, { email })).user?.sessions;
        if (!sessions) throw notFound(`Nobody has an account with the address ${quoted(email)}.`);
        const rows = sessions.map((each) => [
          each.handle,
          when(each.createdAt),
          when(each.expiresAt),
          each.ipAddress,
          each.userAgent,
        ]);
        await show(options, sessions, table(['session', 'began (UTC)', 'ends (UTC)', 'address', 'browser'], rows));
      }),
  );

  withConnection(
    onPerson('sign-out', "Ends a person's sessions, at once.").option(
      '--session <n>',
      'only this one, as "users sessions" lists it',
    ),
  ).action((email: string, options: ClientOptions & { session?: string }) =>
    inSession(options, async (session) => {
      const { endSessions: ended } = await session.api.request(EndSessions, {
        input: { email, handle: options.session },
      });
      await show(options, { ended }, `Ended ${counted(ended, 'session')}.`);
    }),
  );
}
