import './traces.css';
import { CircleAlert, RefreshCw, Waypoints } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { useSubscription } from 'urql';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { client } from '../../api/client.ts';
import { refreshViews } from '../../api/connection.ts';
import { useDrawer } from '../../api/drawer.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { formatDuration } from '../../ui/format.ts';
import { PageHeader } from '../../ui/page.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { Cost, Moment, questionIn } from './cells.tsx';
import { HowToSend } from './how-to-send.tsx';
import { useRefreshWhile } from './refresh.ts';
import { ScoreBadges, ScoreBrief } from './scores.tsx';
import { SearchIndexNotice } from './search-index.tsx';
import { SessionScores } from './session-scores.tsx';
import { TraceFilterBar, useTraceFilter } from './trace-filter.tsx';
import { ScoreOrder, useTraceOrder } from './trace-order.tsx';
import { TraceStatistics } from './trace-statistics.tsx';
import { isWaiting, UnscoredCauses, UnscoredFields } from './unscored.tsx';

const Traces = graphql(
  `query Traces($slug: String!, $filter: TraceFilter, $orderBy: TraceOrder, $first: Int = 100, $after: String) {
    project(slug: $slug) {
      traces(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          traceId name status startTime durationMs costUsd unpricedCalls input userId sessionId
          scores { ...ScoreBrief } unscoredInteractions { ...UnscoredFields }
        }
      }
    }
  }`,
  [ScoreBrief, UnscoredFields],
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

const HOW_TO_SEND = 'Point any OpenTelemetry exporter here, and traces appear as they arrive.';

function Whose({ userId, sessionId }: { userId: string | null; sessionId: string | null }) {
  return (
    <div className="whose">
      {userId && (
        <small className="truncate" title={`User ${userId}`}>
          {userId}
        </small>
      )}
      {sessionId && (
        <small className="truncate" title={`Session ${sessionId}`}>
          {sessionId}
        </small>
      )}
    </div>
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
  // An empty list has no rows to move. It is polled too, for a trace that came before the subscription began.
  const isEmpty = pages.rows?.length === 0;
  const showFirstArrivals = useEffectEvent(() => isEmpty && showArrivals());
  useEffect(() => {
    if (arrival) showFirstArrivals();
  }, [arrival]);
  useRefreshWhile(isEmpty && !filtered, pages.refresh);
  const unscored = pages.rows?.flatMap(({ unscoredInteractions }) => unscoredInteractions) ?? [];
  const hasNewRows = arrival !== undefined && arrival !== shown;
  useRefreshWhile(!hasNewRows && unscored.some(isWaiting), pages.refresh);
  const [help, setHelp] = useDrawer('help');
  async function exportView(format: SchemaType<'FileFormat'>) {
    const { data, error } = await client.query(Export, { slug, format, filter, orderBy });
    return error ?? data?.project?.exportTraces.url;
  }
  return (
    <>
      <PageHeader title="Traces" operation={pages.operation}>
        {hasNewRows && (
          <Button variant="primary" icon={RefreshCw} onClick={showArrivals}>
            Show new traces
          </Button>
        )}
        <ScoreOrder {...order} />
        <AddToQueue many as={{ TRACE: { traces: filter }, SPAN: { traces: filter } }} />
        <ExportMenu sources={{ 'This view': exportView }} />
        <Button onClick={() => setHelp('send')}>Show how to send</Button>
      </PageHeader>
      {help && (
        <Dialog title="Send traces" description={HOW_TO_SEND} shape="wide" onClose={() => setHelp(null)}>
          <HowToSend />
        </Dialog>
      )}
      <TraceFilterBar />
      {filter.search && <SearchIndexNotice onCaughtUp={pages.refresh} />}
      {isUnsorted && (
        <Notice tone="unsure">
          None of these traces has a number for “{orderBy.score}”, so they are not sorted by it.
        </Notice>
      )}
      {filter.sessionId && <SessionScores sessionId={filter.sessionId} />}
      {!isEmpty && <TraceStatistics {...choice} />}
      <UnscoredCauses interactions={unscored} />
      <Table
        label="Traces"
        pages={pages}
        rowKey={({ traceId }) => traceId}
        onOpen={(trace) => navigate(addressOf(trace))}
        columns={[
          {
            header: 'Started',
            width: 140,
            sort: sortOf('start'),
            cell: ({ startTime }) => <Moment time={startTime} />,
          },
          {
            header: 'Name',
            cell: (trace) => (
              <span className="span-name">
                {trace.status === 'ERROR' && <CircleAlert role="img" aria-label="Error" className="span-error" />}
                <Link className="truncate" title={trace.name ?? undefined} to={addressOf(trace)}>
                  {trace.name || 'Unnamed'}
                </Link>
              </span>
            ),
          },
          { header: 'Input', width: '1.25fr', cell: ({ input }) => questionIn(input) },
          {
            header: 'Scores',
            width: '1.6fr',
            sort: scoreSort ? sortOf(scoreSort) : undefined,
            cell: ({ scores, unscoredInteractions }) => (
              <ScoreBadges inRow scores={scores} unscored={unscoredInteractions} />
            ),
          },
          {
            header: 'Duration',
            width: 92,
            numeric: true,
            sort: sortOf('duration'),
            cell: ({ durationMs }) => formatDuration(durationMs),
          },
          {
            header: 'Cost',
            width: 112,
            numeric: true,
            sort: sortOf('cost'),
            cell: ({ costUsd, unpricedCalls }) => <Cost usd={costUsd} isPartial={unpricedCalls > 0} />,
          },
          { header: 'User, session', width: '0.85fr', cell: (trace) => <Whose {...trace} /> },
        ]}
        empty={
          filtered ? (
            <Empty title="No trace meets these filters" />
          ) : (
            <Empty title="No traces yet" icon={Waypoints} action={<HowToSend />}>
              {HOW_TO_SEND}
            </Empty>
          )
        }
      />
    </>
  );
}
