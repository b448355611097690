import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Ago } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { POLL_MS } from '../monitors/monitor.tsx';

const Production = graphql(`
  query Production($slug: String!) {
    project(slug: $slug) { monitors { id name state summary } traces(first: 1) { nodes { startTime } } }
  }
`);

/** The monitors that are firing and, for a project that has only traces, where to see them. */
export function ProductionNotices({ hasExperiments }: { hasExperiments: boolean }) {
  const { slug, path } = useProject();
  const project = useView(Production, { slug }, { pollMs: POLL_MS }).data?.project;
  const firing = project?.monitors.filter(({ state }) => state === 'FIRING') ?? [];
  const latest = project?.traces.nodes[0];
  return (
    <>
      {firing.map(({ id, name, summary }) => (
        <Notice key={id} tone="bad">
          The monitor{' '}
          <Link className="link" to={`${path}/monitors/${id}`}>
            {name}
          </Link>{' '}
          is firing. {summary}
        </Notice>
      ))}
      {latest && !hasExperiments && (
        <Notice>
          This project has traces (the latest: <Ago time={latest.startTime} />
          ). See their scores, errors and cost under{' '}
          <Link className="link" to={`${path}/analytics`}>
            Analytics
          </Link>
          .
        </Notice>
      )}
    </>
  );
}
