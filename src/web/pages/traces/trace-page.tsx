import './traces.css';
import { useEffect } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { counted, formatCostSum, formatCount, formatDuration, formatMoment } from '../../ui/format.ts';
import { Card, Facts, PageHeader } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, ErrorState, Loading, Notice, QueryState } from '../../ui/states.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { ReviewFields } from '../reviews/review.ts';
import { TryButton } from '../settings/try-dialog.tsx';
import { sessionAddress } from './cells.tsx';
import { ErrorsAndSkips, LiveResultFields, ScoreButton } from './live-results.tsx';
import { PromoteButton } from './promote-dialog.tsx';
import { ScoreFields, ScoreList } from './scores.tsx';
import { SessionWait, WhatWasJudged } from './session-scores.tsx';
import { SpanDetails } from './span-details.tsx';
import { TraceReviews } from './trace-reviews.tsx';
import { SpanBar, Waterfall } from './waterfall.tsx';

const TraceFields = graphql(
  `fragment TraceFields on Trace {
    id traceId name status ended startTime durationMs spanCount input output inputTokens outputTokens costUsd
    unpricedCalls environment release userId sessionId tags whyNotScored liveNote sessionDueAt
    binding { error itemKey experiment { id name } }
    scores { ...ScoreFields } reviews { ...ReviewFields } resolution { status }
    liveInteractions { id subject spanId judgeStatus scores { ...ScoreFields } results { ...LiveResultFields } }
  }`,
  [ScoreFields, ReviewFields, LiveResultFields],
);
const OneTrace = graphql(
  `query Trace($slug: String!, $traceId: String!) { project(slug: $slug) { trace(traceId: $traceId) { ...TraceFields } } }`,
  [TraceFields],
);
const Spans = graphql(
  `query Spans($slug: String!, $traceId: String!, $after: String) {
    project(slug: $slug) {
      trace(traceId: $traceId) { spans(first: 10000, after: $after) { pageInfo { hasNextPage endCursor } nodes { ...SpanBar } } }
    }
  }`,
  [SpanBar],
);
const DeleteTrace = graphql('mutation DeleteTrace($id: ID!) { deleteTrace(id: $id) { deletedId } }');

type Trace = ResultOf<typeof TraceFields>;

function TraceFacts({ trace }: { trace: Trace }) {
  const { path } = useProject();
  const alike = (filter: string, value: string | null) =>
    value && <Link to={`${path}/traces?${new URLSearchParams({ [filter]: value })}`}>{value}</Link>;
  const { experiment, itemKey } = trace.binding ?? {};
  const unpriced = trace.unpricedCalls > 0 ? ` (${counted(trace.unpricedCalls, 'call')} unpriced)` : '';
  return (
    <Facts
      facts={{
        Status: trace.ended ? <StatusBadge status={trace.status} /> : <Badge tone="unsure">No root span yet</Badge>,
        Started: formatMoment(trace.startTime),
        Duration: formatDuration(trace.durationMs),
        Tokens:
          trace.inputTokens !== null && `${formatCount(trace.inputTokens)} in, ${formatCount(trace.outputTokens)} out`,
        Cost: formatCostSum(trace.costUsd, trace.unpricedCalls > 0) + unpriced,
        Environment: alike('environment', trace.environment),
        Release: alike('release', trace.release),
        User: alike('userId', trace.userId),
        Session: trace.sessionId && <Link to={sessionAddress(path, trace.sessionId)}>{trace.sessionId}</Link>,
        Tags: trace.tags.join(', ') || null,
        Experiment: experiment && <Link to={`${path}/experiments/${experiment.id}`}>{experiment.name}</Link>,
        Case: itemKey,
      }}
    />
  );
}

