import { Check, X } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextArea } from '../../ui/form.tsx';
import { formatTime } from '../../ui/format.ts';
import { Card, Facts, PageHeader } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { ChangeFields, comparePath } from '../compare/change.tsx';
import { CheckFields, Checks, rulesMet } from '../compare/checks.tsx';
import { MetricChanges } from '../compare/metric-changes.tsx';
import { policyOfDecision } from '../compare/policy-choice.ts';
import { policyLabel } from './decision.tsx';

const Decision = graphql(
  `query Decision($id: ID!) {
    node(id: $id) {
      __typename
      ... on ReleaseDecision {
        id passed headline note notes createdAt decidedBy promotedAlias policySource
        experiment { id name } baseline { id name } policy { id name version source }
        checks { ...CheckFields }
        metrics { name guardedInterval { low high } ...ChangeFields }
      }
    }
  }`,
  [CheckFields, ChangeFields],
);
const Update = graphql(
  'mutation ChangeNote($input: UpdateReleaseDecisionInput!) { updateReleaseDecision(input: $input) { id } }',
);
const Delete = graphql('mutation DeleteDecision($id: ID!) { deleteReleaseDecision(id: $id) { deletedId } }');

type Stored = Extract<ResultOf<typeof Decision>['node'], { __typename: 'ReleaseDecision' }>;

function NoteDialog({ decision, onClose }: { decision: Stored; onClose(): void }) {
  const [note, setNote] = useState(decision.note ?? '');
  const { run, error } = useAction(Update);
  async function save() {
    if (await run({ input: { id: decision.id, note } })) onClose();
  }
  return (
    <Dialog title="Change the note" description="The verdict and its evidence stay as they are." onClose={onClose}>
      <Form needs="WRITE" onSubmit={save} submitLabel="Save" error={error}>
        <TextArea label="Note" value={note} onChange={setNote} />
      </Form>
    </Dialog>
  );
}

function Actions({ decision }: { decision: Stored }) {
  const { path } = useProject();
  const navigate = useNavigate();
  const [editing, setEditing] = useState(false);
  const { id, experiment, baseline, promotedAlias } = decision;
  const { value, version } = policyOfDecision(decision);
  const policy = new URLSearchParams({ policy: value, ...(version && { policyVersion: String(version) }) });
  return (
    <>
      {baseline && (
        <Link className="button" to={`${comparePath(path, experiment.id, baseline.id)}&${policy}`}>
          Check again in Compare
        </Link>
      )}
      <Button needs="WRITE" onClick={() => setEditing(true)}>
        Change note
      </Button>
      <RemoveButton
        mutation={Delete}
        id={id}
        what="this decision"
        needs="ADMIN"
        warning={promotedAlias ? `This does not move ${promotedAlias} back.` : undefined}
        onDone={() => navigate(`${path}/decisions`)}
      />
      {editing && <NoteDialog decision={decision} onClose={() => setEditing(false)} />}
    </>
  );
}

function Evidence({ decision }: { decision: Stored }) {
  const { path } = useProject();
  const { passed, headline, experiment, baseline, checks, notes, metrics, note } = decision;
  const linkTo = ({ id, name }: Stored['experiment']) => <Link to={`${path}/experiments/${id}`}>{name}</Link>;
  return (
    <>
      <section className={`verdict card tone-${passed ? 'good' : 'bad'}`} aria-label="Verdict">
        {passed ? <Check /> : <X />}
        <div>
          <h2>{headline}</h2>
          <p className="muted">As it came out on {formatTime(decision.createdAt)}. Scoring again does not change it.</p>
        </div>
      </section>
      <div className="card stack">
        <Facts
          facts={{
            Candidate: linkTo(experiment),
            Baseline: baseline ? linkTo(baseline) : 'None',
            Policy: policyLabel(decision),
            'Alias moved': decision.promotedAlias ?? 'None',
            'Recorded by': decision.decidedBy,
          }}
        />
        {note && <Value label="Note" value={note} />}
      </div>
      <Notice tone="unsure">{notes.join('\n\n')}</Notice>
      <div className="with-aside">
        <Card title="Checks" actions={<small>{rulesMet(checks)}</small>}>
          <Checks checks={checks} />
        </Card>
        <Card title="The policy, as it was applied">
          <pre className="value-text">{decision.policySource.trim()}</pre>
        </Card>
      </div>
      {metrics.length > 0 && (
        <Card title="Changes at the time">
          <MetricChanges metrics={metrics} />
        </Card>
      )}
    </>
  );
}

export function DecisionPage() {
  const { id = '' } = useParams();
  const { path } = useProject();
  const view = useView(Decision, { id });
  const decision = view.data?.node?.__typename === 'ReleaseDecision' ? view.data.node : undefined;
  return (
    <>
      <PageHeader
        title={decision ? `${decision.experiment.name} ${decision.passed ? 'may ship' : 'was blocked'}` : 'Decision'}
        parent={{ to: `${path}/decisions`, label: 'Decisions' }}
        operation={view.operation}
      >
        {decision && <Actions decision={decision} />}
      </PageHeader>
      <QueryState view={view}>
        {() =>
          decision ? (
            <Evidence decision={decision} />
          ) : (
            <Empty title="This decision is not there">It may have been deleted.</Empty>
          )
        }
      </QueryState>
    </>
  );
}
