import type { Command } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { graphql, type SchemaType } from '../../sdk/graphql.ts';
import { allNodes } from '../../sdk/paging.ts';
import type { Session } from '../../sdk/session.ts';
import { notingKeysOf } from '../api-keys.ts';
import { showLink } from '../links.ts';
import { type ClientOptions, examples, oneOf, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession, requireStoredData } from '../session.ts';

type Role = SchemaType<'Role'>;

const Members = graphql(`query ListMembers($slug: String!, $after: String) {
  project(slug: $slug) {
    members(first: 1000, after: $after) { nodes { user { email name } role createdAt } pageInfo { hasNextPage endCursor } }
  }
}`);
const SetMember = graphql(
  `mutation GiveRole($input: SetMemberInput!) { setMember(input: $input) { user { email } role } }`,
);
const RemoveMember = graphql(`mutation TakeRole($input: RemoveMemberInput!) { removeMember(input: $input) }`);
const InvitationPage = graphql(`fragment InvitationPage on InvitationConnection {
  nodes { email role project { slug } invitedBy expiresAt } pageInfo { hasNextPage endCursor }
}`);
const ProjectInvitations = graphql(
  `query ListProjectInvitations($slug: String!, $after: String) { project(slug: $slug) { invitations(after: $after) { ...InvitationPage } } }`,
  [InvitationPage],
);
const AllInvitations = graphql(
  `query ListInvitations($after: String) { invitations(after: $after) { ...InvitationPage } }`,
  [InvitationPage],
);
const Invite = graphql(
  `mutation MakeInvitation($input: CreateInvitationInput!) { createInvitation(input: $input) { path url expiresAt } }`,
);
const Revoke = graphql(`mutation DropInvitation($input: RevokeInvitationInput!) { revokeInvitation(input: $input) }`);

function existing<Project>({ project: slug }: ClientOptions, project: Project | null): Project {
  if (!project) throw notFound(`There is no project ${quoted(slug)}. Choose another with --project.`);
  return project;
}

const ROLES = 'viewer, reviewer, editor or admin';
const role = oneOf<Role>(['VIEWER', 'REVIEWER', 'EDITOR', 'ADMIN']);

export function membersCommand(program: Command): void {
  const command = program.command('members').description("list, give and take away a project's roles");

  withConnection(command.command('list').description('Lists the people with a role in the project.')).action(
    (options: ClientOptions) =>
      inSession(options, async (session) => {
        const slug = options.project;
        const members = await allNodes(
          async (after) => existing(options, (await session.api.request(Members, { slug, after })).project).members,
        );
        const rows = members.map(({ user, role, createdAt }) => [
          user.email,
          user.name,
          role.toLowerCase(),
          when(createdAt),
        ]);
        await show(options, members, table(['email', 'name', 'role', 'joined (UTC)'], rows));
      }),
  );

  withConnection(
    command
      .command('set')
      .description('Gives a role to someone who has an account, or changes theirs.')
      .argument('<email>', "the person's address")
      .argument('<role>', ROLES, role),
  )
    .addHelpText('after', examples('members set reviewer-a@example.com editor --project support-bot'))
    .action((email: string, role: Role, options: ClientOptions) =>
      inSession(options, (session) =>
        notingKeysOf(session, email, async () => {
          const input = { email, role, projectId: await session.projectId() };
          const { setMember: member } = await session.api.request(SetMember, { input });
          await show(options, member, `${member.user.email} has the ${role.toLowerCase()} role in ${options.project}.`);
        }),
      ),
    );

  withConnection(
    command
      .command('remove')
      .description("Takes a person's role away, at once.")
      .argument('<email>', "the person's address"),
  ).action((email: string, options: ClientOptions) =>
    inSession(options, (session) =>
      notingKeysOf(session, email, async () => {
        const { removeMember: removed } = await session.api.request(RemoveMember, {
          input: { email, projectId: await session.projectId() },
        });
        if (!removed) throw notFound(`${email} has no role in ${options.project}.`);
        await show(options, { removed }, `${email} no longer has a role in ${options.project}.`);
      }),
    ),
  );
}

type InvitationOptions = ClientOptions & { serverAdmin?: boolean };

const projectOf = (session: Session, { serverAdmin }: InvitationOptions): Promise<string> | undefined =>
  serverAdmin ? undefined : session.projectId();

export function invitationsCommand(program: Command): void {
  const command = program.command('invitations').description('make, list and revoke invitation links');
  const onPerson = (name: string, description: string): Command =>
    command
      .command(name)
      .description(description)
      .argument('<email>', "the person's address")
      .option('--server-admin', 'as an admin of the whole server, and not to a project');

  withConnection(
    onPerson('create', 'Prints a link for you to send. It works once, for a week.').option(
      '--role <role>',
      ROLES,
      role,
    ),
  )
    .addHelpText('after', examples('invitations create reviewer-a@example.com --role reviewer --project support-bot'))
    .action((email: string, options: InvitationOptions & { role?: Role }) => {
      if (Boolean(options.role) === Boolean(options.serverAdmin))
        throw badInput('Give either --role or --server-admin.');
      requireStoredData(options, 'An invitation');
      return inSession(options, async (session) => {
        const input = { email, role: options.role ?? 'ADMIN', projectId: await projectOf(session, options) };
        const { createInvitation: link } = await session.api.request(Invite, { input });
        const as = options.role
          ? `${options.project} with the ${options.role.toLowerCase()} role`
          : 'as an admin of the server';
        await showLink(options, link, `With this link ${email} joins ${as}.`);
      });
    });

  withConnection(
    command
      .command('list')
      .description("Lists the project's invitations that can still be accepted.")
      .option('--all', "every project's, and those for admins of the server"),
  ).action((options: ClientOptions & { all?: boolean }) =>
    inSession(options, async (session) => {
      const invitations = await allNodes(async (after) =>
        options.all
          ? (await session.api.request(AllInvitations, { after })).invitations
          : existing(options, (await session.api.request(ProjectInvitations, { slug: options.project, after })).project)
              .invitations,
      );
      const rows = invitations.map(({ email, role, project, invitedBy, expiresAt }) => [
        email,
        role.toLowerCase(),
        project?.slug ?? '(the server)',
        invitedBy,
        when(expiresAt),
      ]);
      await show(options, invitations, table(['email', 'role', 'project', 'invited by', 'expires (UTC)'], rows));
    }),
  );

  withConnection(onPerson('revoke', 'Stops a link from working.')).action((email: string, options: InvitationOptions) =>
    inSession(options, async (session) => {
      const { revokeInvitation: revoked } = await session.api.request(Revoke, {
        input: { email, projectId: await projectOf(session, options) },
      });
      if (!revoked)
        throw notFound(`${email} has no invitation to ${options.serverAdmin ? 'the server' : options.project}.`);
      await show(options, { revoked }, `Revoked the invitation of ${email}.`);
    }),
  );
}
