import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { client } from '../../api/client.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useSort } from '../../api/sorting.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { Select } from '../../ui/form.tsx';
import { answerOrCalls, formatCost, formatDuration, oneLine, sentenceCase } from '../../ui/format.ts';
import { ItemFilterFields, useItemFilter } from '../../ui/item-filter.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { AddOutputs } from './add-outputs.tsx';
import type { Experiment } from './experiment.ts';
import { OutputDrawer, useOpenOutput } from './output-drawer.tsx';
import { OrderChoice, OUTPUT_SORTS, orderOf } from './output-order.tsx';

const ExperimentOutputs = graphql(`
  query ExperimentOutputs($id: ID!, $filter: OutputFilter, $orderBy: OutputOrder!, $first: Int = 200, $after: String) {
    node(id: $id) {
      __typename
      ... on Experiment {
        outputs(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
          totalCount
          pageInfo { hasNextPage endCursor }
          nodes { trial status answer toolCalls { name arguments } error latencyMs costUsd item { key input } }
        }
      }
    }
  }
`);

const Export = graphql(`
  query ExportOutputs($id: ID!, $format: FileFormat!, $filter: OutputFilter, $orderBy: OutputOrder!) {
    node(id: $id) { __typename ... on Experiment { exportOutputs(format: $format, filter: $filter, orderBy: $orderBy) { url warnings } } }
  }
`);

const STATUSES = ['OK', 'FAILED', 'MISSING', 'ABANDONED'] as const;

export function Outputs({ experiment }: { experiment: Experiment }) {
  const [asked, setStatus] = useParam('status', 'ALL');
  const open = useOpenOutput();
  const sort = useSort(OUTPUT_SORTS);
  const orderBy = orderOf(sort.orderBy);
  const [trial, setTrial] = useParam('inTrial');
  const status = STATUSES.find((each) => each === asked);
  const labelOf = (value: string) => (value === 'MISSING' && experiment.earlyStop?.savedTasks ? 'NOT_RUN' : value);
  const filter = { status: status && [status], trial: Number(trial) || undefined, ...useItemFilter() };
  const trials = Array.from({ length: experiment.trials }, (_, at) => String(at + 1));
  const pages = usePages(
    ExperimentOutputs,
    { id: experiment.id, filter, orderBy },
    ({ node }) => node?.__typename === 'Experiment' && node.outputs,
  );
  async function exportView(format: SchemaType<'FileFormat'>) {
    // The file leaves out missing outputs unless they are named, but the list shows them.
    const shown = { ...filter, status: filter.status ?? [...STATUSES] };
    const { data, error } = await client.query(Export, { id: experiment.id, format, filter: shown, orderBy });
    return data?.node?.__typename === 'Experiment' ? data.node.exportOutputs : error;
  }
  return (
    <>
      <div className="row spread">
        <Segmented
          label="Outputs to show"
          value={asked}
          onChange={setStatus}
          options={['ALL', ...STATUSES].map((value) => ({
            value,
            label: value === 'OK' ? 'Answered' : sentenceCase(labelOf(value)),
          }))}
        />
        <div className="row">
          {trials.length > 1 && (
            <Select
              inline
              label="Trial"
              value={trial}
              onChange={setTrial}
              options={[{ value: '', label: 'Any' }, ...trials]}
            />
          )}
          <OrderChoice value={orderBy} />
          <AddOutputs experiment={experiment} />
        </div>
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
        onOpen={(row) => open(row)}
        columns={[
          { header: 'Status', width: 104, cell: (row) => <StatusBadge status={labelOf(row.status)} /> },
          { header: 'Item', cell: ({ item, trial }) => item.key + (experiment.trials > 1 ? ` #${trial}` : '') },
          { header: 'Input', width: '2fr', cell: ({ item }) => oneLine(item.input) },
          { header: 'Output', width: '2fr', cell: (row) => oneLine(row.error ?? answerOrCalls(row)) },
          {
            header: 'Latency',
            sort: sort.sortOf('LATENCY'),
            width: 100,
            numeric: true,
            cell: ({ latencyMs }) => formatDuration(latencyMs),
          },
          {
            header: 'Cost',
            sort: sort.sortOf('COST'),
            width: 100,
            numeric: true,
            cell: ({ costUsd }) => formatCost(costUsd),
          },
        ]}
        empty={<Empty title="No output matches" />}
      />
      <OutputDrawer experiment={experiment} />
    </>
  );
}
