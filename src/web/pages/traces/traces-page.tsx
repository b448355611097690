import './traces.css';
import { RefreshCw, Waypoints } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { useSubscription } from 'urql';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { client } from '../../api/client.ts';
import { refreshViews } from '../../api/connection.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { formatDuration } from '../../ui/format.ts';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Value } from '../../ui/value.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { Cost, questionIn } from './cells.tsx';
import { ScoreBadges, ScoreBrief } from './scores.tsx';
import { SearchIndexNotice } from './search-index.tsx';
import { SessionScores } from './session-scores.tsx';
import { TraceFilterBar, useTraceFilter } from './trace-filter.tsx';
import { ScoreOrder, useTraceOrder } from './trace-order.tsx';
import { TraceStatistics } from './trace-statistics.tsx';

const Traces = graphql(
  `query Traces($slug: String!, $filter: TraceFilter, $orderBy: TraceOrder, $first: Int = 100, $after: String) {
    project(slug: $slug) {
      traces(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { traceId name status startTime durationMs costUsd unpricedCalls input scores { ...ScoreBrief } liveInteraction { results { status } } }
      }
    }
  }`,
  [ScoreBrief],
);
const Export = graphql(`
  query ExportTraces($slug: String!, $format: FileFormat!, $filter: TraceFilter, $orderBy: TraceOrder) {
    project(slug: $slug) { exportTraces(format: $format, filter: $filter, orderBy: $orderBy) { url } }
  }
`);
const Arrivals = graphql(`
  subscription TraceArrivals($projectId: ID!, $filter: TraceFilter) {
    traceReceived(projectId: $projectId, filter: $filter) { traceId spanCount }
  }
`);

function HowToSend() {
  const variables = [
    `OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=${location.origin}/v1/traces`,
    `OTEL_EXPORTER_OTLP_TRACES_HEADERS=x-project-slug=${useProject().slug}`,
  ];
  return (
    <Empty title="No traces yet" icon={Waypoints} action={<Value value={variables.join('\n')} />}>
      Point any OpenTelemetry exporter here, and they appear as they arrive.
    </Empty>
  );
}

export function TracesPage() {
  const { id: projectId, slug, path } = useProject();
  const choice = useTraceFilter();
  const { filter } = choice;
  const order = useTraceOrder();
  const { orderBy, sortOf, scoreSort } = order;
  const pages = usePages(Traces, { slug, filter, orderBy }, (data) => data.project?.traces);
  // New traces appear only when the reader asks, so that rows do not move under the reader.
  const [{ data: arrival }] = useSubscription({ query: Arrivals, variables: { projectId, filter } });
  const [shown, setShown] = useState<typeof arrival>();
  const navigate = useNavigate();
  const filtered = Object.values(filter).some(Boolean);
  // Traces that lack the score come last, so the first one tells.
  const isUnsorted =
    orderBy.score && pages.rows?.[0]?.scores.every(({ name, value }) => name !== orderBy.score || value === null);
  const addressOf = ({ traceId }: { traceId: string }) => `${path}/traces/${traceId}`;
  function showArrivals() {
    setShown(arrival);
    refreshViews();
  }
  async function exportView(format: SchemaType<'FileFormat'>) {
    const { data, error } = await client.query(Export, { slug, format, filter, orderBy });
    return error ?? data?.project?.exportTraces.url;
  }
  return (
    <>
      <PageHeader title="Traces" operation={pages.operation}>
        {arrival && arrival !== shown && (
          <Button variant="primary" icon={RefreshCw} onClick={showArrivals}>
            Show new traces
          </Button>
        )}
        <ScoreOrder {...order} />
        <AddToQueue many as={{ TRACE: { traces: filter }, SPAN: { traces: filter } }} />
        <ExportMenu sources={{ 'This view': exportView }} />
      </PageHeader>
      <TraceFilterBar />
      {filter.search && <SearchIndexNotice onCaughtUp={pages.refresh} />}
      {isUnsorted && (
        <Notice tone="unsure">
          None of these traces has a number for “{orderBy.score}”, so they are not sorted by it.
        </Notice>
      )}
      {filter.sessionId && <SessionScores sessionId={filter.sessionId} />}
      {pages.rows?.length !== 0 && <TraceStatistics {...choice} />}
      <Table
        label="Traces"
        pages={pages}
        rowKey={({ traceId }) => traceId}
        onOpen={(trace) => navigate(addressOf(trace))}
        columns={[
          { header: 'Started', width: 115, sort: sortOf('start'), cell: ({ startTime }) => <Ago time={startTime} /> },
          { header: 'Name', cell: (trace) => <Link to={addressOf(trace)}>{trace.name || 'Unnamed'}</Link> },
          { header: 'Input', width: '1.8fr', cell: ({ input }) => questionIn(input) },
          {
            header: 'Scores',
            width: '1.7fr',
            sort: scoreSort ? sortOf(scoreSort) : undefined,
            cell: ({ scores, liveInteraction }) => <ScoreBadges scores={scores} results={liveInteraction?.results} />,
          },
          { header: 'Status', width: 90, cell: ({ status }) => status !== 'UNSET' && <StatusBadge status={status} /> },
          {
            header: 'Duration',
            width: 100,
            numeric: true,
            sort: sortOf('duration'),
            cell: ({ durationMs }) => formatDuration(durationMs),
          },
          {
            header: 'Cost',
            width: 120,
            numeric: true,
            sort: sortOf('cost'),
            cell: ({ costUsd, unpricedCalls }) => <Cost usd={costUsd} isPartial={unpricedCalls > 0} />,
          },
        ]}
        empty={filtered ? <Empty title="No trace meets these filters" /> : <HowToSend />}
      />
    </>
  );
}
