import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { formatPercent } from '../../ui/format.ts';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { DEFAULT_SET, type Rule, RuleDialog, RuleFields } from './live-rule-dialog.tsx';
import { configSummary } from './metric-form.tsx';
import { SettingsPage } from './settings-page.tsx';

const Rules = graphql('query LiveRules($slug: String!) { project(slug: $slug) { liveRules { ...RuleFields } } }', [
  RuleFields,
]);

const ONE_PAGE = { hasNextPage: false, endCursor: null };

function subjectOf({ subject, spanFilter, quietSeconds }: Rule): string {
  if (subject === 'SPAN') return `Spans with ${configSummary(spanFilter)}`;
  if (quietSeconds === null) return 'Traces';
  return `Sessions, after ${quietSeconds % 60 === 0 ? `${quietSeconds / 60} min` : `${quietSeconds} s`} of quiet`;
}

export function LiveRulesPage() {
  const { slug } = useProject();
  const pages = usePages(Rules, { slug }, ({ project }) => project && { nodes: project.liveRules, pageInfo: ONE_PAGE });
  const [open, setOpen] = useState<{ rule?: Rule }>();
  return (
    <SettingsPage
      noun="live rule"
      about="Which traces, spans and sessions are scored as they arrive. Rules for the same subject are tried in this order."
      operation={pages.operation}
      onNew={() => setOpen({})}
    >
      <Table
        label="Live rules"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={(rule) => setOpen({ rule })}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Scores', width: '2fr', cell: subjectOf },
          { header: 'From', width: '2fr', cell: ({ filter }) => configSummary(filter) || 'Every trace' },
          { header: 'Sample', width: 90, numeric: true, cell: ({ samplingRate }) => formatPercent(samplingRate) },
          { header: 'Metrics set', cell: ({ metricsSet }) => (metricsSet ?? DEFAULT_SET).label },
          {
            header: 'State',
            width: 90,
            cell: ({ enabled }) => (enabled ? <Badge tone="good">On</Badge> : <Badge>Off</Badge>),
          },
        ]}
        empty={<Empty title="No live rules yet">Add one to have a sample of production traces scored.</Empty>}
      />
      {open && (
        <RuleDialog {...open} taken={pages.rows?.map(({ name }) => name) ?? []} onClose={() => setOpen(undefined)} />
      )}
    </SettingsPage>
  );
}
