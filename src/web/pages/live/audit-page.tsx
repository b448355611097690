import '../traces/traces.css';
import './live.css';
import { CheckCheck } from 'lucide-react';
import { useNavigate, useParams } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { PageHeader } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { AuditFields, Findings } from './findings.tsx';
import { ReviewQueue } from './review-queue.tsx';

const OneAudit = graphql(
  'query Audit($id: ID!) { node(id: $id) { __typename ...AuditFields ... on Audit { metrics run { experiment { id name } } } } }',
  [AuditFields],
);
const DeleteAudit = graphql('mutation DeleteAudit($id: ID!) { deleteAudit(id: $id) { deletedId } }');

export function AuditPage() {
  const { id = '' } = useParams();
  const view = useView(OneAudit, { id }, { pollMs: 10_000 });
  const { path } = useProject();
  const audit = view.data?.node?.__typename === 'Audit' ? view.data.node : undefined;
  const experiment = audit?.run?.experiment;
  const parent = experiment
    ? { to: `${path}/experiments/${experiment.id}`, label: experiment.name }
    : { to: `${path}/live/calibration`, label: 'Calibration' };
  const navigate = useNavigate();
  return (
    <>
      <PageHeader
        title={audit ? `Audit of ${audit.metrics.join(', ') || audit.kind}` : 'Audit'}
        parent={parent}
        description="A random sample, reviewed in order, so that skipping hard cases cannot bias it."
        operation={view.operation}
      >
        {audit && (
          <RemoveButton
            mutation={DeleteAudit}
            id={id}
            what="this audit"
            description="Its reviews stay."
            onDone={() => navigate(parent.to)}
          />
        )}
      </PageHeader>
      <QueryState view={view}>
        {() =>
          audit ? (
            <>
              <ReviewQueue
                of={{ auditId: id }}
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
