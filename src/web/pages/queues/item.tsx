import { Link } from 'react-router';
import type { Json } from '../../../base/json.ts';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { Badge, type Tone } from '../../ui/badge.tsx';
import { Conversation, MessageFields, Transcript } from '../../ui/conversation.tsx';
import { answerOrCalls, asText } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { isObject, Value } from '../../ui/value.tsx';
import { ReviewedSubject } from '../reviews/reviewed-subject.tsx';
import { sessionAddress } from '../traces/cells.tsx';
import { DocumentFields, Documents } from '../traces/material.tsx';
import type { Subject } from './queue.tsx';

export const ItemFields = graphql(
  `fragment QueueItemFields on ReviewQueueItem {
    id status
    content {
      input expectedOutput context output answerA answerB error
      documents { ...DocumentFields } toolCalls { name arguments result } transcript { ...MessageFields }
    }
    source { traceId spanId sessionId itemKey trial candidateSide trace { id } experiment { id name } }
    outcomes { question { name } status answer judge { metric verdict explanation } }
    reviews { id reviewer settles answers createdAt }
    ownReview(reviewer: $reviewer) { id answers }
  }`,
  [DocumentFields, MessageFields],
);

export type Item = ResultOf<typeof ItemFields>;

const STATUSES: Record<SchemaType<'QueueItemStatus'>, [Tone, string]> = {
  OPEN: ['neutral', 'Open'],
  REVIEWED: ['good', 'Reviewed'],
  DISPUTED: ['unsure', 'To settle'],
  SETTLED: ['good', 'Settled'],
};

export function ItemStatus({ status }: { status: Item['status'] }) {
  const [tone, label] = STATUSES[status];
  return <Badge tone={tone}>{label}</Badge>;
}

/** Nothing while a blind queue withholds the source, or once that has been deleted. */
export function SourceLink({ source }: { source: Item['source'] }) {
  const { path } = useProject();
  if (!source) return null;
  const { traceId, spanId, sessionId, itemKey, trial, trace, experiment } = source;
  if (trace)
    return (
      <Link to={`${path}/traces/${traceId}${spanId ? `?span=${spanId}` : ''}`}>
        Open the {spanId ? 'span' : 'trace'}
      </Link>
    );
  if (sessionId !== null) return <Link to={sessionAddress(path, sessionId)}>Open the session</Link>;
  if (!experiment) return <small>Its source has been deleted</small>;
  const query = new URLSearchParams({ item: itemKey ?? '', trial: String(trial) });
  return <Link to={`${path}/experiments/${experiment.id}?${query}`}>Open in {experiment.name}</Link>;
}

/** An input that comes after earlier turns holds those as `history`. */
function turnsOf(input: Json) {
  const isChat =
    isObject(input) && Array.isArray(input.history) && Object.keys(input).length === 2 && 'question' in input;
  if (!isChat) return { input };
  const history = (input.history as Json[]).map((turn) => ({
    role: isObject(turn) ? asText(turn.role) : 'user',
    content: asText(isObject(turn) ? turn.content : turn),
    ...{ reasoning: null, toolName: null, failed: false, toolCalls: [] },
  }));
  return { input: input.question, history };
}

export function ItemContent({ item, subject }: { item: Item; subject: Subject }) {
  const { input, expectedOutput, context, output, answerA, answerB, error, documents, toolCalls, transcript } =
    item.content;
  const failure = <Notice tone="unsure">{error}</Notice>;
  const given = (
    <>
      {context !== null && <Value label="Context" value={context} />}
      {expectedOutput !== null && <Value label="Expected output" value={expectedOutput} />}
    </>
  );
  if (subject === 'PAIR')
    return (
      <ReviewedSubject {...turnsOf(input)}>
        {given}
        <div className="halves answer">
          <Value label="Answer A" value={answerA} />
          <Value label="Answer B" value={answerB} />
        </div>
      </ReviewedSubject>
    );
  if (subject === 'SESSION' && transcript)
    return (
      <>
        <Conversation messages={transcript} numbered />
        {failure}
        <Documents documents={documents} />
      </>
    );
  const turns = turnsOf(input);
  const tellsMore = transcript && transcript.length > 2 + (turns.history?.length ?? 0);
  const answer = answerOrCalls({ answer: output, toolCalls });
  const showsCalls = tellsMore || answer !== output;
  return (
    <ReviewedSubject {...turns} output={answer} documents={documents} toolCalls={showsCalls ? null : toolCalls}>
      {failure}
      {given}
      {tellsMore && <Transcript messages={transcript} />}
    </ReviewedSubject>
  );
}

export function JudgeVerdicts({ item }: { item: Item }) {
  return item.outcomes?.map(
    ({ question, judge }) =>
      judge && (
        <div key={question.name}>
          <div className="row">
            <strong>The judge {judge.metric} says</strong>
            <Badge tone={judge.verdict === 'pass' ? 'good' : judge.verdict === 'fail' ? 'bad' : 'neutral'}>
              {judge.verdict}
            </Badge>
          </div>
          <p className="muted">{judge.explanation}</p>
        </div>
      ),
  );
}
