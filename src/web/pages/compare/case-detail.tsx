import { Link } from 'react-router';
import { callRowsIn } from '../../../base/tool-call-rows.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useProject } from '../../shell/project.ts';
import { Evidence } from '../../ui/evidence.tsx';
import { answerOrCalls, formatScore } from '../../ui/format.ts';
import { Reasoning } from '../../ui/reasoning.tsx';
import { Notice } from '../../ui/states.tsx';
import { TextDiff } from '../../ui/text-diff.tsx';
import { isObject, Value } from '../../ui/value.tsx';
import { OutputTranscript } from '../experiments/output-transcript.tsx';
import { ResultBadge } from '../experiments/result-badge.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import type { Comparison } from './comparison.ts';

const SideFields = graphql(`
  fragment SideFields on EvaluationResult {
    trial status score passed explanation metadata run { pairwise }
    baselineOutput { trial answer reasoning error }
    output { answer reasoning error traceId documents { documentId title } toolCalls { name arguments } }
  }
`);

export const CaseFields = graphql(
  `fragment CaseFields on ItemComparison {
    item { key input expectedOutput metadata }
    delta baselineScore candidateScore
    baselineResults { ...SideFields }
    candidateResults { ...SideFields }
  }`,
  [SideFields],
);

type Side = ResultOf<typeof SideFields>;

const retrievedBy = (side?: Side) =>
  side?.output.documents?.map(({ documentId, title }) => documentId ?? title ?? '?').join(', ');

function Judgement({ label, side, trials }: { label: string; side: Side | undefined; trials: number }) {
  const { path } = useProject();
  if (!side) return <div />;
  return (
    <div className="stack">
      <Notice tone="unsure">{side.output.error}</Notice>
      <p>
        <span className="label">{label}</span> <ResultBadge result={side} pairwise={side.run.pairwise} />{' '}
        {trials > 1 && `Trial ${side.trial} of ${trials}. `}
        <span className="muted">{side.explanation}</span>{' '}
        {side.output.traceId && <Link to={`${path}/traces/${side.output.traceId}`}>Trace</Link>}
      </p>
      <Evidence metadata={side.metadata} />
      <Reasoning text={side.output.reasoning} />
    </div>
  );
}

interface CaseDetailProps {
  comparison: Comparison;
  metric: string;
  row: ResultOf<typeof CaseFields>;
}

export function CaseDetail({ comparison: { baseline, candidate }, metric, row }: CaseDetailProps) {
  // Of several trials, the two furthest apart show the change most clearly.
  const ranked = (sides: Side[]) =>
    sides.filter(({ score }) => score !== null).sort((a, b) => (a.score ?? 0) - (b.score ?? 0));
  const before = ranked(row.baselineResults).at(row.delta < 0 ? -1 : 0);
  const after = ranked(row.candidateResults).at(row.delta < 0 ? 0 : -1);
  // A pairwise metric has one verdict, on the two answers together.
  const pairwise = after?.run.pairwise;
  const { metadata } = row.item;
  const ids = isObject(metadata) ? metadata.expected_doc_ids : undefined;
  const expectedDocuments = isObject(ids) ? ids : [ids].flat().join(', ');
  return (
    <div className="stack">
      <div className="row spread">
        <h3>{row.item.key}</h3>
        <div className="row">
          <span className="numeric muted">
            {metric} {pairwise ? 'win rate' : `${formatScore(row.baselineScore)} →`} {formatScore(row.candidateScore)}
          </span>
          <AddToQueue
            label="Add pair to queue"
            as={{ PAIR: { experimentId: candidate.id, baselineId: baseline.id, outputs: { itemKey: row.item.key } } }}
          />
        </div>
      </div>
      <div className="halves">
        <Value label="Input" value={row.item.input} />
        {row.item.expectedOutput !== null && <Value label="Expected" value={row.item.expectedOutput} />}
      </div>
      <TextDiff
        labels={[`Baseline: ${baseline.name}`, `Candidate: ${candidate.name}`]}
        before={answerOrCalls(after?.baselineOutput ?? before?.output)}
        after={answerOrCalls(after?.output)}
      />
      {expectedDocuments && <Value label="Expected documents" value={expectedDocuments} />}
      {!pairwise && retrievedBy(before) !== retrievedBy(after) && (
        <TextDiff
          labels={['Retrieved before', 'Retrieved after']}
          before={retrievedBy(before)}
          after={retrievedBy(after)}
        />
      )}
      {pairwise ? (
        <Judgement label="Verdict" side={after} trials={row.candidateResults.length} />
      ) : (
        // Each side's table of calls has two columns already, and four are too narrow to read.
        <div className={callRowsIn(after?.metadata) ? 'stack' : 'halves'}>
          <Judgement label="Before" side={before} trials={row.baselineResults.length} />
          <Judgement label="After" side={after} trials={row.candidateResults.length} />
        </div>
      )}
      {!pairwise && Boolean(before?.output.toolCalls?.length || after?.output.toolCalls?.length) && (
        <TextDiff
          labels={['Tool calls before', 'Tool calls after']}
          before={before?.output.toolCalls}
          after={after?.output.toolCalls}
        />
      )}
      {after && (
        <div className="halves">
          <div>
            <OutputTranscript
              title="Conversation before"
              experimentId={baseline.id}
              itemKey={row.item.key}
              trial={before?.trial ?? after.baselineOutput?.trial ?? 1}
            />
          </div>
          <div>
            <OutputTranscript
              title="Conversation after"
              experimentId={candidate.id}
              itemKey={row.item.key}
              trial={after.trial}
            />
          </div>
        </div>
      )}
    </div>
  );
}
