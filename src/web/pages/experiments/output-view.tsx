import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { answerOrCalls, counted, formatCost, formatCount, formatDuration } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { Reasoning } from '../../ui/reasoning.tsx';
import { Notice } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { OutputTranscript } from './output-transcript.tsx';

export const OutputFields = graphql(`
  fragment OutputFields on Output {
    trial status answer reasoning error latencyMs costUsd totalTokens traceId
    item { key input expectedOutput context }
    documents { documentId title text }
    toolCalls { name arguments result }
  }
`);

interface OutputViewProps {
  experimentId: string;
  output: ResultOf<typeof OutputFields>;
  /** Shown before the conversation, which can be long. */
  children?: ReactNode;
}

export function OutputView({ experimentId, output, children }: OutputViewProps) {
  const { path } = useProject();
  const { item, documents, toolCalls, latencyMs, costUsd, totalTokens, traceId } = output;
  return (
    <>
      <Facts
        facts={{
          Latency: latencyMs !== null && formatDuration(latencyMs),
          Tokens: totalTokens !== null && formatCount(totalTokens),
          Cost: costUsd !== null && formatCost(costUsd),
          Trace: traceId && <Link to={`${path}/traces/${traceId}`}>Open the trace</Link>,
        }}
      />
      <Value label="Input" value={item.input} />
      {item.context !== null && <Value label="Context" value={item.context} />}
      <Notice tone="unsure">{output.error}</Notice>
      <div className="halves">
        <Value label="Output" value={answerOrCalls(output)} />
        {item.expectedOutput !== null && <Value label="Expected" value={item.expectedOutput} />}
      </div>
      <Reasoning text={output.reasoning} />
      {documents && documents.length > 0 && (
        <details>
          <summary>{counted(documents.length, 'retrieved document')}</summary>
          <div className="stack">
            {documents.map(({ documentId, title, text }, rank) => {
              const label = `${rank + 1}. ${[documentId, title].filter(Boolean).join(' · ')}`;
              return text ? <Value key={label} label={label} value={text} /> : <p key={label}>{label}</p>;
            })}
          </div>
        </details>
      )}
      {children}
      <OutputTranscript
        experimentId={experimentId}
        itemKey={item.key}
        trial={output.trial}
        otherwise={toolCalls && toolCalls.length > 0 && <Value label="Tool calls" value={toolCalls} />}
      />
    </>
  );
}
