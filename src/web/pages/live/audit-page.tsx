import '../traces/traces.css';
import './live.css';
import { CheckCheck } from 'lucide-react';
import { useParams } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { type Connection, usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { PageHeader } from '../../ui/page.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { AuditFields, Findings } from './findings.tsx';
import { ReviewQueue } from './review-queue.tsx';
import { type Queued, QueuedResult, QueuedScore } from './subject.tsx';

const OneAudit = graphql(
  'query Audit($id: ID!) { node(id: $id) { __typename ...AuditFields ... on Audit { run { name experiment { id name } } } } }',
  [AuditFields],
);
const Draw = graphql(
  `query AuditQueue($id: ID!, $ofRun: Boolean!, $first: Int = 25, $after: String) {
    node(id: $id) {
      __typename
      ... on Audit {
        scores(reviewed: false, first: $first, after: $after) @skip(if: $ofRun) { totalCount pageInfo { hasNextPage endCursor } nodes { ...QueuedScore } }
        results(reviewed: false, first: $first, after: $after) @include(if: $ofRun) { totalCount pageInfo { hasNextPage endCursor } nodes { ...QueuedResult } }
      }
    }
  }`,
  [QueuedScore, QueuedResult],
);

function AuditQueue({ id, ofRun, onReviewed }: { id: string; ofRun: boolean; onReviewed(): void }) {
  const pages = usePages(
    Draw,
    { id, ofRun },
    ({ node }): Connection<Queued> | false | undefined => node?.__typename === 'Audit' && (node.results ?? node.scores),
  );
  const empty = <Empty title="Every score of this audit has been reviewed" icon={CheckCheck} />;
  return <ReviewQueue inOrder pages={pages} onReviewed={onReviewed} empty={empty} />;
}

export function AuditPage() {
  const { id = '' } = useParams();
  const view = useView(OneAudit, { id });
  const { path } = useProject();
  const audit = view.data?.node?.__typename === 'Audit' ? view.data.node : undefined;
  const experiment = audit?.run?.experiment;
  return (
    <>
      <PageHeader
        title={audit ? `Audit of ${audit.run?.name ?? audit.kind}` : 'Audit'}
        parent={
          experiment
            ? { to: `${path}/experiments/${experiment.id}`, label: experiment.name }
            : { to: `${path}/live/calibration`, label: 'Calibration' }
        }
        description="A random sample, reviewed in order, so that skipping hard cases cannot bias it."
        operation={view.operation}
      />
      <QueryState view={view}>
        {() =>
          audit ? (
            <>
              <AuditQueue id={id} ofRun={audit.run !== null} onReviewed={view.refresh} />
              <div className="card">
                <Findings audit={audit} />
              </div>
            </>
          ) : (
            <Empty title="There is no such audit" />
          )
        }
      </QueryState>
    </>
  );
}
