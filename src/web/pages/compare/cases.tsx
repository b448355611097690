import { CircleCheck } from 'lucide-react';
import { useEffect } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useSetParams } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { Select } from '../../ui/form.tsx';
import { formatChange, formatCount, oneLine } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { CaseDetail, CaseFields } from './case-detail.tsx';
import { type Comparison, pairOf } from './comparison.ts';

const ChangedCases = graphql(
  `query ChangedCases($candidate: ID!, $baseline: ID!, $metric: String!, $change: ScoreChange!, $first: Int = 100, $after: String) {
    node(id: $candidate) {
      __typename
      ... on Experiment {
        comparison(baselineId: $baseline) {
          metric(name: $metric) {
            items(change: $change, first: $first, after: $after) { pageInfo { hasNextPage endCursor } nodes { ...CaseFields } }
          }
        }
      }
    }
  }`,
  [CaseFields],
);

const CHANGES = [
  { value: 'WORSE', field: 'worse', label: 'Worse', verb: 'got worse' },
  { value: 'BETTER', field: 'better', label: 'Better', verb: 'got better' },
  { value: 'SAME', field: 'same', label: 'Same', verb: 'stayed the same' },
] as const;

interface CasesProps {
  comparison: Comparison;
  metric: Comparison['metrics'][number];
  onSelectMetric(name: string): void;
}

export function Cases({ comparison, metric, onSelectMetric }: CasesProps) {
  const [asked] = useParam('change', metric.worse === 0 && metric.better > 0 ? 'BETTER' : 'WORSE');
  const [key, setKey] = useParam('case');
  const setParams = useSetParams();
  const change = CHANGES.find(({ value }) => value === asked) ?? CHANGES[0];
  const pages = usePages(
    ChangedCases,
    { ...pairOf(comparison), metric: metric.name, change: change.value },
    ({ node }) => node?.__typename === 'Experiment' && node.comparison.metric?.items,
  );
  const found = pages.rows?.find(({ item }) => item.key === key);
  const shown = found ?? pages.rows?.[0];
  // A shared link may name a case beyond the first page.
  const seeking = Boolean(key && !found && pages.hasMore);
  useEffect(() => {
    if (seeking) pages.loadMore();
  });
  const filters = (
    <>
      <Select
        inline
        label="Metric"
        value={metric.name}
        onChange={onSelectMetric}
        options={comparison.metrics.map(({ name }) => name)}
      />
      <Segmented
        label="Change"
        value={change.value}
        onChange={(value) => setParams({ change: value, case: null })}
        options={CHANGES.map(({ value, field, label }) => ({ value, label: `${label} ${formatCount(metric[field])}` }))}
      />
    </>
  );
  return (
    <Card title={`Cases that ${change.verb}`} actions={filters}>
      <div className={shown ? 'cases' : undefined}>
        <Table
          label="Cases"
          pages={pages}
          rowKey={({ item }) => item.key}
          selectedKey={shown?.item.key}
          onOpen={({ item }) => setKey(item.key)}
          columns={[
            { header: 'Case', cell: ({ item }) => oneLine(item.input) || item.key },
            { header: 'Change', width: 76, numeric: true, cell: ({ delta }) => formatChange(delta) },
          ]}
          empty={
            metric.delta === null ? (
              <Empty title={`${metric.name} cannot be compared`}>{metric.explanation}</Empty>
            ) : (
              <Empty icon={CircleCheck} title={`No case ${change.verb} on ${metric.name}`} />
            )
          }
        />
        {shown && <CaseDetail key={shown.item.key} comparison={comparison} metric={metric.name} row={shown} />}
      </div>
    </Card>
  );
}
