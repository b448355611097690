import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import type { Pages } from '../../api/paging.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { formatTime, sentenceCase } from '../../ui/format.ts';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { ShownOnce } from '../../ui/shown-once.tsx';
import { Table } from '../../ui/table.tsx';
import { type Role, RoleSelect } from './roles.tsx';

export const InvitationFields = graphql(
  'fragment InvitationFields on Invitation { email role project { id name } invitedBy expiresAt }',
);
const Create = graphql(`
  mutation CreateInvitation($input: CreateInvitationInput!) {
    createInvitation(input: $input) { path url invitation { email expiresAt } }
  }
`);
const Revoke = graphql('mutation RevokeInvitation($input: RevokeInvitationInput!) { revokeInvitation(input: $input) }');

interface SentLinkProps {
  label: string;
  link: { url: string | null; path: string };
  email: string;
  expiresAt: string;
  onDone(): void;
}

/** The server sends no mail, so whoever makes a link passes it on. */
export function LinkToSend({ label, link: { url, path }, email, expiresAt, onDone }: SentLinkProps) {
  return (
    <Form onSubmit={onDone} submitLabel="Done">
      <ShownOnce
        label={label}
        hint={`Send it to ${email} and nobody else. It works once, until ${formatTime(expiresAt)}, and is not shown again.`}
        value={url ?? location.origin + path}
      />
    </Form>
  );
}

/** Without a project, it invites an admin of the whole server. */
export function InviteDialog({ projectId, onClose }: { projectId?: string; onClose(): void }) {
  const [email, setEmail] = useState('');
  const [role, setRole] = useState<Role>(projectId ? 'VIEWER' : 'ADMIN');
  const [made, setMade] = useState<ResultOf<typeof Create>['createInvitation']>();
  const { run, busy, error } = useAction(Create);
  const submit = async () => setMade((await run({ input: { email, role, projectId } }))?.createInvitation);
  return (
    <Dialog
      title={made ? 'Send the link' : projectId ? 'Invite a member' : 'Invite an admin of the server'}
      onClose={onClose}
    >
      {made ? (
        <LinkToSend label="Invitation link" link={made} {...made.invitation} onDone={onClose} />
      ) : (
        <Form needs="ADMIN" onSubmit={submit} submitLabel="Create the link" busy={busy} error={error}>
          <TextField
            label="Email"
            hint="A new link for the same address replaces the last."
            type="email"
            value={email}
            onChange={setEmail}
            required
          />
          {projectId && <RoleSelect value={role} onChange={setRole} />}
        </Form>
      )}
    </Dialog>
  );
}

type Invitation = ResultOf<typeof InvitationFields>;

export function InvitationTable({ pages, withProjects }: { pages: Pages<Invitation>; withProjects?: boolean }) {
  if (pages.rows?.length === 0) return null;
  const placeOf = ({ project }: Invitation) => project?.name ?? 'The whole server';
  return (
    <>
      <h2>Invitations</h2>
      <Table
        label="Invitations"
        pages={pages}
        rowKey={({ email, project }) => `${project?.id} ${email}`}
        columns={[
          { header: 'Email', width: '1.5fr', cell: ({ email }) => email },
          ...(withProjects ? [{ header: 'To', cell: placeOf }] : []),
          { header: 'Role', width: 90, cell: ({ role }) => sentenceCase(role) },
          { header: 'Invited by', cell: ({ invitedBy }) => invitedBy ?? 'The operator' },
          {
            header: 'Expires',
            width: 180,
            cell: ({ expiresAt }) => formatTime(expiresAt),
          },
          {
            header: 'Link',
            width: 110,
            cell: ({ email, project }) => (
              <RemoveButton
                needs="ADMIN"
                mutation={Revoke}
                variables={{ input: { email, projectId: project?.id } }}
                verb="Revoke"
                what={`the invitation of ${email}`}
              />
            ),
          },
        ]}
        empty={null}
      />
    </>
  );
}
