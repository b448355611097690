import './settings.css';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/form.tsx';
import { QueryState } from '../../ui/states.tsx';
import { MetricForm } from './metric-form.tsx';
import { MetricsSetCard, SetFields } from './metrics-set-card.tsx';
import { SettingsPage } from './settings-page.tsx';

const Sets = graphql(
  `query MetricsSets($slug: String!) {
    project(slug: $slug) { defaultMetricsSet { ...SetFields } metricsSets(first: 200) { nodes { ...SetFields } } }
  }`,
  [SetFields],
);
const Create = graphql('mutation CreateSet($input: CreateMetricsSetInput!) { createMetricsSet(input: $input) { id } }');

function NewSet({ onClose }: { onClose(): void }) {
  const { id: projectId } = useProject();
  const [name, setName] = useState('');
  const create = useAction(Create);
  return (
    <Dialog title="New metrics set" onClose={onClose}>
      <TextField label="Name of the set" value={name} onChange={setName} />
      <h3>Its first metric</h3>
      <MetricForm
        submitLabel="Create set"
        action={create}
        onSubmit={async (metric) => {
          if (await create.run({ input: { projectId, name, entries: [metric] } })) onClose();
        }}
      />
    </Dialog>
  );
}

export function MetricsSetsPage() {
  const view = useView(Sets, { slug: useProject().slug });
  const [creating, setCreating] = useState(false);
  return (
    <SettingsPage
      noun="metrics set"
      about="A list of metrics to score with. The default serves whatever names no other."
      operation={view.operation}
      onNew={() => setCreating(true)}
    >
      <QueryState view={view}>
        {({ project }) =>
          project &&
          [project.defaultMetricsSet, ...project.metricsSets.nodes.filter((set) => !set.isProjectDefault)].map(
            (set) => <MetricsSetCard key={set.id} set={set} />,
          )
        }
      </QueryState>
      {creating && <NewSet onClose={() => setCreating(false)} />}
    </SettingsPage>
  );
}
