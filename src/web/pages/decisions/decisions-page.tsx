import { Stamp } from 'lucide-react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { DecisionBadge, policyLabel } from './decision.tsx';

const Decisions = graphql(`
  query Decisions($owner: ID!, $after: String) {
    node(id: $owner) {
      __typename
      ... on Project { releaseDecisions(after: $after) { ...DecisionRows } }
      ... on Experiment { releaseDecisions(after: $after) { ...DecisionRows } }
    }
  }
  fragment DecisionRows on ReleaseDecisionConnection {
    totalCount pageInfo { hasNextPage endCursor }
    nodes { id passed createdAt note promotedAlias policySource experiment { name } baseline { name } policy { name version } }
  }
`);

export function DecisionsPage() {
  const { id: projectId, path } = useProject();
  const navigate = useNavigate();
  const [experiment] = useParam('experiment');
  const pages = usePages(
    Decisions,
    { owner: experiment || projectId },
    ({ node }) => (node?.__typename === 'Project' || node?.__typename === 'Experiment') && node.releaseDecisions,
  );
  return (
    <>
      <PageHeader
        title={experiment ? 'Of one experiment' : 'Decisions'}
        parent={experiment ? { to: `${path}/decisions`, label: 'Decisions' } : undefined}
        description="Release checks that were recorded, as they came out at the time."
        operation={pages.operation}
      />
      <Table
        label="Decisions"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={({ id }) => navigate(`${path}/decisions/${id}`)}
        columns={[
          { header: 'Verdict', width: 110, cell: ({ passed }) => <DecisionBadge passed={passed} /> },
          {
            header: 'Candidate',
            cell: ({ id, experiment }) => <Link to={`${path}/decisions/${id}`}>{experiment.name}</Link>,
          },
          { header: 'Baseline', cell: ({ baseline }) => baseline?.name },
          { header: 'Policy', cell: (decision) => policyLabel(decision) },
          { header: 'Alias moved', width: 110, cell: ({ promotedAlias }) => promotedAlias },
          { header: 'Note', width: '1.5fr', cell: ({ note }) => note },
          { header: 'When', width: 110, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={
          <Empty title="No decisions yet" icon={Stamp} action={<Link to={`${path}/compare`}>Go to Compare</Link>}>
            Record a release check to keep it with its evidence.
          </Empty>
        }
      />
    </>
  );
}
