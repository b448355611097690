import { Pause, Pencil, Play, Send } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { type Operation, useAction, useView } from '../../api/hooks.ts';
import { NotFound } from '../../shell/dead-ends.tsx';
import { useProject } from '../../shell/project.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { counted, formatTime, sentenceCase } from '../../ui/format.ts';
import { Ago, Card, Facts, PageHeader } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { configSummary } from '../settings/metric-form.tsx';
import { linkToTraces } from './link-to-traces.ts';
import { type Monitor, MonitorFields, POLL_MS, StateBadge } from './monitor.tsx';
import { MonitorDialog } from './monitor-dialog.tsx';

const EventFields = graphql(
  'fragment MonitorEventFields on MonitorEvent { sequence kind message at status attempts error }',
);
const OneMonitor = graphql(
  `query OneMonitor($id: ID!) {
    node(id: $id) {
      __typename
      ... on Monitor { ...MonitorFields events(first: 100) { totalCount nodes { ...MonitorEventFields } } }
    }
  }`,
  [MonitorFields, EventFields],
);
const PauseMonitor = graphql('mutation PauseMonitor($id: ID!) { pauseMonitor(id: $id) { id } }');
const ResumeMonitor = graphql('mutation ResumeMonitor($id: ID!) { resumeMonitor(id: $id) { id } }');
const TestMonitor = graphql('mutation TestMonitor($id: ID!) { testMonitor(id: $id) { sequence } }');
const DeleteMonitor = graphql('mutation DeleteMonitor($id: ID!) { deleteMonitor(id: $id) { deletedId } }');

type Events = { totalCount: number; nodes: ResultOf<typeof EventFields>[] };

const TONES = { FIRED: 'bad', RECOVERED: 'good', CLOSED: 'unsure', TEST: 'neutral' } as const;

function History({ monitor: { id, webhookHost }, events }: { monitor: Monitor; events: Events }) {
  const test = useAction(TestMonitor);
  const sendTest = (
    <Button needs="WRITE" icon={Send} disabled={!webhookHost} busy={test.busy} onClick={() => test.run({ id })}>
      Send a test call
    </Button>
  );
  return (
    <Card title="History" actions={sendTest}>
      <Notice tone="bad">{test.error}</Notice>
      {events.totalCount === 0 && <p className="muted">It has never fired.</p>}
      <ul className="plain-list">
        {events.nodes.map(({ sequence, kind, message, at, status, attempts, error }) => (
          <li key={sequence}>
            <div className="row spread">
              <div className="row">
                <Badge tone={TONES[kind]}>{sentenceCase(kind)}</Badge>
                <small>{formatTime(at)}</small>
              </div>
              <div className="row">
                <small>{status ? `Call, after ${counted(attempts, 'attempt')}:` : 'No webhook was set'}</small>
                {status && <StatusBadge status={status} />}
              </div>
            </div>
            <p>{message}</p>
            {error && <small>The call failed. {error}</small>}
          </li>
        ))}
      </ul>
      {events.totalCount > events.nodes.length && (
        <small>
          These are the latest {events.nodes.length} of {counted(events.totalCount, 'event')}.
        </small>
      )}
    </Card>
  );
}

function Details({ monitor, events, operation }: { monitor: Monitor; events: Events; operation: Operation }) {
  const { id, name, state, earlier } = monitor;
  const { path } = useProject();
  const list = `${path}/monitors`;
  const traces = linkToTraces(path, monitor);
  const navigate = useNavigate();
  const [editing, setEditing] = useState(false);
  const pause = useAction(PauseMonitor);
  const resume = useAction(ResumeMonitor);
  const paused = state === 'PAUSED';
  const toggle = paused ? resume : pause;
  return (
    <>
      <PageHeader title={name} parent={{ to: list, label: 'Monitors' }} operation={operation}>
        {traces && (
          <Link className="button" to={traces}>
            Its worst traces
          </Link>
        )}
        <Button needs="WRITE" icon={Pencil} onClick={() => setEditing(true)}>
          Edit
        </Button>
        <Button needs="WRITE" icon={paused ? Play : Pause} busy={toggle.busy} onClick={() => toggle.run({ id })}>
          {paused ? 'Resume' : 'Pause'}
        </Button>
        <RemoveButton mutation={DeleteMonitor} id={id} what={name} onDone={() => navigate(list)} />
      </PageHeader>
      <Notice tone="bad">{toggle.error}</Notice>
      <Card title="State" actions={<StateBadge {...monitor} />}>
        <p>{monitor.summary}</p>
        <p className="muted">{monitor.rule}</p>
        {state === 'TOO_LITTLE_DATA' && (
          <p className="muted">
            It counts only traffic that has come since it was set or resumed.
            {monitor.unit !== 'TRACE' &&
              ` A visit is a run of traces from one ${monitor.unit.toLowerCase()}, and counts after ${monitor.quietSeconds} s of quiet.`}
          </p>
        )}
        <Facts
          facts={{
            Traces: configSummary(monitor.filter) || 'All',
            'Earlier period': earlier && `${formatTime(earlier.from)} to ${formatTime(earlier.to)}`,
            'False alarms a year': `At most ${monitor.falseAlarmsPerYear}`,
            Webhook: monitor.webhookHost ?? 'None',
            'Last traffic': monitor.lastTrafficAt && <Ago time={monitor.lastTrafficAt} />,
            Checked: !paused && <Ago time={monitor.checkedUntil} />,
          }}
        />
      </Card>
      <History monitor={monitor} events={events} />
      {editing && <MonitorDialog monitor={monitor} onClose={() => setEditing(false)} />}
    </>
  );
}

export function MonitorPage() {
  const { id = '' } = useParams();
  const view = useView(OneMonitor, { id }, { pollMs: POLL_MS });
  return (
    <QueryState view={view}>
      {({ node }) =>
        node?.__typename === 'Monitor' ? (
          <Details monitor={node} events={node.events} operation={view.operation} />
        ) : (
          <NotFound />
        )
      }
    </QueryState>
  );
}
