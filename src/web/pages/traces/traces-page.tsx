import './traces.css';
import { RefreshCw, Waypoints } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { useSubscription } from 'urql';
import type { Json } from '../../../base/json.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { refreshViews } from '../../api/connection.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { formatCost, formatDuration, oneLine } from '../../ui/format.ts';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { isObject, Value } from '../../ui/value.tsx';
import { ScoreBadges, ScoreBrief } from './scores.tsx';
import { TraceFilterBar, useTraceFilter } from './trace-filter.tsx';
import { TraceStatistics } from './trace-statistics.tsx';

const Traces = graphql(
  `query Traces($slug: String!, $filter: TraceFilter, $first: Int = 100, $after: String) {
    project(slug: $slug) {
      traces(filter: $filter, first: $first, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { traceId name status startTime durationMs costUsd input scores { ...ScoreBrief } liveInteraction { results { status } } }
      }
    }
  }`,
  [ScoreBrief],
);
const Arrivals = graphql(`
  subscription TraceArrivals($projectId: ID!, $filter: TraceFilter) {
    traceReceived(projectId: $projectId, filter: $filter) { traceId spanCount }
  }
`);

/** Conversations all begin with the same system prompt, so the user's last message tells them apart. */
function questionIn(input: Json) {
  const asked = Array.isArray(input) ? input.filter(isObject).filter(({ role }) => role === 'user') : [];
  return asked.at(-1)?.content ?? input;
}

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
  const pages = usePages(Traces, { slug, filter }, (data) => data.project?.traces);
  // New traces appear only when the reader asks, so that rows do not move under the reader.
  const [{ data: arrival }] = useSubscription({ query: Arrivals, variables: { projectId, filter } });
  const [shown, setShown] = useState<typeof arrival>();
  const navigate = useNavigate();
  const filtered = Object.values(filter).some(Boolean);
  const addressOf = ({ traceId }: { traceId: string }) => `${path}/traces/${traceId}`;
  function showArrivals() {
    setShown(arrival);
    refreshViews();
  }
  return (
    <>
      <PageHeader title="Traces" operation={pages.operation}>
        {arrival && arrival !== shown && (
          <Button variant="primary" icon={RefreshCw} onClick={showArrivals}>
            Show new traces
          </Button>
        )}
      </PageHeader>
      <TraceFilterBar />
      {pages.rows?.length !== 0 && <TraceStatistics {...choice} />}
      <Table
        label="Traces"
        pages={pages}
        rowKey={({ traceId }) => traceId}
        onOpen={(trace) => navigate(addressOf(trace))}
        columns={[
          { header: 'Started', width: 115, cell: ({ startTime }) => <Ago time={startTime} /> },
          { header: 'Name', cell: (trace) => <Link to={addressOf(trace)}>{trace.name || 'Unnamed'}</Link> },
          { header: 'Input', width: '2fr', cell: ({ input }) => oneLine(questionIn(input)) },
          {
            header: 'Scores',
            width: '2.2fr',
            cell: ({ scores, liveInteraction }) => <ScoreBadges scores={scores} results={liveInteraction?.results} />,
          },
          { header: 'Status', width: 90, cell: ({ status }) => status !== 'UNSET' && <StatusBadge status={status} /> },
          { header: 'Duration', width: 90, numeric: true, cell: ({ durationMs }) => formatDuration(durationMs) },
          { header: 'Cost', width: 95, numeric: true, cell: ({ costUsd }) => formatCost(costUsd) },
        ]}
        empty={filtered ? <Empty title="No trace meets these filters" /> : <HowToSend />}
      />
    </>
  );
}
