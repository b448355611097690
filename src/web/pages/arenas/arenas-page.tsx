import '../playground/playground.css';
import './arenas.css';
import { Plus, Trophy } from 'lucide-react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { formatCostSum } from '../../ui/format.ts';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { NewArena } from './new-arena.tsx';

const Arenas = graphql(`
  query Arenas($slug: String!, $after: String) {
    project(slug: $slug) {
      arenas(first: 30, after: $after) {
        totalCount
        pageInfo { hasNextPage endCursor }
        nodes { id name status createdAt entries { key } usage { costUsd judgeCostUsd unpricedCalls } ranking { headline } }
      }
    }
  }
`);

export function ArenasPage() {
  const { slug, path } = useProject();
  const navigate = useNavigate();
  const [creating, setCreating] = useDrawer('new');
  const pages = usePages(Arenas, { slug }, ({ project }) => project?.arenas);
  return (
    <>
      <PageHeader
        title="Arenas"
        description="Which model to use, at what cost, and how sure that is."
        operation={pages.operation}
      >
        <Button variant="primary" needs="WRITE" icon={Plus} onClick={() => setCreating('arena')}>
          New arena
        </Button>
      </PageHeader>
      {creating && <NewArena onClose={() => setCreating(null)} />}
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
            cell: ({ usage }) => formatCostSum(usage.costUsd + usage.judgeCostUsd, usage.unpricedCalls > 0),
          },
          { header: 'Status', width: 124, cell: ({ status }) => <StatusBadge status={status} /> },
          { header: 'Started', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={
          <Empty title="No arena yet" icon={Trophy}>
            Start one on a dataset, or try one offline: <code>evalgraph arena init models</code>, then{' '}
            <code>evalgraph arena run models -p {slug}</code>.
          </Empty>
        }
      />
    </>
  );
}
