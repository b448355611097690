import type { Membership } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { removeMember, setMember } from '../members.ts';
import { ifPrivy, PRIVATE, Role, User } from './user.ts';

const Member = builder.objectRef<Membership>('Member').implement({
  description: "A person's role in a project.",
  fields: (t) => ({
    user: t.field({
      type: User,
      resolve: ({ userId: id }, _, { db }) => db.user.findUniqueOrThrow({ where: { id } }),
    }),
    project: t.prismaField({
      type: Project,
      resolve: (query, { projectId: id }, _, { db }) => db.project.findUniqueOrThrow({ ...query, where: { id } }),
    }),
    role: t.expose('role', { type: Role }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When the person joined.' }),
  }),
});

const MemberConnection = connectionOf(Member, 'Member');

builder.prismaObjectField(Project, 'members', (t) =>
  t.field({
    type: MemberConnection,
    description: "The people with a role here, by address. The server's admins need none, so they may be missing.",
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) =>
      page<Membership>(context, args, {
        select: sql`m.project_id, m.user_id, m.role::text, m.created_at`,
        from: sql`membership m join user_account u on u.id = m.user_id`,
        where: sql`m.project_id = ${id}`,
        parent: id,
        orderBy: [[sql`u.email`, 'text']],
      }),
  }),
);

builder.prismaObjectField(User, 'memberships', (t) =>
  t.field({
    type: [Member],
    nullable: true,
    description: `The person's roles, by the project's slug. ${PRIVATE}`,
    resolve: ifPrivy(({ id }, { db }) =>
      db.user.findUnique({ where: { id } }).memberships({ orderBy: { project: { slug: 'asc' } } }),
    ),
  }),
);

const SetMemberInput = builder.inputType('SetMemberInput', {
  description: 'A role for someone who has an account.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    email: t.string({ required: true }),
    role: t.field({ type: Role, required: true }),
    ifNew: t.boolean({ description: 'Fails with CONFLICT if they are a member already.' }),
  }),
});

const RemoveMemberInput = builder.inputType('RemoveMemberInput', {
  description: 'Who is to lose their role.',
  fields: (t) => ({ projectId: t.globalID({ for: Project, required: true }), email: t.string({ required: true }) }),
});

builder.mutationFields((t) => ({
  setMember: t.field({
    type: Member,
    description:
      "Gives a person a role, or changes it, at once. Only an admin of the server can demote a project's last admin.",
    extensions: { scope: 'ADMIN' },
    args: { input: t.arg({ type: SetMemberInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => setMember(db, caller, idOf(input.projectId), input),
  }),
  removeMember: t.boolean({
    description:
      "Takes a person's role away at once, and says whether they had one. It is for admins, but anyone may leave.",
    extensions: { scope: 'READ' },
    args: { input: t.arg({ type: RemoveMemberInput, required: true }) },
    resolve: (_, { input }, { db, caller }) => removeMember(db, caller, idOf(input.projectId), input.email),
  }),
}));
