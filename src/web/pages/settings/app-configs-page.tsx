import { Tag } from 'lucide-react';
import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useAction } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, parseJsonField, TextArea, TextField } from '../../ui/form.tsx';
import { asText, sentenceCase } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { SettingsPage } from './settings-page.tsx';

const ConfigFields = graphql(`
  fragment AppConfigFields on AppConfig { id name version description prompt model retrieval createdAt aliases { id name } }
`);
const Configs = graphql(
  `query AppConfigs($slug: String!, $after: String) {
    project(slug: $slug) { appConfigs(after: $after) { pageInfo { hasNextPage endCursor } nodes { ...AppConfigFields } } }
  }`,
  [ConfigFields],
);
const Save = graphql('mutation SaveAppConfig($input: CreateAppConfigInput!) { createAppConfig(input: $input) { id } }');
const Delete = graphql('mutation DeleteAppConfig($id: ID!) { deleteAppConfig(id: $id) { deletedId } }');
const Point = graphql('mutation Point($input: SetAppConfigAliasInput!) { setAppConfigAlias(input: $input) { id } }');
const DeleteAlias = graphql('mutation DeleteAlias($id: ID!) { deleteAppConfigAlias(id: $id) { deletedId } }');

type AppConfig = ResultOf<typeof ConfigFields>;

const PARTS = ['prompt', 'model', 'retrieval'] as const;

function Aliases({ config }: { config: AppConfig }) {
  const [name, setName] = useState('');
  const { run, busy, error } = useAction(Point);
  const can = useCan();
  const submit = async () => (await run({ input: { name, appConfigId: config.id } })) && setName('');
  return (
    <>
      <h3>Aliases</h3>
      {config.aliases.map((alias) => (
        <div key={alias.id} className="row spread">
          <Badge icon={Tag}>{alias.name}</Badge>
          <RemoveButton mutation={DeleteAlias} id={alias.id} what={`the alias ${alias.name}`} />
        </div>
      ))}
      {(can('WRITE') || name) && (
        <Form needs="WRITE" onSubmit={submit} submitLabel="Point it at this version" busy={busy} error={error}>
          <TextField label="Alias" hint="One that exists is moved here." value={name} onChange={setName} required />
        </Form>
      )}
    </>
  );
}

function AppConfigDrawer({ config, onClose }: { config?: AppConfig; onClose(): void }) {
  const { id: projectId } = useProject();
  const [name, setName] = useState(config?.name ?? '');
  const [description, setDescription] = useState(config?.description ?? '');
  const [edits, setEdits] = useState<Record<string, string>>({});
  const { run, busy, error } = useAction(Save);
  const textOf = (part: (typeof PARTS)[number]) => edits[part] ?? asText(config?.[part]);
  async function submit() {
    const parts = Object.fromEntries(PARTS.map((part) => [part, parseJsonField(`The ${part}`, textOf(part)) ?? {}]));
    if (
      await run({
        input: {
          projectId,
          name,
          description: description || null,
          reuse: description === (config?.description ?? ''),
          ...parts,
        },
      })
    )
      onClose();
  }
  const title = config ? `${config.name}, version ${config.version}` : 'New app config';
  return (
    <Dialog title={title} shape="drawer" onClose={onClose}>
      <Form
        needs="WRITE"
        onSubmit={submit}
        submitLabel={config ? 'Save as the next version' : 'Create app config'}
        busy={busy}
        error={error}
        actions={config && <RemoveButton mutation={Delete} id={config.id} what={title} onDone={onClose} />}
      >
        {!config && <TextField label="Name" value={name} onChange={setName} required />}
        <TextField label="Description" value={description} onChange={setDescription} />
        {PARTS.map((part) => (
          <TextArea
            key={part}
            label={sentenceCase(part)}
            className="mono"
            rows={5}
            placeholder="A JSON object of any shape"
            value={textOf(part)}
            onChange={(text) => setEdits({ ...edits, [part]: text })}
          />
        ))}
      </Form>
      {config && <Aliases config={config} />}
    </Dialog>
  );
}

export function AppConfigsPage() {
  const pages = usePages(Configs, { slug: useProject().slug }, (data) => data.project?.appConfigs);
  const [open, setOpen] = useState<{ id?: string }>();
  const aliasesOf = ({ aliases }: AppConfig) => (
    <span className="row">
      {aliases.map(({ name }) => (
        <Badge key={name} icon={Tag}>
          {name}
        </Badge>
      ))}
    </span>
  );
  return (
    <SettingsPage
      noun="app config"
      about="Your application’s prompt, model and retrieval settings. An experiment takes one by its alias."
      operation={pages.operation}
      onNew={() => setOpen({})}
    >
      <Table
        label="App configs"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={({ id }) => setOpen({ id })}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Version', width: 80, numeric: true, cell: ({ version }) => version },
          { header: 'Aliases', width: '1.5fr', cell: aliasesOf },
          { header: 'Description', width: '2fr', cell: ({ description }) => description },
          { header: 'Saved', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={<Empty title="No app configs yet">With them, a comparison can say what changed.</Empty>}
      />
      {open && (
        <AppConfigDrawer config={pages.rows?.find(({ id }) => id === open.id)} onClose={() => setOpen(undefined)} />
      )}
    </SettingsPage>
  );
}
