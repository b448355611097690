import { FlaskConical, GitCompareArrows, Plus } from 'lucide-react';
import { useEffect, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useSetParams } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { formatCount, formatDuration, formatInterval, formatScore } from '../../ui/format.ts';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { compareTickedPath } from '../compare/change.tsx';
import { ExperimentStatus } from './early-stop.tsx';
import { againstOf, totalCostOf } from './experiment.ts';
import { ExperimentFilterFields, useExperimentFilter } from './experiment-filter.tsx';
import { NewExperiment } from './new-experiment.tsx';

const POLL_MS = 3_000;

const Experiments = graphql(`
  query Experiments($slug: String!, $filter: ExperimentFilter, $orderBy: ExperimentOrder, $after: String) {
    project(slug: $slug) {
      experiments(filter: $filter, orderBy: $orderBy, first: 50, after: $after) {
        totalCount
        pageInfo { hasNextPage endCursor }
        nodes {
          id name status scoredNothing createdAt itemCount outputCount stoppedEarly earlyStop { itemsCounted }
          aliases { name } dataset { name } datasetVersion { number } usage { p95LatencyMs totalCostUsd pricedOutputs }
          runs { name pairwise baseline { name } summary { mean interval { low high } } }
        }
      }
    }
  }
`);

/** `sort` is "created", "name" or "metric:NAME". */
function orderOf(sort: string, direction: 'ASC' | 'DESC') {
  if (sort.startsWith('metric:')) return { field: 'METRIC', metric: sort.slice('metric:'.length), direction } as const;
  return { field: sort === 'name' ? 'NAME' : 'CREATED_AT', direction } as const;
}

export function ExperimentsPage() {
  const { slug, path } = useProject();
  const navigate = useNavigate();
  const setParams = useSetParams();
  const filter = useExperimentFilter();
  const [sort] = useParam('sort', 'created');
  const direction = useParam('order')[0] === 'asc' ? 'ASC' : 'DESC';
  const [picked, setPicked] = useState<string[]>([]);
  const [creating, setCreating] = useState(false);
  const pages = usePages(
    Experiments,
    { slug, filter, orderBy: orderOf(sort, direction) },
    (data) => data.project?.experiments,
  );
  const running = pages.rows?.some(({ status }) => status === 'RUNNING');
  useEffect(() => {
    const timer = running ? setTimeout(pages.refresh, POLL_MS) : undefined;
    return () => clearTimeout(timer);
  });

  type Row = NonNullable<typeof pages.rows>[number];
  const sortBy = (field: string): Column<Row>['sort'] => ({
    direction: field === sort ? direction : undefined,
    toggle: () =>
      setParams({ sort: field, order: (field === sort ? direction === 'DESC' : field === 'name') ? 'asc' : null }),
  });
  const isWinRate = (metric: string) =>
    pages.rows?.some(({ runs }) => runs.some(({ name, pairwise }) => pairwise && name === metric));
  const metrics = [
    ...new Set(
      pages.rows?.flatMap(({ runs }) => runs.filter(({ summary }) => summary.mean !== null).map(({ name }) => name)),
    ),
  ].sort();
  const columns: Column<Row>[] = [
    {
      header: 'Name',
      width: '2.1fr',
      sort: sortBy('name'),
      cell: (row) => (
        <span className="row unbroken">
          <input
            type="checkbox"
            aria-label={`Compare ${row.name}`}
            checked={picked.includes(row.id)}
            onChange={({ target }) =>
              setPicked(target.checked ? [...picked, row.id] : picked.filter((id) => id !== row.id))
            }
          />
          <Link className="truncate" to={row.id} title={row.name}>
            {row.name}
          </Link>
          {row.aliases.map(({ name }) => (
            <Badge key={name}>{name}</Badge>
          ))}
        </span>
      ),
    },
    { header: 'Status', width: 146, cell: (row) => <ExperimentStatus {...row} /> },
    { header: 'Dataset', width: 140, cell: (row) => `${row.dataset.name} v${row.datasetVersion.number}` },
    { header: 'Created', width: 110, sort: sortBy('created'), cell: ({ createdAt }) => <Ago time={createdAt} /> },
    ...metrics.map(
      (metric): Column<Row> => ({
        header: metric,
        width: isWinRate(metric) ? 170 : Math.min(170, Math.max(76, metric.length * 6.5 + 34)),
        numeric: true,
        // Win rates against different baselines have no order.
        sort: isWinRate(metric) ? undefined : sortBy(`metric:${metric}`),
        cell({ runs }) {
          const run = runs.find(({ name }) => name === metric);
          const summary = run?.summary;
          return (
            <span title={summary && `95% interval ${formatInterval(summary.interval)}`}>
              {formatScore(summary?.mean)}
              {run?.pairwise && summary?.mean !== null && <small> {againstOf(run)}</small>}
            </span>
          );
        },
      }),
    ),
    {
      header: 'Items',
      width: pages.rows?.some(({ stoppedEarly }) => stoppedEarly) ? 130 : 80,
      numeric: true,
      cell: ({ itemCount, stoppedEarly, earlyStop }) =>
        `${stoppedEarly && earlyStop ? `${formatCount(earlyStop.itemsCounted)} of ` : ''}${formatCount(itemCount)}`,
    },
    { header: 'p95 latency', width: 100, numeric: true, cell: ({ usage }) => formatDuration(usage.p95LatencyMs) },
    { header: 'Total cost', width: 100, numeric: true, cell: totalCostOf },
  ];
  return (
    <>
      <PageHeader title="Experiments" operation={pages.operation}>
        <Button needs="WRITE" variant="primary" icon={Plus} onClick={() => setCreating(true)}>
          New experiment
        </Button>
      </PageHeader>
      <div className="row spread">
        <ExperimentFilterFields />
        <Button
          icon={GitCompareArrows}
          disabled={picked.length === 0}
          onClick={() => navigate(compareTickedPath(path, picked))}
        >
          {picked.length === 0
            ? 'Tick to compare'
            : picked.length === 1
              ? 'Compare with its baseline'
              : `Compare these ${picked.length}`}
        </Button>
      </div>
      <Table
        label="Experiments"
        pages={pages}
        columns={columns}
        rowKey={({ id }) => id}
        onOpen={({ id }) => navigate(id)}
        empty={
          <Empty
            icon={FlaskConical}
            title={Object.values(filter).some(Boolean) ? 'No experiment matches' : 'No experiments yet'}
          >
            An experiment holds what one version of your application answered. Upload its outputs, or call{' '}
            <code>runExperiment</code> from your code.
          </Empty>
        }
      />
      {creating && <NewExperiment datasetId={filter.datasetId ?? ''} onClose={() => setCreating(false)} />}
    </>
  );
}
