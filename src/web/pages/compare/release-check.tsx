import { useState } from 'react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useSetParams, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';
import { counted } from '../../ui/format.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { QueryState } from '../../ui/states.tsx';
import { CheckFields, Checks, rulesMet } from './checks.tsx';
import { type Comparison, pairOf } from './comparison.ts';
import { addressOf, keyOf, usePolicyChoice } from './policy-choice.ts';
import { RecordDecision } from './record-decision.tsx';

const Gate = graphql(
  `query Gate($candidate: ID!, $baseline: ID!, $policy: String!) {
    node(id: $candidate) {
      __typename
      ... on Experiment {
        releaseCheck(baselineId: $baseline, policy: $policy) { passed headline notes checks { ...CheckFields } }
      }
    }
  }`,
  [CheckFields],
);

export function ReleaseCheck({ comparison }: { comparison: Comparison }) {
  const { path } = useProject();
  const pair = pairOf(comparison);
  const setParams = useSetParams();
  const [cluster] = useParam('cluster');
  const { policy, choices, problem, last } = usePolicyChoice(pair.candidate);
  const view = useView(Gate, { ...pair, policy: policy?.source ?? '' }, { pause: !policy });
  const check = policy && view.data?.node?.__typename === 'Experiment' ? view.data.node.releaseCheck : undefined;
  const [recording, setRecording] = useState(false);
  function choose(key: string): void {
    const chosen = choices?.find((each) => keyOf(each) === key);
    if (chosen) setParams(addressOf(chosen));
  }
  return (
    <Card
      title="Release check"
      actions={
        check && <Badge tone={check.passed ? 'good' : 'bad'}>{check.passed ? 'Gate passed' : 'Gate failed'}</Badge>
      }
    >
      <div className="row spread">
        {choices && (
          <Select
            inline
            label="Policy"
            value={policy ? keyOf(policy) : ''}
            onChange={choose}
            options={[
              ...(policy ? [] : [{ value: '', label: 'Choose…' }]),
              ...choices.map((each) => ({ value: keyOf(each), label: each.label })),
            ]}
          />
        )}
        {check && <small>{rulesMet(check.checks)}</small>}
      </div>
      {check?.passed && check.notes.length > 0 && <p className="caveat">{check.headline}</p>}
      {cluster && <p className="caveat">The gate clusters only as its policy’s cluster_by says.</p>}
      <QueryState view={{ ...view, error: problem ?? view.error }}>
        {() => check && <Checks checks={check.checks} />}
      </QueryState>
      {check && check.notes.length > 0 && (
        <details>
          <summary>{counted(check.notes.length, 'caveat')}</summary>
          {check.notes.map((note) => (
            <p key={note} className="caveat">
              {note}
            </p>
          ))}
        </details>
      )}
      <div className="row spread">
        <small>
          {last && (
            <Link className="link" to={`${path}/decisions/${last.id}`}>
              Last recorded <Ago time={last.createdAt} />: {last.passed ? 'passed' : 'failed'}
              {last.baseline && ` against ${last.baseline.name}`}
              {last.policy && ` under ${last.policy.name} v${last.policy.version}`}
            </Link>
          )}
        </small>
        <Button needs="WRITE" disabled={!check} onClick={() => setRecording(true)}>
          Record…
        </Button>
      </div>
      {recording && policy && (
        <RecordDecision {...pair} policy={policy} passed={check?.passed} onClose={() => setRecording(false)} />
      )}
    </Card>
  );
}
