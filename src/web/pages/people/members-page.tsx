import { Users } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useAction } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useViewer } from '../../api/viewer.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Select } from '../../ui/form.tsx';
import { sentenceCase } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { SettingsPage } from '../settings/settings-page.tsx';
import { AddMemberDialog } from './add-people.tsx';
import { InvitationFields, InvitationTable, InviteDialog } from './invitations.tsx';
import { useKeptFresh } from './keep-fresh.ts';
import { ROLE_OPTIONS, ROLES, type Role } from './roles.tsx';

const Members = graphql(`
  query Members($slug: String!, $after: String) {
    project(slug: $slug) {
      members(after: $after) {
        totalCount pageInfo { hasNextPage endCursor } nodes { role createdAt user { name email disabledAt } }
      }
    }
  }
`);
const Invitations = graphql(
  `query ProjectInvitations($slug: String!, $after: String) {
    project(slug: $slug) { invitations(after: $after) { pageInfo { hasNextPage endCursor } nodes { ...InvitationFields } } }
  }`,
  [InvitationFields],
);
const SetMember = graphql('mutation SetMember($input: SetMemberInput!) { setMember(input: $input) { role } }');
const Remove = graphql('mutation RemoveMember($input: RemoveMemberInput!) { removeMember(input: $input) }');

interface Member {
  role: Role;
  createdAt: string;
  user: { name: string; email: string; disabledAt: string | null };
}

function RoleDialog({ member: { user, role: held }, onClose }: { member: Member; onClose(): void }) {
  const { id: projectId } = useProject();
  const viewer = useViewer();
  const [role, setRole] = useState(held);
  const { run, busy, error } = useAction(SetMember);
  const submit = async () => (await run({ input: { projectId, email: user.email, role } })) && onClose();
  const stepsDown = user.email === viewer.user?.email && !viewer.isAdmin && role !== 'ADMIN';
  return (
    <Dialog
      title={`The role of ${user.name}`}
      description="It holds at once, on their open pages too."
      onClose={onClose}
    >
      <Form needs="ADMIN" onSubmit={submit} submitLabel="Save role" busy={busy} error={error}>
        <Select
          label="Role"
          hint={ROLES[role]}
          value={role}
          onChange={(value) => setRole(value as Role)}
          options={ROLE_OPTIONS}
        />
        <Notice tone="unsure">
          {held === 'ADMIN' && role !== held && 'Admin keys that they made here will be revoked.'}
        </Notice>
        <Notice tone="unsure">{stepsDown && 'This is your own role. Only another admin can give it back.'}</Notice>
      </Form>
    </Dialog>
  );
}

function ProjectInvitations() {
  const pages = usePages(Invitations, { slug: useProject().slug }, (data) => data.project?.invitations);
  useKeptFresh(pages);
  return <InvitationTable pages={pages} />;
}

export function MembersPage() {
  const { id: projectId, slug, name: projectName } = useProject();
  const { user: me, hasSession } = useViewer();
  const can = useCan();
  const navigate = useNavigate();
  const pages = usePages(Members, { slug }, (data) => data.project?.members);
  useKeptFresh(pages);
  const [adding, setAdding] = useState(false);
  const [inviting, setInviting] = useState(false);
  const [changing, setChanging] = useState<Member>();

  function actions(member: Member) {
    const { name, email } = member.user;
    const removal = { mutation: Remove, variables: { input: { projectId, email } } };
    return (
      <span className="row">
        <Button needs="ADMIN" aria-label={`Change role of ${name}`} onClick={() => setChanging(member)}>
          Change role
        </Button>
        {email === me?.email ? (
          <RemoveButton
            {...removal}
            needs="READ"
            verb="Leave"
            what={projectName}
            description="An admin would have to invite you again."
            onDone={() => navigate('/')}
          />
        ) : (
          <RemoveButton
            {...removal}
            needs="ADMIN"
            verb="Remove"
            what={name}
            description="They lose access at once, and admin keys that they made here are revoked. Their reviews and other keys stay."
          />
        )}
      </span>
    );
  }
  return (
    <SettingsPage
      noun="invitation"
      about="Who works in this project. Admins of the whole server do too, without being members."
      operation={pages.operation}
      needs="ADMIN"
      onNew={hasSession ? () => setInviting(true) : undefined}
    >
      <Table
        label="Members"
        pages={pages}
        rowKey={({ user }) => user.email}
        columns={[
          {
            header: 'Name',
            cell: ({ user: { name, email, disabledAt } }) => (
              <>
                <strong>{name}</strong> {email === me?.email && <Badge>You</Badge>}{' '}
                {disabledAt && <Badge>Disabled</Badge>}
              </>
            ),
          },
          { header: 'Email', width: '1.5fr', cell: ({ user }) => user.email },
          { header: 'Role', width: 90, cell: ({ role }) => <span title={ROLES[role]}>{sentenceCase(role)}</span> },
          { header: 'Joined', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
          { header: 'Access', width: can('ADMIN') ? 220 : 100, cell: actions },
        ]}
        empty={
          <Empty title="No members yet" icon={Users}>
            {!hasSession && (
              <>
                This server is open to everyone who can reach it. To work as a team, first{' '}
                <Link to="/people">make its admin’s account</Link>.
              </>
            )}
          </Empty>
        }
      />
      {hasSession && (
        <div className="row">
          <Button needs="ADMIN" onClick={() => setAdding(true)}>
            Add someone who has an account
          </Button>
        </div>
      )}
      {adding && <AddMemberDialog projectId={projectId} onClose={() => setAdding(false)} />}
      {can('ADMIN') && <ProjectInvitations />}
      {inviting && <InviteDialog projectId={projectId} onClose={() => setInviting(false)} />}
      {changing && <RoleDialog member={changing} onClose={() => setChanging(undefined)} />}
    </SettingsPage>
  );
}
