import { BellRing, Plus } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Ago, Card, PageHeader } from '../../ui/page.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import { type Monitor, MonitorFields, POLL_MS, StateBadge } from './monitor.tsx';
import { MonitorDialog } from './monitor-dialog.tsx';

const Monitors = graphql('query Monitors($slug: String!) { project(slug: $slug) { monitors { ...MonitorFields } } }', [
  MonitorFields,
]);

function MonitorList({ monitors }: { monitors: Monitor[] }) {
  const { path } = useProject();
  if (monitors.length === 0) {
    return (
      <Empty title="No monitors yet" icon={BellRing}>
        Add one to be told when a score, the error rate, latency or cost gets worse.
      </Empty>
    );
  }
  const firingFirst = monitors.toSorted((a, b) => Number(b.state === 'FIRING') - Number(a.state === 'FIRING'));
  return (
    <ul className="plain-list" aria-label="Monitors">
      {firingFirst.map(({ id, name, state, summary, webhookHost, lastTrafficAt, trafficHasStopped }) => (
        <li key={id}>
          <div className="row spread">
            <div className="row">
              <Link to={`${path}/monitors/${id}`}>
                <strong>{name}</strong>
              </Link>
              <StateBadge state={state} trafficHasStopped={trafficHasStopped} />
            </div>
            <small>
              {lastTrafficAt && (
                <>
                  Last traffic <Ago time={lastTrafficAt} /> ·{' '}
                </>
              )}
              {webhookHost ? `Calls ${webhookHost}` : 'No webhook'}
            </small>
          </div>
          <p className="muted">{summary}</p>
        </li>
      ))}
    </ul>
  );
}

export function MonitorsPage() {
  const { slug } = useProject();
  const view = useView(Monitors, { slug }, { pollMs: POLL_MS });
  const [adding, setAdding] = useState(false);
  const monitors = view.data?.project?.monitors ?? [];
  return (
    <>
      <PageHeader title="Monitors" operation={view.operation}>
        <Button needs="WRITE" variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New monitor
        </Button>
      </PageHeader>
      <Card title="States">
        <QueryState view={view}>{() => <MonitorList monitors={monitors} />}</QueryState>
      </Card>
      {adding && <MonitorDialog onClose={() => setAdding(false)} />}
    </>
  );
}
