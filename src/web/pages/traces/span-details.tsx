import type { Json } from '../../../base/json.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { MessageFields } from '../../ui/conversation.tsx';
import { formatCost, formatCount, formatDuration } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Value } from '../../ui/value.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { ScoreButton } from './live-results.tsx';
import { DocumentFields, Documents } from './material.tsx';
import { PromoteButton } from './promote-dialog.tsx';
import { ScoreBadges, ScoreBrief } from './scores.tsx';
import { SpanEvents } from './span-events.tsx';
import { LinkFields, SpanLinks } from './span-links.tsx';
import { TraceConversation } from './transcripts.tsx';

const Details = graphql(
  `query SpanDetails($slug: String!, $traceId: String!, $spanId: String!) {
    project(slug: $slug) {
      trace(traceId: $traceId) {
        span(spanId: $spanId) {
          name kind status statusMessage durationMs model inputTokens outputTokens costUsd input output
          inputMessages { ...MessageFields } outputMessages { ...MessageFields } documents { ...DocumentFields }
          attributes resource events { name time attributes } links { ...LinkFields } scores { ...ScoreBrief }
        }
      }
    }
  }`,
  [MessageFields, DocumentFields, LinkFields, ScoreBrief],
);

interface SpanDetailsProps {
  traceId: string;
  spanId: string;
  /** The trace, for its root span. Its input and output stand in where the span recorded neither. */
  whole?: { id: string; input: Json; output: Json };
}

export function SpanDetails({ traceId, spanId, whole }: SpanDetailsProps) {
  const view = useView(Details, { slug: useProject().slug, traceId, spanId });
  const [tab, setTab] = useParam('tab', 'content');
  return (
    <QueryState view={view}>
      {({ project }) => {
        const span = project?.trace?.span;
        if (!span) return <Empty title="This trace has no such span" />;
        const { input, output, inputMessages, outputMessages, documents } = span;
        const bare =
          input === null && output === null && inputMessages.length + outputMessages.length + documents.length === 0;
        const content =
          bare && whole ? (
            <>
              <Value label="Input of the trace" value={whole.input} shownAtFirst={500} />
              <Value label="Output of the trace" value={whole.output} />
            </>
          ) : (
            <>
              <Value label="Input" value={input} messages={inputMessages} />
              <Documents documents={documents} />
              {(outputMessages.length > 0 || documents.length === 0) && (
                <Value label="Output" value={output} messages={outputMessages} />
              )}
            </>
          );
        const attributes = (
          <>
            <Value label="Span" value={span.attributes} />
            <Value label="Resource" value={span.resource} />
          </>
        );
        const actions = (
          <>
            <ScoreButton label="Score span" subjects={{ spans: [{ traceId, spanId }] }} />
            <AddToQueue label="Add span to queue" as={{ SPAN: { spanIds: [{ traceId, spanId }] } }} />
            {input !== null && (
              <PromoteButton label="Promote span" source={{ traceId, spanId }} input={input} answer={output} />
            )}
          </>
        );
        return (
          <Card title={span.name} actions={actions}>
            <Facts
              facts={{
                Kind: span.kind.toLowerCase(),
                Duration: formatDuration(span.durationMs),
                Model: span.model,
                Tokens:
                  span.inputTokens !== null &&
                  `${formatCount(span.inputTokens)} in, ${formatCount(span.outputTokens)} out`,
                Cost: span.costUsd !== null && formatCost(span.costUsd),
                Scores: span.scores.length > 0 && <ScoreBadges scores={span.scores} />,
              }}
            />
            <Notice tone="bad">
              {span.status === 'ERROR' && (
                <span className="line-breaks">{span.statusMessage || 'It ended in an error.'}</span>
              )}
            </Notice>
            <Tabs
              label="Span details"
              value={tab}
              onChange={setTab}
              tabs={[
                { value: 'content', label: 'Content', content },
                ...(whole
                  ? [{ value: 'conversation', label: 'Conversation', content: <TraceConversation id={whole.id} /> }]
                  : []),
                { value: 'attributes', label: 'Attributes', content: attributes },
                ...(span.events.length > 0
                  ? [{ value: 'events', label: 'Events', content: <SpanEvents events={span.events} /> }]
                  : []),
                ...(span.links.length > 0
                  ? [{ value: 'links', label: 'Links', content: <SpanLinks links={span.links} /> }]
                  : []),
              ]}
            />
          </Card>
        );
      }}
    </QueryState>
  );
}
