import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { QueryState } from '../../ui/states.tsx';
import { ConfigFields, SaveConfig } from '../settings/app-config.ts';
import { ConfigDiff } from '../settings/app-config-diff.tsx';
import { contentOf, type Draft, type Origin } from './draft.ts';

const Latest = graphql(
  `query LatestAppConfigs($slug: String!) {
    project(slug: $slug) { appConfigs(filter: { latest: true }, first: 1000) { nodes { ...AppConfigFields } } }
  }`,
  [ConfigFields],
);

interface SaveProps {
  draft: Draft;
  onSaved(saved: Origin): void;
}

/** A new version keeps what the playground does not edit, and is shown against the one that it follows. */
function SaveForm({ draft, configs, onSaved }: SaveProps & { configs: Origin[] }) {
  const { id: projectId } = useProject();
  const [target, setTarget] = useState(draft.origin?.name ?? '');
  const [name, setName] = useState('');
  const [description, setDescription] = useState('');
  const { run, busy, error } = useAction(SaveConfig);
  const latest = configs.find((config) => config.name === target);
  const origin = latest ?? draft.origin;
  const content = { ...contentOf({ ...draft, origin }), retrieval: origin?.retrieval ?? {} };
  async function save() {
    const naming = latest ? { name: latest.name, ifLatestVersion: latest.version } : { name, ifNew: true };
    const input = { projectId, ...naming, ...content, description: description || null, reuse: !description };
    const saved = await run({ input });
    if (saved) onSaved(saved.createAppConfig);
  }
  return (
    <Form needs="WRITE" onSubmit={save} submitLabel="Save" busy={busy} error={error}>
      <Select
        label="Save it as"
        hint="No alias moves."
        value={latest?.name ?? ''}
        onChange={setTarget}
        options={[
          { value: '', label: 'A new app config' },
          ...configs.map((config) => ({ value: config.name, label: `${config.name}, version ${config.version + 1}` })),
        ]}
      />
      {!latest && <TextField label="Name" value={name} onChange={setName} required />}
      <TextField label="Description" value={description} onChange={setDescription} />
      {latest && <ConfigDiff labels={[`Version ${latest.version}`, 'Yours']} before={latest} after={content} />}
    </Form>
  );
}

export function SaveDialog({ onClose, ...props }: SaveProps & { onClose(): void }) {
  const view = useView(Latest, { slug: useProject().slug });
  return (
    <Dialog title="Save as an app config" shape="wide" onClose={onClose}>
      <QueryState view={view}>
        {({ project }) => <SaveForm {...props} configs={project?.appConfigs.nodes ?? []} />}
      </QueryState>
    </Dialog>
  );
}
