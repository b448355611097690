import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { formatTime } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { ErrorsAndSkips, LiveResultFields, ScoreButton } from './live-results.tsx';
import { ScoreFields, ScoreList } from './scores.tsx';

const Session = graphql(
  `query SessionScores($slug: String!, $sessionId: String!) {
    project(slug: $slug) {
      session(sessionId: $sessionId) { dueAt scores { ...ScoreFields } }
      liveInteractions(filter: { sessionId: $sessionId }, first: 1) {
        nodes { id judgeStatus scores { ...ScoreFields } results { ...LiveResultFields } }
      }
    }
  }`,
  [ScoreFields, LiveResultFields],
);

export function SessionWait({ dueAt, scored }: { dueAt: string | null | undefined; scored: boolean }) {
  if (!dueAt) return null;
  const subject = scored ? 'The session has gone on since it was scored. It is scored again' : 'The session is scored';
  return (
    <Notice>
      {subject} if it stays quiet until {formatTime(dueAt)}.
    </Notice>
  );
}

export function WhatWasJudged({ interactionId }: { interactionId: string }) {
  const { path } = useProject();
  return (
    <Link to={`${path}/live/interactions?${new URLSearchParams({ interaction: interactionId })}`}>
      See what was judged
    </Link>
  );
}

/** A session's scores belong to none of its traces, so they stand above the list of those. */
export function SessionScores({ sessionId }: { sessionId: string }) {
  const project = useView(Session, { slug: useProject().slug, sessionId }, { pollMs: 5_000 }).data?.project;
  const session = project?.session;
  const [scoring] = project?.liveInteractions.nodes ?? [];
  if (!session && !scoring) return null;
  // Its scores outlive its traces.
  const scores = session?.scores ?? scoring?.scores ?? [];
  const actions = (
    <>
      {scoring && scoring.judgeStatus !== 'SCORED' && <StatusBadge status={scoring.judgeStatus} />}
      {scoring && <WhatWasJudged interactionId={scoring.id} />}
      {session && <ScoreButton label="Score session" subjects={{ sessionIds: [sessionId] }} />}
    </>
  );
  return (
    <Card title="Scores of the session" actions={actions}>
      <SessionWait dueAt={session?.dueAt} scored={scoring !== undefined} />
      {!scoring && !session?.dueAt && scores.length === 0 && (
        <p className="muted">It has not been scored as a whole.</p>
      )}
      <ErrorsAndSkips results={scoring?.results ?? []} />
      <ScoreList scores={scores} />
    </Card>
  );
}
