import type { Invitation as Row } from '../../../db/client.ts';
import { type Sql, sql } from '../../../db/sql.ts';
import { builder, type InputFields } from '../../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../../graphql/connections.ts';
import type { Context } from '../../../graphql/context.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { type PageArgs, page } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { createInvitation, revokeInvitation } from '../invitations.ts';
import type { SecretLink } from '../passwords.ts';
import { Role } from './user.ts';
import { secretLinkFields } from './users.ts';

const FOR_ADMINS = { scope: 'ADMIN' } as const;

const Invitation = builder.objectRef<Row>('Invitation').implement({
  description: 'An invitation that has not been accepted. Only a hash of its link is kept.',
  extensions: FOR_ADMINS,
  fields: (t) => ({
    email: t.exposeString('email'),
    role: t.expose('role', { type: Role }),
    project: t.prismaField({
      type: Project,
      nullable: true,
      description: 'Null if it makes an admin of the whole server.',
      resolve: (query, { projectId: id }, _, { db }) =>
        id === null ? null : db.project.findUnique({ ...query, where: { id } }),
    }),
    invitedBy: t.exposeString('invitedBy', { nullable: true, description: 'The name of the person or the key.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime' }),
  }),
});

const InvitationConnection = connectionOf(Invitation, 'Invitation');

const pendingInvitations = (context: Context, args: PageArgs, where: Sql, parent?: number) =>
  page<Row>(context, args, {
    select: sql`project_id, email, role::text, invited_by, created_at, expires_at`,
    from: sql`invitation`,
    where: sql`${where} and expires_at > now()`,
    parent,
    orderBy: [[sql`id`, 'int']],
    descending: true,
  });

builder.prismaObjectField(Project, 'invitations', (t) =>
  t.field({
    type: InvitationConnection,
    description: 'Those that can still be accepted, newest first.',
    extensions: FOR_ADMINS,
    args: pageArgs(t.arg),
    resolve: ({ id }, args, context) => pendingInvitations(context, args, sql`project_id = ${id}`, id),
  }),
);

builder.queryField('invitations', (t) =>
  t.field({
    type: InvitationConnection,
    description: 'All that can still be accepted, newest first. It is for an admin of the whole server.',
    extensions: FOR_ADMINS,
    args: pageArgs(t.arg),
    resolve: (_, args, context) => pendingInvitations(context, args, sql`true`),
  }),
);

const CreatedInvitation = builder.objectRef<SecretLink & { invitation: Row }>('CreatedInvitation').implement({
  description: 'A new invitation with its link, which works once and is never shown again.',
  extensions: FOR_ADMINS,
  fields: (t) => ({ invitation: t.expose('invitation', { type: Invitation }), ...secretLinkFields(t) }),
});

const inviteeFields = (t: InputFields) => ({
  email: t.string({ required: true }),
  projectId: t.globalID({ for: Project, description: 'Left out, the invitation is for an admin of the whole server.' }),
});

const CreateInvitationInput = builder.inputType('CreateInvitationInput', {
  description: 'Who is invited, and as what.',
  fields: (t) => ({ ...inviteeFields(t), role: t.field({ type: Role, required: true }) }),
});

const RevokeInvitationInput = builder.inputType('RevokeInvitationInput', {
  description: 'Who was invited, and to what.',
  fields: inviteeFields,
});

builder.mutationFields((t) => ({
  createInvitation: t.field({
    type: CreatedInvitation,
    description:
      'Gives a link, good for a week, for you to send. It replaces an earlier one for this person and project.',
    extensions: FOR_ADMINS,
    args: { input: t.arg({ type: CreateInvitationInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      createInvitation(db, caller, { ...input, projectId: idOf(input.projectId) ?? null }),
  }),
  revokeInvitation: t.boolean({
    description: 'Stops a link from working, and says whether there was one.',
    extensions: FOR_ADMINS,
    args: { input: t.arg({ type: RevokeInvitationInput, required: true }) },
    resolve: (_, { input }, { db, caller }) =>
      revokeInvitation(db, caller, { ...input, projectId: idOf(input.projectId) ?? null }),
  }),
}));
