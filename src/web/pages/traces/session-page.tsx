import './traces.css';
import { useEffect, useEffectEvent, useRef } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Conversation, MessageFields } from '../../ui/conversation.tsx';
import { counted, formatCostSum, formatCount, formatDuration, formatScore, formatTime } from '../../ui/format.ts';
import { Card, Facts, PageHeader } from '../../ui/page.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { Cost, Moment, questionIn } from './cells.tsx';
import { ScoreBadges, ScoreBrief } from './scores.tsx';
import { SessionScores } from './session-scores.tsx';
import { UnscoredCauses, UnscoredFields } from './unscored.tsx';

const SessionFields = graphql(
  `
  fragment SessionFields on Session {
    sessionId userIds traceCount errors startTime endTime durationMs totalLatencyMs inputTokens outputTokens
    costUsd unpricedCalls incomplete turnScores { name count mean failed } unscoredInteractions { ...UnscoredFields }
  }
`,
  [UnscoredFields],
);
const OneSession = graphql(
  `query Session($slug: String!, $sessionId: String!) { project(slug: $slug) { session(sessionId: $sessionId) { ...SessionFields } } }`,
  [SessionFields],
);
const Transcript = graphql(
  `query SessionTranscript($slug: String!, $sessionId: String!) {
    project(slug: $slug) { session(sessionId: $sessionId) { transcript { ...MessageFields } } }
  }`,
  [MessageFields],
);
const Turns = graphql(
  `query SessionTurns($slug: String!, $sessionId: String!, $first: Int = 100, $after: String) {
    project(slug: $slug) {
      session(sessionId: $sessionId) {
        traces(first: $first, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes {
            traceId name status startTime input durationMs costUsd unpricedCalls
            scores { ...ScoreBrief } unscoredInteractions { ...UnscoredFields }
          }
        }
      }
    }
  }`,
  [ScoreBrief, UnscoredFields],
);

type Session = ResultOf<typeof SessionFields>;

function Totals({ session }: { session: Session }) {
  const { inputTokens, outputTokens, unpricedCalls, errors } = session;
  const unpriced = unpricedCalls > 0 ? ` (${counted(unpricedCalls, 'call')} unpriced)` : '';
  return (
    <Facts
      facts={{
        Started: formatTime(session.startTime),
        Turns: formatCount(session.traceCount),
        Errors: errors > 0 && formatCount(errors),
        Duration: formatDuration(session.durationMs),
        'Total latency': formatDuration(session.totalLatencyMs),
        Tokens: inputTokens !== null && `${formatCount(inputTokens)} in, ${formatCount(outputTokens)} out`,
        Cost: formatCostSum(session.costUsd, unpricedCalls > 0) + unpriced,
        User: session.userIds.join(', ') || null,
      }}
    />
  );
}

function TurnScores({ scores }: { scores: Session['turnScores'] }) {
  if (scores.length === 0) return null;
  return (
    <div className="row">
      {scores.map(({ name, count, mean, failed }) => (
        <Badge key={name} tone={failed > 0 ? 'bad' : 'neutral'}>
          {name}: {mean !== null && `mean ${formatScore(mean)} of `}
          {counted(count, 'score')}
          {failed > 0 && `, ${failed} failed`}
        </Badge>
      ))}
    </div>
  );
}

/** Only the totals are polled. The transcript and the turns are read again when those have changed. */
function useOnChange(session: Session, refresh: () => void): void {
  const state = JSON.stringify(session);
  const seen = useRef(state);
  const changed = useEffectEvent(refresh);
  useEffect(() => {
    if (seen.current !== state) changed();
    seen.current = state;
  }, [state]);
}

function SessionBody({ session }: { session: Session }) {
  const { slug, path } = useProject();
  const { sessionId } = session;
  const transcript = useView(Transcript, { slug, sessionId });
  const turns = usePages(Turns, { slug, sessionId }, (data) => data.project?.session?.traces);
  useOnChange(session, () => {
    transcript.refresh();
    turns.refresh();
  });
  return (
    <div className="session-columns">
      <Card title="Transcript">
        <QueryState view={transcript}>
          {({ project }) =>
            project?.session?.transcript.length ? (
              <Conversation messages={project.session.transcript} numbered />
            ) : (
              <Empty title="Its traces hold no messages" />
            )
          }
        </QueryState>
      </Card>
      <div className="stack">
        <SessionScores sessionId={sessionId} />
        <UnscoredCauses interactions={session.unscoredInteractions.filter(({ subject }) => subject !== 'SESSION')} />
        <Card title="Turns">
          <TurnScores scores={session.turnScores} />
          <ol className="plain-list" aria-label="Turns">
            {turns.rows?.map(({ traceId, name, status, input, durationMs, costUsd, unpricedCalls, ...turn }) => (
              <li key={traceId}>
                <Link className="truncate" to={`${path}/traces/${traceId}`}>
                  {questionIn(input) || name || 'Unnamed'}
                </Link>
                <div className="row">
                  <small>
                    <Moment time={turn.startTime} /> · {formatDuration(durationMs)} ·{' '}
                    <Cost usd={costUsd} isPartial={unpricedCalls > 0} />
                  </small>
                  {status === 'ERROR' && <StatusBadge status={status} />}
                  <ScoreBadges scores={turn.scores} unscored={turn.unscoredInteractions} />
                </div>
              </li>
            ))}
          </ol>
          <Notice tone="bad">{turns.error}</Notice>
          {turns.hasMore && <Button onClick={turns.loadMore}>Show later turns</Button>}
        </Card>
      </div>
    </div>
  );
}

export function SessionPage() {
  const { slug, path } = useProject();
  const [sessionId] = useParam('id');
  const view = useView(OneSession, { slug, sessionId }, { pollMs: 5_000 });
  return (
    <>
      <PageHeader
        title={sessionId || 'Session'}
        parent={{ to: `${path}/sessions`, label: 'Sessions' }}
        operation={view.operation}
      >
        {view.data?.project?.session && <AddToQueue as={{ SESSION: { sessionIds: [sessionId] } }} />}
        <Link className="button" to={`${path}/traces?${new URLSearchParams({ sessionId })}`}>
          List its traces
        </Link>
      </PageHeader>
      <QueryState view={view}>
        {({ project }) =>
          project?.session ? (
            <>
              <Totals session={project.session} />
              {project.session.incomplete && (
                <Notice tone="unsure">
                  Retention has removed some of its traces. The totals and the transcript are of those that stay.
                </Notice>
              )}
              <SessionBody key={sessionId} session={project.session} />
            </>
          ) : (
            <Empty title="This session is not here">None of its traces has arrived, or they have been removed.</Empty>
          )
        }
      </QueryState>
    </>
  );
}
