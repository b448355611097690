import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { MessageFields, Transcript } from '../../ui/conversation.tsx';
import { answerOrCalls } from '../../ui/format.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { QueryState } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { OutputFields, OutputView } from '../experiments/output-view.tsx';
import { ReviewFields } from '../reviews/review.ts';
import { ReviewedSubject } from '../reviews/reviewed-subject.tsx';
import { sessionAddress } from '../traces/cells.tsx';
import { DocumentFields } from '../traces/material.tsx';
import type { Promotable } from '../traces/promote-dialog.tsx';
import { ScoreFields } from '../traces/scores.tsx';
import { EarlierTurns, ToolConversation } from '../traces/transcripts.tsx';

export const QueuedScore = graphql(
  `fragment QueuedScore on Score {
    __typename ...ScoreFields createdAt traceId spanId sessionId
    span { name input output documents { ...DocumentFields } }
    liveInteraction { id subject spanId question answer toolCalls { name arguments } history { ...MessageFields } documents { ...DocumentFields } }
    trace { id traceId input output documents { ...DocumentFields } }
  }`,
  [ScoreFields, MessageFields, DocumentFields],
);
export const QueuedResult = graphql(
  `fragment QueuedResult on EvaluationResult {
    __typename trial score label passed explanation metadata run { id name judgeModel experiment { id } } output { ...OutputFields }
    baselineOutput { answer error toolCalls { name arguments } } reviews { ...ReviewFields }
  }`,
  [OutputFields, ReviewFields],
);

const JudgedSession = graphql(
  `query JudgedSession($id: ID!) {
    node(id: $id) { __typename ... on Score { session { transcript { ...MessageFields } } } }
  }`,
  [MessageFields],
);

type Score = ResultOf<typeof QueuedScore>;
/** A live score, or a result of an experiment. */
export type Queued = Score | ResultOf<typeof QueuedResult>;

/** The fields of a score, whichever of the two it is. */
export function verdictOf(queued: Queued) {
  if (queued.__typename === 'Score') return queued;
  return { ...queued, ...queued.run, value: queued.score };
}

/** The narrowest thing that a score names. A score on a span is not about the rest of its trace. */
function judgedBy({ liveInteraction: turn, span, trace, traceId, spanId, sessionId }: Score) {
  if (turn && (spanId === null || turn.spanId === spanId)) return { turn };
  if (spanId !== null) return { span };
  return traceId !== null ? { trace } : { sessionId };
}

/** Undefined for an experiment's result, for a session, and for a score whose subject is gone. */
export function promotableOf(queued: Queued): Promotable | undefined {
  if (queued.__typename !== 'Score') return undefined;
  const { turn, span, trace } = judgedBy(queued);
  const { traceId, spanId } = queued;
  if (turn) return { source: { liveInteractionId: turn.id }, input: turn.question, answer: turn.answer };
  if (span && traceId && spanId) return { source: { traceId, spanId }, input: span.input, answer: span.output };
  return trace ? { source: { traceId: trace.traceId }, input: trace.input, answer: trace.output } : undefined;
}

const GONE = <p className="muted">What this score is about has not arrived, or has been removed.</p>;

/** It has a query of its own, since a session that is too long to read must not stop the queue. */
function SessionTranscript({ scoreId }: { scoreId: string }) {
  return (
    <QueryState view={useView(JudgedSession, { id: scoreId })}>
      {({ node }) =>
        node?.__typename === 'Score' && node.session ? <Transcript messages={node.session.transcript} /> : GONE
      }
    </QueryState>
  );
}

function Judged({ score }: { score: Score }) {
  const { turn, span, trace, sessionId } = judgedBy(score);
  if (turn)
    return (
      <>
        <EarlierTurns id={turn.id} history={turn.history} />
        <ReviewedSubject input={turn.question} output={answerOrCalls(turn)} documents={turn.documents}>
          <ToolConversation id={turn.id} />
        </ReviewedSubject>
      </>
    );
  const part = span ?? trace;
  if (!part) return sessionId ? <SessionTranscript scoreId={score.id} /> : GONE;
  return (
    <ReviewedSubject input={part.input} output={part.output} documents={part.documents}>
      {trace && <ToolConversation id={trace.id} />}
    </ReviewedSubject>
  );
}

/** What the judge was looking at. */
export function Subject({ score }: { score: Queued }) {
  const { path } = useProject();
  if (score.__typename !== 'Score')
    return (
      <Card title={`Item ${score.output.item.key}`}>
        <OutputView experimentId={score.run.experiment.id} output={score.output} />
        {score.baselineOutput && (
          <Value
            label="The baseline's answer"
            value={score.baselineOutput.error ?? answerOrCalls(score.baselineOutput)}
          />
        )}
      </Card>
    );
  const { liveInteraction, span, trace, spanId, sessionId, createdAt } = score;
  const ofSession = sessionId !== null && (liveInteraction ? liveInteraction.subject === 'SESSION' : !score.traceId);
  const about = (
    <>
      <small>
        <Ago time={createdAt} />
      </small>
      {ofSession && <Link to={sessionAddress(path, sessionId)}>Open the session</Link>}
      {trace && !ofSession && (
        <Link to={`${path}/traces/${trace.traceId}${spanId ? `?span=${spanId}` : ''}`}>
          Open the {spanId ? 'span' : 'trace'}
        </Link>
      )}
    </>
  );
  return (
    <Card
      title={span ? `The span ${span.name}` : ofSession ? `The session ${sessionId}` : 'What happened'}
      actions={about}
    >
      <Judged score={score} />
    </Card>
  );
}
