import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { client } from '../../api/client.ts';
import { useParam, useSetParams } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { formatCost, formatDuration, oneLine, sentenceCase } from '../../ui/format.ts';
import { ItemFilterFields, useItemFilter } from '../../ui/item-filter.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import type { Experiment } from './experiment.ts';
import { OutputDrawer } from './output-drawer.tsx';

const ExperimentOutputs = graphql(`
  query ExperimentOutputs($id: ID!, $filter: OutputFilter, $first: Int = 200, $after: String) {
    node(id: $id) {
      __typename
      ... on Experiment {
        outputs(filter: $filter, first: $first, after: $after) {
          totalCount
          pageInfo { hasNextPage endCursor }
          nodes { trial status answer error latencyMs costUsd item { key input } }
        }
      }
    }
  }
`);

const Export = graphql(`
  query ExportOutputs($id: ID!, $format: FileFormat!, $filter: OutputFilter) {
    node(id: $id) { __typename ... on Experiment { exportOutputs(format: $format, filter: $filter) { url } } }
  }
`);

const TROUBLES = ['FAILED', 'MISSING', 'ABANDONED'] as const;

export function Outputs({ experiment }: { experiment: Experiment }) {
  const [asked, setStatus] = useParam('status', 'ALL');
  const setParams = useSetParams();
  const status = TROUBLES.find((each) => each === asked);
  const labelOf = (value: string) => (value === 'MISSING' && experiment.earlyStop?.savedTasks ? 'NOT_RUN' : value);
  const filter = { status: status && [status], ...useItemFilter() };
  const pages = usePages(
    ExperimentOutputs,
    { id: experiment.id, filter },
    ({ node }) => node?.__typename === 'Experiment' && node.outputs,
  );
  async function exportView(format: SchemaType<'FileFormat'>) {
    const { data, error } = await client.query(Export, { id: experiment.id, format, filter });
    return data?.node?.__typename === 'Experiment' ? data.node.exportOutputs.url : error;
  }
  return (
    <>
      <div className="row">
        <Segmented
          label="Outputs to show"
          value={asked}
          onChange={setStatus}
          options={['ALL', ...TROUBLES].map((value) => ({ value, label: sentenceCase(labelOf(value)) }))}
        />
      </div>
      <div className="row spread">
        <div className="row">
          <ItemFilterFields label="Search outputs" id={experiment.id} />
        </div>
        <div className="row">
          <AddToQueue many as={{ RESULT: { experimentId: experiment.id, outputs: filter } }} />
          <ExportMenu label="Export this view" sources={{ Outputs: exportView }} />
        </div>
      </div>
      <Table
        label="Outputs"
        pages={pages}
        rowKey={({ item, trial }) => `${trial} ${item.key}`}
        onOpen={({ item, trial }) => setParams({ item: item.key, trial: trial > 1 ? String(trial) : null })}
        columns={[
          { header: 'Status', width: 104, cell: (row) => <StatusBadge status={labelOf(row.status)} /> },
          { header: 'Item', cell: ({ item, trial }) => item.key + (experiment.trials > 1 ? ` #${trial}` : '') },
          { header: 'Input', width: '2fr', cell: ({ item }) => oneLine(item.input) },
          { header: 'Output', width: '2fr', cell: ({ answer, error }) => oneLine(error ?? answer) },
          { header: 'Latency', width: 90, numeric: true, cell: ({ latencyMs }) => formatDuration(latencyMs) },
          { header: 'Cost', width: 100, numeric: true, cell: ({ costUsd }) => formatCost(costUsd) },
        ]}
        empty={<Empty title="No output matches" />}
      />
      <OutputDrawer experiment={experiment} />
    </>
  );
}
