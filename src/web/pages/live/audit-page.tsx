import '../traces/traces.css';
import './live.css';
import { CheckCheck } from 'lucide-react';
import { useParams } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { PageHeader } from '../../ui/page.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { AuditFields, Findings } from './findings.tsx';
import { ReviewQueue } from './review-queue.tsx';
import { QueuedScore } from './subject.tsx';

const OneAudit = graphql('query Audit($id: ID!) { node(id: $id) { __typename ...AuditFields } }', [AuditFields]);
const Draw = graphql(
  `query AuditQueue($id: ID!, $first: Int = 25, $after: String) {
    node(id: $id) {
      __typename
      ... on Audit {
        scores(reviewed: false, first: $first, after: $after) { totalCount pageInfo { hasNextPage endCursor } nodes { ...QueuedScore } }
      }
    }
  }`,
  [QueuedScore],
);

export function AuditPage() {
  const { id = '' } = useParams();
  const view = useView(OneAudit, { id });
  const pages = usePages(Draw, { id }, ({ node }) => node?.__typename === 'Audit' && node.scores);
  const audit = view.data?.node?.__typename === 'Audit' ? view.data.node : undefined;
  return (
    <>
      <PageHeader
        title={audit ? `Audit of ${audit.kind}` : 'Audit'}
        parent={{ to: `${useProject().path}/live/calibration`, label: 'Calibration' }}
        description="A random sample, reviewed in order, so that skipping hard cases cannot bias it."
        operation={view.operation}
      />
      <QueryState view={view}>
        {() =>
          audit ? (
            <>
              <ReviewQueue
                inOrder
                pages={pages}
                onReviewed={view.refresh}
                empty={<Empty title="Every score of this audit has been reviewed" icon={CheckCheck} />}
              />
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
