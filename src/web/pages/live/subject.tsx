import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { MessageFields } from '../../ui/conversation.tsx';
import { Ago, Card } from '../../ui/page.tsx';
import { Answer } from '../../ui/reasoning.tsx';
import { Value } from '../../ui/value.tsx';
import { OutputFields, OutputView } from '../experiments/output-view.tsx';
import { DocumentFields, Documents } from '../traces/material.tsx';
import type { Promotable } from '../traces/promote-dialog.tsx';
import { ScoreFields } from '../traces/scores.tsx';
import { EarlierTurns, ToolConversation } from '../traces/transcripts.tsx';

export const QueuedScore = graphql(
  `fragment QueuedScore on Score {
    __typename ...ScoreFields createdAt spanId
    liveInteraction { id question answer history { ...MessageFields } documents { ...DocumentFields } }
    trace { id traceId input output documents { ...DocumentFields } }
  }`,
  [ScoreFields, MessageFields, DocumentFields],
);
export const QueuedResult = graphql(
  `fragment QueuedResult on EvaluationResult {
    __typename trial score label passed explanation metadata run { id name judgeModel experiment { id } } output { ...OutputFields }
    baselineOutput { answer error }
  }`,
  [OutputFields],
);

type Score = ResultOf<typeof QueuedScore>;
/** A live score, or a result of an experiment. */
export type Queued = Score | ResultOf<typeof QueuedResult>;

/** The fields of a score, whichever of the two it is. */
export function verdictOf(queued: Queued) {
  if (queued.__typename === 'Score') return queued;
  const { run, output, trial, score } = queued;
  return { ...queued, ...run, id: `${trial} ${output.item.key}`, value: score };
}

/** Undefined for an experiment's result, and for a score whose subject is gone. */
export function promotableOf(queued: Queued): Promotable | undefined {
  if (queued.__typename !== 'Score') return undefined;
  const { liveInteraction: turn, trace } = queued;
  if (turn) return { source: { liveInteractionId: turn.id }, input: turn.question, answer: turn.answer };
  return trace ? { source: { traceId: trace.traceId }, input: trace.input, answer: trace.output } : undefined;
}

/** What the judge was looking at. */
export function Subject({ score }: { score: Queued }) {
  const { path } = useProject();
  if (score.__typename !== 'Score')
    return (
      <Card title={`Item ${score.output.item.key}`}>
        <OutputView experimentId={score.run.experiment.id} output={score.output} />
        {score.baselineOutput && (
          <Value label="The baseline's answer" value={score.baselineOutput.error ?? score.baselineOutput.answer} />
        )}
      </Card>
    );
  const { liveInteraction, trace, spanId, createdAt } = score;
  const subject = promotableOf(score);
  const source = liveInteraction ?? trace;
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
          {liveInteraction && <EarlierTurns id={liveInteraction.id} history={liveInteraction.history} />}
          <Value label="Question" value={subject.input} />
          <div className="answer">
            <Answer value={subject.answer} />
          </div>
          {source && <ToolConversation id={source.id} />}
          <Documents documents={source?.documents} />
        </>
      ) : (
        <p className="muted">What this score is about has not arrived, or has been removed.</p>
      )}
    </Card>
  );
}
