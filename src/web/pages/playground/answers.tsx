import { useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { usePages, useRefreshOn } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { oneLine } from '../../ui/format.ts';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';

const Outputs = graphql(`
  query PromptAnswers($id: ID!, $first: Int = 50, $after: String) {
    node(id: $id) {
      __typename
      ... on Experiment {
        outputs(first: $first, after: $after) {
          totalCount
          pageInfo { hasNextPage endCursor }
          nodes { trial status answer error item { key input expectedOutput } }
        }
      }
    }
  }
`);

/** They are read again whenever `progress` changes. */
export function Answers({ id, progress }: { id: string; progress: number }) {
  const { path } = useProject();
  const navigate = useNavigate();
  const pages = usePages(Outputs, { id }, ({ node }) => node?.__typename === 'Experiment' && node.outputs);
  useRefreshOn(pages, progress);
  return (
    <Table
      label="Answers"
      pages={pages}
      rowKey={({ item, trial }) => `${trial} ${item.key}`}
      onOpen={({ item, trial }) =>
        navigate(`${path}/experiments/${id}?${new URLSearchParams({ item: item.key, trial: String(trial) })}`)
      }
      columns={[
        { header: 'Item', cell: ({ item }) => item.key },
        { header: 'Input', width: '2fr', cell: ({ item }) => oneLine(item.input) },
        {
          header: 'Answer',
          width: '3fr',
          cell: ({ status, answer, error }) => {
            if (status === 'MISSING') return <Badge>Not run</Badge>;
            return error ? <Badge tone="bad">{oneLine(error)}</Badge> : oneLine(answer);
          },
        },
        { header: 'Expected', width: '2fr', cell: ({ item }) => oneLine(item.expectedOutput) },
      ]}
      empty={<Empty title="No answers" />}
    />
  );
}
