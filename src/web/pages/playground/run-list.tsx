import { graphql } from '../../../sdk/graphql.ts';
import { usePages } from '../../api/paging.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { asText, formatScore } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { Table } from '../../ui/table.tsx';
import { objectOf } from './draft.ts';

const Runs = graphql(`
  query PromptRuns($id: ID!, $first: Int = 20, $after: String) {
    node(id: $id) {
      __typename
      ... on Dataset {
        promptExperiments(first: $first, after: $after) {
          totalCount
          pageInfo { hasNextPage endCursor }
          nodes { id name createdAt modelConfig baseline { name } promptRun { status } runs { name summary { mean } } }
        }
      }
    }
  }
`);

export function RunList({ datasetId, shown, onOpen }: { datasetId: string; shown: string; onOpen(id: string): void }) {
  const pages = usePages(
    Runs,
    { id: datasetId },
    ({ node }) => node?.__typename === 'Dataset' && node.promptExperiments,
  );
  return (
    <section className="stack">
      <h2>Runs on this dataset</h2>
      <Table
        label="Runs"
        pages={pages}
        rowKey={({ id }) => id}
        selectedKey={shown}
        onOpen={({ id }) => onOpen(id)}
        columns={[
          { header: 'Run', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Model', cell: ({ modelConfig }) => asText(objectOf(objectOf(modelConfig).model).model) },
          {
            header: 'Means',
            width: '2fr',
            cell: ({ runs, promptRun }) =>
              promptRun?.status === 'COMPLETED' &&
              runs.map(({ name, summary }) => `${name} ${formatScore(summary.mean)}`).join(' · '),
          },
          { header: 'Baseline', cell: ({ baseline }) => baseline?.name },
          {
            header: 'Status',
            width: 124,
            cell: ({ promptRun }) => promptRun && <StatusBadge status={promptRun.status} />,
          },
          { header: 'Started', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={null}
      />
    </section>
  );
}
