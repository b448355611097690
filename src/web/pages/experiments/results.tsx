import { CircleCheck, PenLine } from 'lucide-react';
import { useState } from 'react';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { client } from '../../api/client.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam, useSetParams } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useSort } from '../../api/sorting.ts';
import { Button } from '../../ui/button.tsx';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { Select } from '../../ui/form.tsx';
import { answerOrCalls, formatCount, oneLine } from '../../ui/format.ts';
import { ItemFilterFields, isFiltered, useItemFilter } from '../../ui/item-filter.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { NewAudit } from '../live/new-audit.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { RunAgreement } from '../reviews/people-agreement.tsx';
import type { Experiment, Run } from './experiment.ts';
import { ManualScoring } from './manual-scoring.tsx';
import { OutputDrawer, useOpenOutput } from './output-drawer.tsx';
import { OrderChoice, OUTPUT_SORTS, orderOf } from './output-order.tsx';
import { ResultBadge } from './result-badge.tsx';

const RunResults = graphql(`
  query RunResults($run: ID!, $filter: ResultFilter, $orderBy: ResultOrder!, $first: Int = 200, $after: String) {
    node(id: $run) {
      __typename
      ... on EvaluationRun {
        results(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
          totalCount
          pageInfo { hasNextPage endCursor }
          nodes { trial status score passed label explanation item { key input } output { answer toolCalls { name arguments } error } baselineOutput { answer toolCalls { name arguments } error } }
        }
      }
    }
  }
`);

const Export = graphql(`
  query ExportResults($id: ID!, $format: FileFormat!, $metric: String!, $filter: ResultFilter, $orderBy: ResultOrder!) {
    node(id: $id) {
      __typename
      ... on Experiment { exportResults(format: $format, metric: $metric, filter: $filter, orderBy: $orderBy) { url warnings } }
    }
  }
`);

type Row = Extract<ResultOf<typeof RunResults>['node'], { __typename: 'EvaluationRun' }>['results']['nodes'][number];

const BASELINE_COLUMN: Column<Row> = {
  header: 'Baseline',
  cell: ({ baselineOutput }) => oneLine(baselineOutput?.error ?? answerOrCalls(baselineOutput)),
};

const FILTERS: Record<string, SchemaType<'ResultFilter'>> = {
  All: {},
  Failed: { passed: false },
  Passed: { passed: true },
  Errors: { status: ['ERROR'] },
  Skipped: { status: ['SKIPPED'] },
  Flaky: { flaky: true },
};

export function Results({ experiment, run }: { experiment: Experiment; run: Run }) {
  const [show, setShow] = useParam('show', 'All');
  const setParams = useSetParams();
  const [filling, setFilling] = useDrawer('byHand');
  const [auditing, setAuditing] = useState(false);
  const itemFilter = useItemFilter();
  const [label, setLabel] = useParam('label');
  const filter = { ...FILTERS[show], label: label || undefined, ...itemFilter };
  const open = useOpenOutput();
  const sort = useSort({ SCORE: 'ASC', ...OUTPUT_SORTS });
  const orderBy = orderOf(sort.orderBy);
  const pages = usePages(
    RunResults,
    { run: run.id, filter, orderBy },
    ({ node }) => node?.__typename === 'EvaluationRun' && node.results,
  );
  const filters = Object.keys(FILTERS).filter((name) => name !== 'Flaky' || experiment.trials > 1);
  const labels = [...new Set([label, ...(pages.rows ?? []).map((row) => row.label ?? '')])].filter(Boolean).sort();
  const left = run.total - run.summary.scored - run.summary.skipped - run.summary.errors;
  // A pairwise run has a column more, and its reasons must stay in view.
  const textWidth = run.pairwise ? '1fr' : '2fr';
  async function exportView(format: SchemaType<'FileFormat'>) {
    const { data, error } = await client.query(Export, {
      id: experiment.id,
      format,
      metric: run.name,
      // An export with no condition also has the outputs that this run has no result for.
      filter: { status: ['SCORED', 'SKIPPED', 'ERROR'], ...filter },
      orderBy,
    });
    return data?.node?.__typename === 'Experiment' ? data.node.exportResults : error;
  }
  function startFilling() {
    // Which metric is shown unless named depends on the scores, which are about to change.
    setParams({ metric: run.name });
    setFilling('yes');
  }
  return (
    <>
      <div className="row spread">
        <Segmented
          label="Results to show"
          value={show}
          onChange={setShow}
          options={filters.map((value) => ({ value, label: value }))}
        />
        <div className="row">
          {labels.length > 0 && (
            <Select
              inline
              label="Label"
              value={label}
              onChange={setLabel}
              options={[{ value: '', label: 'Any' }, ...labels]}
            />
          )}
          <OrderChoice scored value={orderBy} />
          {run.source === 'HUMAN' && left > 0 ? (
            <Button needs="REVIEW" variant="primary" icon={PenLine} onClick={startFilling}>
              Score by hand, {formatCount(left)} left
            </Button>
          ) : (
            run.summary.scored > 0 && (
              <Button needs="WRITE" onClick={() => setAuditing(true)}>
                Audit
              </Button>
            )
          )}
        </div>
      </div>
      <div className="row spread">
        <div className="row">
          <ItemFilterFields label="Search results" id={experiment.id} />
        </div>
        <div className="row">
          <AddToQueue many as={{ RESULT: { runId: run.id, results: filter } }} />
          <ExportMenu label="Export this view" sources={{ Results: exportView }} />
        </div>
      </div>
      {run.source === 'HUMAN' && <RunAgreement runId={run.id} />}
      <Table
        label={`Results of ${run.name}`}
        pages={pages}
        rowKey={({ item, trial }) => `${trial} ${item.key}`}
        onOpen={(row) => open(row)}
        columns={[
          {
            header: 'Result',
            width: 120,
            sort: sort.sortOf('SCORE'),
            cell: (result) => <ResultBadge result={result} pairwise={run.pairwise} />,
          },
          { header: 'Item', cell: ({ item, trial }) => item.key + (experiment.trials > 1 ? ` #${trial}` : '') },
          { header: 'Input', width: textWidth, cell: ({ item }) => oneLine(item.input) },
          { header: 'Output', width: textWidth, cell: ({ output }) => oneLine(output.error ?? answerOrCalls(output)) },
          ...(run.pairwise ? [BASELINE_COLUMN] : []),
          {
            header: 'Why',
            width: '2fr',
            cell: ({ explanation }) => <span className="muted">{oneLine(explanation)}</span>,
          },
        ]}
        empty={
          <Empty
            icon={CircleCheck}
            title={show === 'All' && !label && !isFiltered(itemFilter) ? 'No results yet' : 'No result matches'}
          />
        }
      />
      <OutputDrawer experiment={experiment} firstRunId={run.id} />
      {auditing && <NewAudit name={run.name} runId={run.id} onClose={() => setAuditing(false)} />}
      {filling && run.source === 'HUMAN' && (
        <ManualScoring experiment={experiment} run={run} onClose={() => setFilling(null)} />
      )}
    </>
  );
}
