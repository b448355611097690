import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { Value } from '../../ui/value.tsx';
import { DocumentFields, Documents, MessageFields, Messages } from '../traces/material.tsx';
import type { Promotable } from '../traces/promote-dialog.tsx';
import { ScoreFields } from '../traces/scores.tsx';

export const QueuedScore = graphql(
  `fragment QueuedScore on Score {
    ...ScoreFields createdAt spanId
    liveInteraction { id question answer history { ...MessageFields } documents { ...DocumentFields } }
    trace { traceId input output documents { ...DocumentFields } }
  }`,
  [ScoreFields, MessageFields, DocumentFields],
);
export type Queued = ResultOf<typeof QueuedScore>;

/** Undefined for a score on a session, or on a trace that is gone. */
export function promotableOf({ liveInteraction: turn, trace }: Queued): Promotable | undefined {
  if (turn) return { source: { liveInteractionId: turn.id }, input: turn.question, answer: turn.answer };
  return trace ? { source: { traceId: trace.traceId }, input: trace.input, answer: trace.output } : undefined;
}

/** What the judge was looking at. */
export function Subject({ score }: { score: Queued }) {
  const { path } = useProject();
  const { liveInteraction, trace, spanId, createdAt } = score;
  const subject = promotableOf(score);
  const about = (
    <>
      <small>
        <Ago time={createdAt} />
      </small>
      {trace && (
        <Link to={`${path}/traces/${trace.traceId}${spanId ? `?span=${spanId}` : ''}`}>
          Open the {spanId ? 'span' : 'trace'}
        </Link>
      )}
    </>
  );
  return (
    <Card title="What happened" actions={about}>
      {subject ? (
        <>
          <Messages messages={liveInteraction?.history ?? []} />
          <Value label="Question" value={subject.input} />
          <div className="answer">
            <Value label="Answer" value={subject.answer} />
          </div>
          <Documents documents={(liveInteraction ?? trace)?.documents} />
        </>
      ) : (
        <p className="muted">What this score is about has not arrived, or has been removed.</p>
      )}
    </Card>
  );
}
