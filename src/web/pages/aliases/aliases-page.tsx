import { Tag } from 'lucide-react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { RenameButton } from '../../ui/rename-button.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { SetAliasButton } from './set-alias.tsx';

const Aliases = graphql(`
  query Aliases($slug: String!, $after: String) {
    project(slug: $slug) {
      experimentAliases(after: $after) {
        totalCount pageInfo { hasNextPage endCursor } nodes { id name updatedAt experiment { id name dataset { name } } }
      }
    }
  }
`);
const History = graphql(`
  query AliasHistory($slug: String!, $name: String!, $after: String) {
    project(slug: $slug) {
      experimentAliasHistory(name: $name, after: $after) {
        totalCount pageInfo { hasNextPage endCursor } nodes { createdAt experiment { id } experimentName movedBy note }
      }
    }
  }
`);
const Rename = graphql(
  'mutation RenameAlias($input: RenameExperimentAliasInput!) { renameExperimentAlias(input: $input) { id } }',
);
const Delete = graphql('mutation DeleteExperimentAlias($id: ID!) { deleteExperimentAlias(id: $id) { deletedId } }');

function AliasHistory({ name }: { name: string }) {
  const { slug, path } = useProject();
  const pages = usePages(History, { slug, name }, ({ project }) => project?.experimentAliasHistory);
  return (
    <Table
      label="Moves"
      pages={pages}
      rowKey={(move) => String(pages.rows?.indexOf(move))}
      columns={[
        { header: 'When', width: 110, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        {
          header: 'To',
          cell: ({ experiment, experimentName }) =>
            experiment ? (
              <Link to={`${path}/experiments/${experiment.id}`}>{experimentName}</Link>
            ) : (
              (experimentName ?? 'Deleted')
            ),
        },
        { header: 'By', cell: ({ movedBy }) => movedBy },
        { header: 'Note', width: '2fr', cell: ({ note }) => <span title={note ?? undefined}>{note}</span> },
      ]}
      empty={<Empty title={`There has been no alias ${name}`} />}
    />
  );
}

export function AliasesPage() {
  const { slug, path } = useProject();
  const pages = usePages(Aliases, { slug }, ({ project }) => project?.experimentAliases);
  const [opened, open] = useDrawer('alias');
  return (
    <>
      <PageHeader
        title="Aliases"
        description="A name, such as main, for the experiment that others are compared with. Open one for its history."
        operation={pages.operation}
      >
        <SetAliasButton />
      </PageHeader>
      <Table
        label="Aliases"
        pages={pages}
        rowKey={({ name }) => name}
        selectedKey={opened}
        onOpen={({ name }) => open(name)}
        columns={[
          { header: 'Alias', cell: ({ name }) => <strong>{name}</strong> },
          {
            header: 'Points at',
            cell: ({ experiment }) => <Link to={`${path}/experiments/${experiment.id}`}>{experiment.name}</Link>,
          },
          { header: 'Dataset', cell: ({ experiment }) => experiment.dataset.name },
          { header: 'Moved', width: 110, cell: ({ updatedAt }) => <Ago time={updatedAt} /> },
        ]}
        empty={
          <Empty title="No aliases yet" icon={Tag}>
            Point main at the experiment that has shipped, and new ones are compared with it.
          </Empty>
        }
      />
      {opened && (
        <Dialog shape="drawer" title={`The alias ${opened}`} onClose={() => open(null)}>
          {pages.rows
            ?.filter(({ name }) => name === opened)
            .map(({ id, name }) => (
              <div key={id} className="row">
                <SetAliasButton alias={name} />
                <RenameButton
                  mutation={Rename}
                  what={`the alias ${name}`}
                  name={name}
                  hint="A pipeline that uses the old name will find no baseline."
                  variables={(typed) => ({ input: { id, name: typed.name } })}
                  onDone={() => open(null)}
                />
                <RemoveButton
                  mutation={Delete}
                  id={id}
                  what={`the alias ${name}`}
                  description="Its experiment and its history stay."
                  warning="A pipeline that uses it will find no baseline. Unless it requires one, it leaves out the rules that need one."
                  onDone={() => open(null)}
                />
              </div>
            ))}
          <AliasHistory name={opened} />
        </Dialog>
      )}
    </>
  );
}
