import './settings.css';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/form.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { MetricForm } from './metric-form.tsx';
import { MetricsSetCard } from './metrics-set-card.tsx';
import { type MetricsSet, SetFields } from './set-dialogs.tsx';
import { SettingsPage } from './settings-page.tsx';
import { useVersionFilter } from './version-guard.tsx';

const DefaultSet = graphql(
  'query DefaultMetricsSet($slug: String!) { project(slug: $slug) { defaultMetricsSet { ...SetFields } } }',
  [SetFields],
);
const Sets = graphql(
  `query MetricsSets($slug: String!, $filter: VersionedFilter, $after: String) {
    project(slug: $slug) {
      metricsSets(filter: $filter, after: $after) { pageInfo { hasNextPage endCursor } nodes { ...SetFields } }
    }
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
      <MetricForm
        submitLabel="Create set"
        action={create}
        onSubmit={async (metric) => {
          if (await create.run({ input: { projectId, name, entries: [metric], ifNew: true } })) onClose();
        }}
        before={
          <>
            <TextField label="Name of the set" value={name} onChange={setName} required />
            <h3>Its first metric</h3>
          </>
        }
      />
    </Dialog>
  );
}

export function MetricsSetsPage() {
  const { slug } = useProject();
  const { filter, checkbox } = useVersionFilter();
  const view = useView(DefaultSet, { slug });
  const pages = usePages(Sets, { slug, filter }, (data) => data.project?.metricsSets);
  const [creating, setCreating] = useState(false);
  const sets = pages.rows ?? [];
  // The list has each name's newest version first.
  const latestOf = (set: MetricsSet): number => (sets.find(({ name }) => name === set.name) ?? set).version;
  return (
    <SettingsPage
      noun="metrics set"
      about="A list of metrics to score with. The default serves whatever names no other."
      operation={pages.operation}
      onNew={() => setCreating(true)}
    >
      {checkbox}
      <QueryState view={view}>
        {({ project }) =>
          project &&
          [project.defaultMetricsSet, ...sets.filter(({ id }) => id !== project.defaultMetricsSet.id)].map((set) => (
            <MetricsSetCard key={set.id} set={set} latest={latestOf(set)} />
          ))
        }
      </QueryState>
      <Notice tone="bad">{pages.error}</Notice>
      {pages.hasMore && <Button onClick={pages.loadMore}>Show more sets</Button>}
      {creating && <NewSet onClose={() => setCreating(false)} />}
    </SettingsPage>
  );
}
