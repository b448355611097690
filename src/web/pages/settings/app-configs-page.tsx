import { Tag } from 'lucide-react';
import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Ago } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { AppConfigDrawer } from './app-config-drawer.tsx';
import { AppConfigForm } from './app-config-form.tsx';
import { SettingsPage } from './settings-page.tsx';

const Configs = graphql(`
  query AppConfigs($slug: String!, $after: String) {
    project(slug: $slug) {
      appConfigs(after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id name version description createdAt aliases { name } }
      }
    }
  }
`);

const aliasesOf = ({ aliases }: { aliases: { name: string }[] }) => (
  <span className="row">
    {aliases.map(({ name }) => (
      <Badge key={name} icon={Tag}>
        {name}
      </Badge>
    ))}
  </span>
);

export function AppConfigsPage() {
  const pages = usePages(Configs, { slug: useProject().slug }, (data) => data.project?.appConfigs);
  const [opened, open] = useDrawer('config', 'version', 'against');
  const version = Number(useParam('version')[0]) || null;
  const [creating, setCreating] = useDrawer('new');
  return (
    <SettingsPage
      noun="app config"
      about="Your application’s prompt, model and retrieval settings. An experiment takes one by its alias."
      operation={pages.operation}
      onNew={() => setCreating('config')}
    >
      <Table
        label="App configs"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={(config) => open(config.name, { version: String(config.version) })}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Version', width: 80, numeric: true, cell: ({ version }) => version },
          { header: 'Aliases', width: '1.5fr', cell: (config) => aliasesOf(config) },
          { header: 'Description', width: '2fr', cell: ({ description }) => description },
          { header: 'Saved', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={<Empty title="No app configs yet">With them, a comparison can say what changed.</Empty>}
      />
      {creating && (
        <Dialog title="New app config" shape="drawer" onClose={() => setCreating(null)}>
          <AppConfigForm onSaved={() => setCreating(null)} />
        </Dialog>
      )}
      {opened && (
        <AppConfigDrawer key={`${version} ${opened}`} name={opened} version={version} onClose={() => open(null)} />
      )}
    </SettingsPage>
  );
}