/** The trace's own scores come first, and then each scoring of the trace, of a span or of its session. */
function TraceScores({ trace, spans }: { trace: Trace; spans: { spanId: string; name: string }[] }) {
  const { traceId, sessionId, liveInteractions } = trace;
  const shownBelow = new Set(liveInteractions.flatMap(({ scores }) => scores.map(({ id }) => id)));
  const explained = liveInteractions.some(({ subject }) => subject === 'TRACE' || subject === 'INTERACTION');
  const actions = (
    <>
      <TryButton stored={{ trace: { traceId } }} />
      <ScoreButton label="Score trace" subjects={{ traceIds: [traceId] }} />
      {sessionId && <ScoreButton label="Score session" subjects={{ sessionIds: [sessionId] }} />}
    </>
  );
  return (
    <Card title="Scores" actions={actions}>
      <Notice>{explained ? trace.liveNote : trace.whyNotScored}</Notice>
      <SessionWait dueAt={trace.sessionDueAt} scored={liveInteractions.some(({ subject }) => subject === 'SESSION')} />
      <ScoreList scores={trace.scores.filter(({ id }) => !shownBelow.has(id))} />
      {liveInteractions.map(({ id, subject, spanId, judgeStatus, scores, results }) => (
        <div key={id} className="stack">
          <div className="row spread">
            <h3>
              The {subject.toLowerCase()}{' '}
              {spanId && `“${spans.find((span) => span.spanId === spanId)?.name ?? spanId}”`}{' '}
              {judgeStatus !== 'SCORED' && <StatusBadge status={judgeStatus} />}
            </h3>
            <div className="row">
              <WhatWasJudged interactionId={id} />
              {results.some(({ status }) => status !== 'SCORED') && (
                <ScoreButton label="Score again" subjects={{ interactionIds: [id] }} />
              )}
            </div>
          </div>
          <ErrorsAndSkips results={results} />
          <ScoreList scores={scores} />
        </div>
      ))}
    </Card>
  );
}

function TraceBody({ trace }: { trace: Trace }) {
  const { traceId, spanCount } = trace;
  const spans = usePages(Spans, { slug: useProject().slug, traceId }, (data) => data.project?.trace?.spans);
  const outgrown = spans.rows !== undefined && !spans.hasMore && spans.rows.length < spanCount;
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each new count.
  useEffect(() => {
    if (outgrown) spans.refresh();
  }, [outgrown, spanCount]);
  useEffect(() => {
    if (spans.hasMore) spans.loadMore();
  });
  const root = spans.rows?.find(({ parentSpanId }) => !parentSpanId) ?? spans.rows?.[0];
  const [spanId, select] = useParam('span', root?.spanId);

  if (!spans.rows) return spans.error ? <ErrorState message={spans.error} onRetry={spans.refresh} /> : <Loading />;
  return (
    <div className="trace-columns">
      <div className="stack">
        <Waterfall spans={spans.rows} selectedId={spanId} onSelect={select} />
        <TraceScores trace={trace} spans={spans.rows} />
        <TraceReviews id={trace.id} spanId={spanId} reviews={trace.reviews} status={trace.resolution.status} />
      </div>
      <SpanDetails traceId={traceId} spanId={spanId} whole={spanId === root?.spanId ? trace : undefined} />
    </div>
  );
}

export function TracePage() {
  const { slug, path } = useProject();
  const { traceId = '' } = useParams();
  const view = useView(OneTrace, { slug, traceId }, { pollMs: 5_000 });
  const trace = view.data?.project?.trace;
  const navigate = useNavigate();
  return (
    <>
      <PageHeader
        title={trace?.name ?? 'Trace'}
        parent={{ to: `${path}/traces`, label: 'Traces' }}
        description={<code>{traceId}</code>}
        operation={view.operation}
      >
        {trace && <AddToQueue as={{ TRACE: { traceIds: [traceId] } }} />}
        {trace && <PromoteButton source={{ traceId }} input={trace.input} answer={trace.output} />}
        {trace && (
          <RemoveButton
            mutation={DeleteTrace}
            id={trace.id}
            what="this trace"
            description="Its spans go with it. Its scores and reviews stay, as do the text that was judged and test cases made from it."
            onDone={() => navigate(`${path}/traces`)}
          />
        )}
      </PageHeader>
      <QueryState view={view}>
        {() =>
          trace ? (
            <>
              <TraceFacts trace={trace} />
              <Notice tone="unsure">{trace.binding?.error}</Notice>
              <TraceBody key={traceId} trace={trace} />
            </>
          ) : (
            <Empty title="This trace is not here">It has not arrived yet, or it has been removed.</Empty>
          )
        }
      </QueryState>
    </>
  );
}
