import { Trophy } from 'lucide-react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { formatCost } from '../../ui/format.ts';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';

const Arenas = graphql(`
  query Arenas($slug: String!, $after: String) {
    project(slug: $slug) {
      arenas(first: 30, after: $after) {
        totalCount
        pageInfo { hasNextPage endCursor }
        nodes { id name status createdAt entries { key } usage { costUsd judgeCostUsd } ranking { headline } }
      }
    }
  }
`);

export function ArenasPage() {
  const { slug, path } = useProject();
  const navigate = useNavigate();
  const pages = usePages(Arenas, { slug }, ({ project }) => project?.arenas);
  return (
    <>
      <PageHeader
        title="Arenas"
        description="Which model to use, at what cost, and how sure that is."
        operation={pages.operation}
      />
      <Table
        label="Arenas"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={({ id }) => navigate(`${path}/arenas/${id}`)}
        columns={[
          { header: 'Arena', width: '1.5fr', cell: ({ id, name }) => <Link to={`${path}/arenas/${id}`}>{name}</Link> },
          { header: 'Verdict', width: '3fr', cell: ({ ranking }) => ranking.headline },
          { header: 'Models', width: 80, numeric: true, cell: ({ entries }) => entries.length },
          {
            header: 'Cost',
            width: 100,
            numeric: true,
            cell: ({ usage }) => formatCost(usage.costUsd + usage.judgeCostUsd),
          },
          { header: 'Status', width: 124, cell: ({ status }) => <StatusBadge status={status} /> },
          { header: 'Started', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={
          <Empty title="No arena yet" icon={Trophy}>
            Try one offline: <code>evalgraph arena init models</code>, then{' '}
            <code>evalgraph arena run models -p {slug}</code>.
          </Empty>
        }
      />
    </>
  );
}
