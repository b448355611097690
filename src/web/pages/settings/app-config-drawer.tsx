import { Tag } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useAction, useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { configLabel, DatasetsAndConfigs } from '../playground/dataset.ts';
import { type AppConfig, ConfigFields, OneConfig } from './app-config.ts';
import { ConfigDiff } from './app-config-diff.tsx';
import { AppConfigForm } from './app-config-form.tsx';
import { useAsOpened } from './version-guard.tsx';

const Opened = graphql(
  `query OpenedAppConfig($slug: String!, $name: String!, $version: Int) {
    project(slug: $slug) {
      appConfig(name: $name, version: $version) { ...AppConfigFields }
      latest: appConfig(name: $name) { ...AppConfigFields }
    }
  }`,
  [ConfigFields],
);
const Delete = graphql('mutation DeleteAppConfig($id: ID!) { deleteAppConfig(id: $id) { deletedId } }');
const Point = graphql('mutation Point($input: SetAppConfigAliasInput!) { setAppConfigAlias(input: $input) { id } }');
const DeleteAlias = graphql('mutation DeleteAlias($id: ID!) { deleteAppConfigAlias(id: $id) { deletedId } }');

function useAllVersions() {
  return useView(DatasetsAndConfigs, { slug: useProject().slug }).data?.project?.appConfigs.nodes ?? [];
}

function Aliases({ config }: { config: AppConfig }) {
  const [name, setName] = useState('');
  const { run, busy, error } = useAction(Point);
  const can = useCan();
  const holder = useAllVersions().find(
    ({ id, aliases }) => id !== config.id && aliases.some((alias) => alias.name === name.trim()),
  );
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
          <TextField label="Alias" placeholder="production" value={name} onChange={setName} required />
          <Notice tone="unsure">{holder && `This moves it from ${holder.name} v${holder.version}.`}</Notice>
        </Form>
      )}
    </>
  );
}

/** Any other version, of this app config or of another, beside this one. */
function Comparison({ config }: { config: AppConfig }) {
  const [id, setId] = useParam('against');
  const others = useAllVersions().filter((other) => other.id !== config.id);
  const view = useView(OneConfig, { id }, { pause: !id });
  if (others.length === 0) return null;
  const ownFirst = others.toSorted((a, b) => Number(b.name === config.name) - Number(a.name === config.name));
  return (
    <>
      <Select
        inline
        label="Compare with"
        value={id}
        onChange={setId}
        options={[
          { value: '', label: 'Choose a version…' },
          ...ownFirst.map((other) => ({ value: other.id, label: configLabel(other) })),
        ]}
      />
      {id && (
        <QueryState view={view}>
          {({ node }) =>
            node?.__typename === 'AppConfig' ? (
              <ConfigDiff labels={[configLabel(node), configLabel(config)]} before={node} after={config} />
            ) : (
              <Notice tone="bad">That version has been deleted.</Notice>
            )
          }
        </QueryState>
      )}
    </>
  );
}

interface DrawerProps {
  name: string;
  /** Null for the latest. */
  version: number | null;
  onClose(): void;
}

export function AppConfigDrawer({ name, version, onClose }: DrawerProps) {
  const { slug, path } = useProject();
  const view = useView(Opened, { slug, name, version });
  const { appConfig: current, latest } = view.data?.project ?? {};
  const config = useAsOpened(current);
  const title = config ? `${name}, version ${config.version}` : name;
  return (
    <Dialog title={title} shape="drawer" onClose={onClose}>
      <QueryState view={view}>
        {() =>
          config ? (
            <>
              <Link to={`${path}/playground?${new URLSearchParams({ load: config.id })}`}>Open in the playground</Link>
              <Comparison config={config} />
              <AppConfigForm
                config={config}
                latest={latest ?? undefined}
                onSaved={onClose}
                actions={<RemoveButton mutation={Delete} id={config.id} what={title} onDone={onClose} />}
              />
              <Aliases config={current?.id === config.id ? current : config} />
            </>
          ) : (
            <Notice tone="bad">There is no such app config. It may have been deleted.</Notice>
          )
        }
      </QueryState>
    </Dialog>
  );
}
