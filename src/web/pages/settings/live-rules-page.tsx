import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { formatPercent } from '../../ui/format.ts';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { DEFAULT_SET, type Rule, RuleDialog, RuleFields } from './live-rule-dialog.tsx';
import { configSummary } from './metric-form.tsx';
import { ProblemBadge, problemsOf } from './problems.tsx';
import { SettingsPage } from './settings-page.tsx';
import { useAsOpened } from './version-guard.tsx';

const Rules = graphql('query LiveRules($slug: String!) { project(slug: $slug) { liveRules { ...RuleFields } } }', [
  RuleFields,
]);

const DefaultSet = graphql(`
  query DefaultSetProblems($slug: String!) {
    project(slug: $slug) { defaultMetricsSet { entries { name enabled problem } } }
  }
`);

const ONE_PAGE = { hasNextPage: false, endCursor: null };

function subjectOf({ subject, spanFilter, quietSeconds }: Rule): string {
  if (subject === 'SPAN') return `Spans with ${configSummary(spanFilter)}`;
  if (quietSeconds === null) return 'Traces';
  return `Sessions, after ${quietSeconds % 60 === 0 ? `${quietSeconds / 60} min` : `${quietSeconds} s`} of quiet`;
}

function OpenRule({
  current,
  problemsIn,
  onClose,
}: {
  current?: Rule;
  problemsIn(rule: Rule): string;
  onClose(): void;
}) {
  const rule = useAsOpened(current);
  if (rule) return <RuleDialog rule={rule} problems={problemsIn(rule)} onClose={onClose} />;
  return (
    <Dialog title="Live rule" onClose={onClose}>
      <Empty title="There is no such rule">It may have been deleted.</Empty>
    </Dialog>
  );
}

export function LiveRulesPage() {
  const { slug } = useProject();
  const pages = usePages(Rules, { slug }, ({ project }) => project && { nodes: project.liveRules, pageInfo: ONE_PAGE });
  const defaultSet = useView(DefaultSet, { slug }).data?.project?.defaultMetricsSet;
  const problemsIn = ({ metricsSet }: Rule): string => problemsOf((metricsSet ?? defaultSet)?.entries ?? []);
  const [creating, setCreating] = useState(false);
  const [opened, open] = useDrawer('rule');
  return (
    <SettingsPage
      noun="live rule"
      about="Which traces, spans and sessions are scored as they arrive. Rules for the same subject are tried in this order."
      operation={pages.operation}
      onNew={() => setCreating(true)}
    >
      <Table
        label="Live rules"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={({ name }) => open(name)}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Scores', width: '1.5fr', cell: subjectOf },
          { header: 'From', width: '1.5fr', cell: ({ filter }) => configSummary(filter) || 'Every trace' },
          { header: 'Sample', width: 90, numeric: true, cell: ({ samplingRate }) => formatPercent(samplingRate) },
          {
            header: 'Metrics set',
            width: '1.5fr',
            cell: (rule) => (
              <>
                <ProblemBadge problem={problemsIn(rule)} /> {(rule.metricsSet ?? DEFAULT_SET).label}
              </>
            ),
          },
          {
            header: 'State',
            width: 90,
            cell: ({ enabled }) => (enabled ? <Badge tone="good">On</Badge> : <Badge>Off</Badge>),
          },
        ]}
        empty={<Empty title="No live rules yet">Add one to have a sample of production traces scored.</Empty>}
      />
      {creating && <RuleDialog onClose={() => setCreating(false)} />}
      {opened && pages.rows && (
        <OpenRule
          key={opened}
          current={pages.rows.find(({ name }) => name === opened)}
          problemsIn={problemsIn}
          onClose={() => open(null)}
        />
      )}
    </SettingsPage>
  );
}
