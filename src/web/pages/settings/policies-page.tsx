import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { oneLine } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { NewPolicy, type Policy, PolicyDialog, PolicyFields } from './policy-dialog.tsx';
import { SettingsPage } from './settings-page.tsx';
import { useOpenVersion, useVersionFilter } from './version-guard.tsx';

const Policies = graphql(
  `query Policies($slug: String!, $filter: VersionedFilter, $after: String) {
    project(slug: $slug) {
      releasePolicies(filter: $filter, after: $after) { pageInfo { hasNextPage endCursor } nodes { ...PolicyFields } }
    }
  }`,
  [PolicyFields],
);

const rulesInLine = (source: string) =>
  source
    .replace(/#.*/g, '')
    .trim()
    .replace(/\n(?=\w)/g, ' · ');

export function PoliciesPage() {
  const { filter, checkbox } = useVersionFilter();
  const pages = usePages(Policies, { slug: useProject().slug, filter }, (data) => data.project?.releasePolicies);
  const [creating, setCreating] = useState(false);
  const [opened, open] = useOpenVersion('policy');
  const gist = ({ description, source }: Policy) => description ?? <code>{oneLine(rulesInLine(source))}</code>;
  return (
    <SettingsPage
      noun="policy"
      about="When an experiment may ship. What is unknown never passes."
      operation={pages.operation}
      onNew={() => setCreating(true)}
    >
      {checkbox}
      <Table
        label="Policies"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={(saved) => open(saved)}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Version', width: 80, numeric: true, cell: ({ version }) => version },
          { header: 'Rules', width: '4fr', cell: gist },
          { header: 'Saved', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={<Empty title="No policies yet">Save one, and the Compare page and your CI can both use it.</Empty>}
      />
      {creating && <NewPolicy onClose={() => setCreating(false)} />}
      {opened && <PolicyDialog key={`${opened.name}@${opened.version}`} {...opened} onClose={() => open(null)} />}
    </SettingsPage>
  );
}
