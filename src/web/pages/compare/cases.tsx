import { CircleCheck } from 'lucide-react';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { client } from '../../api/client.ts';
import { useParam, useSetParams, useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { Select } from '../../ui/form.tsx';
import { formatChange, formatCount, oneLine } from '../../ui/format.ts';
import { ItemFilterFields, isFiltered, useItemFilter } from '../../ui/item-filter.tsx';
import { Card } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { CaseDetail, CaseFields } from './case-detail.tsx';
import { type Comparison, pairOf } from './comparison.ts';
import { LinkedCase } from './linked-case.tsx';

const ChangedCases = graphql(
  `query ChangedCases($candidate: ID!, $baseline: ID!, $metric: String!, $change: ScoreChange, $filter: ItemComparisonFilter, $first: Int = 100, $after: String) {
    node(id: $candidate) {
      __typename
      ... on Experiment {
        comparison(baselineId: $baseline) {
          metric(name: $metric) {
            items(change: $change, filter: $filter, first: $first, after: $after) { totalCount pageInfo { hasNextPage endCursor } nodes { ...CaseFields } }
          }
        }
      }
    }
  }`,
  [CaseFields],
);

const itemsOf = ({ node }: ResultOf<typeof ChangedCases>) =>
  node?.__typename === 'Experiment' ? node.comparison.metric?.items : undefined;

const Export = graphql(`
  query ExportCases($candidate: ID!, $baseline: ID!, $metric: String!, $change: ScoreChange!, $filter: ItemComparisonFilter, $format: FileFormat!) {
    node(id: $candidate) {
      __typename
      ... on Experiment {
        comparison(baselineId: $baseline) {
          metric(name: $metric) { exportItems(format: $format, change: $change, filter: $filter) { url warnings } }
        }
      }
    }
  }
`);

/** What each change is called on a pairwise metric. */
const OUTCOMES = {
  WORSE: { label: 'Lost', verb: 'lost' },
  BETTER: { label: 'Won', verb: 'won' },
  SAME: { label: 'Tied', verb: 'tied' },
};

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
  const worded = (each: (typeof CHANGES)[number]) => (metric.pairwise ? { ...each, ...OUTCOMES[each.value] } : each);
  const change = worded(CHANGES.find(({ value }) => value === asked) ?? CHANGES[0]);
  const filter = useItemFilter();
  const view = { ...pairOf(comparison), metric: metric.name, change: change.value, filter };
  const sides = { experimentId: view.candidate, baselineId: view.baseline };
  const pages = usePages(ChangedCases, view, itemsOf);
  const shown = key ? pages.rows?.find(({ item }) => item.key === key) : pages.rows?.[0];
  const isElsewhere = Boolean(key && pages.rows && !shown);
  const linked = useView(ChangedCases, { ...view, change: null, filter: { itemKey: key } }, { pause: !isElsewhere });
  const detail = (row: ResultOf<typeof CaseFields>) => (
    <CaseDetail key={row.item.key} comparison={comparison} metric={metric.name} row={row} />
  );
  async function exportView(format: SchemaType<'FileFormat'>) {
    const { data, error } = await client.query(Export, { ...view, format });
    return error ?? (data?.node?.__typename === 'Experiment' ? data.node.comparison.metric?.exportItems : undefined);
  }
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
        options={CHANGES.map(worded).map(({ value, field, label }) => ({
          value,
          label: `${label} ${formatCount(metric[field])}`,
        }))}
      />
    </>
  );
  return (
    <Card title={`Cases that ${change.verb}`} actions={filters}>
      {metric.delta !== null && (
        <div className="row spread">
          <div className="row">
            <ItemFilterFields label="Search cases" id={view.candidate} />
          </div>
          <div className="row">
            <AddToQueue
              many
              as={{ PAIR: { ...sides, compared: { ...filter, metric: metric.name, change: change.value } } }}
              unfiltered={sides}
            />
            <ExportMenu label="Export this view" sources={{ Cases: exportView }} />
          </div>
        </div>
      )}
      <div className={shown || isElsewhere ? 'cases' : undefined}>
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
            ) : isFiltered(filter) ? (
              <Empty title={`No case that ${change.verb} matches the filter`} />
            ) : (
              <Empty icon={CircleCheck} title={`No case ${change.verb} on ${metric.name}`} />
            )
          }
        />
        {shown && detail(shown)}
        {isElsewhere && (
          <LinkedCase itemKey={key} metric={metric.name} view={linked} rowOf={(data) => itemsOf(data)?.nodes[0]}>
            {detail}
          </LinkedCase>
        )}
      </div>
    </Card>
  );
}
