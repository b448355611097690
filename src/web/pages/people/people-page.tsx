import { Plus, Users } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useViewer } from '../../api/viewer.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { SearchBox } from '../../ui/search-box.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { NewAccountButton } from './add-people.tsx';
import { InvitationFields, InvitationTable, InviteDialog } from './invitations.tsx';
import { useKeptFresh } from './keep-fresh.ts';
import { PersonDrawer } from './person-drawer.tsx';

const People = graphql(`
  query People($search: String, $after: String) {
    users(search: $search, after: $after) {
      totalCount
      pageInfo { hasNextPage endCursor }
      nodes { name email isAdmin disabledAt lastSignedInAt memberships { project { slug } } }
    }
  }
`);
const Invitations = graphql(
  `query Invitations($after: String) { invitations(after: $after) { pageInfo { hasNextPage endCursor } nodes { ...InvitationFields } } }`,
  [InvitationFields],
);

export function PeoplePage() {
  const { hasSession } = useViewer();
  const [search] = useParam('search');
  const [person, setPerson] = useDrawer('person');
  const [inviting, setInviting] = useState(false);
  const pages = usePages(People, { search: search || null }, (data) => data.users);
  const invitations = usePages(Invitations, {}, (data) => data.invitations);
  useKeptFresh(pages);
  useKeptFresh(invitations);
  return (
    <>
      <PageHeader
        title="People"
        description="Everyone with an account. Invite others from a project’s members."
        operation={pages.operation}
      >
        {hasSession && <NewAccountButton onDone={setPerson} />}
        <Button needs="ADMIN" variant="primary" icon={Plus} onClick={() => setInviting(true)}>
          Invite an admin
        </Button>
      </PageHeader>
      <Notice tone="unsure">
        {!hasSession &&
          'This server is open. Invite yourself, and open the link. From the first account on, everyone must sign in and every program needs a key.'}
      </Notice>
      <div className="row">
        <SearchBox label="Search people" />
      </div>
      <Table
        label="People"
        pages={pages}
        rowKey={({ email }) => email}
        selectedKey={person}
        onOpen={({ email }) => setPerson(email)}
        columns={[
          {
            header: 'Name',
            width: '1.5fr',
            cell: ({ name, isAdmin, disabledAt }) => (
              <>
                <strong>{name}</strong> {isAdmin && <Badge>Server admin</Badge>} {disabledAt && <Badge>Disabled</Badge>}
              </>
            ),
          },
          { header: 'Email', width: '1.5fr', cell: ({ email }) => email },
          {
            header: 'Projects',
            cell: ({ isAdmin, memberships }) =>
              isAdmin ? 'All' : memberships?.map(({ project }) => project.slug).join(', '),
          },
          {
            header: 'Last signed in',
            width: 130,
            cell: ({ lastSignedInAt }) => (lastSignedInAt ? <Ago time={lastSignedInAt} /> : 'Never'),
          },
        ]}
        empty={<Empty title={search ? 'Nobody matches' : 'No accounts yet'} icon={Users} />}
      />
      <InvitationTable pages={invitations} withProjects />
      {inviting && <InviteDialog onClose={() => setInviting(false)} />}
      {person && <PersonDrawer key={person} email={person} onClose={() => setPerson(null)} />}
    </>
  );
}
