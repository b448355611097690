import { Check, TriangleAlert, X } from 'lucide-react';
import { useState } from 'react';
import { checksToShow } from '../../../reports/check.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';
import { counted } from '../../ui/format.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { QueryState } from '../../ui/states.tsx';
import { type Comparison, pairOf } from './comparison.ts';
import { NO_REGRESSION, Policies, savedPolicyChoice } from './policies.ts';
import { RecordDecision } from './record-decision.tsx';

const Gate = graphql(`
  query Gate($candidate: ID!, $baseline: ID!, $policy: String!) {
    node(id: $candidate) {
      __typename
      ... on Experiment {
        releaseCheck(baselineId: $baseline, policy: $policy) { passed headline notes checks { name status reason items { key } } }
      }
    }
  }
`);

const STATUSES = {
  FAILED: { tone: 'bad', Icon: X },
  UNAVAILABLE: { tone: 'unsure', Icon: TriangleAlert },
  PASSED: { tone: 'good', Icon: Check },
};

export function ReleaseCheck({ comparison }: { comparison: Comparison }) {
  const pair = pairOf(comparison);
  const known = useView(Policies, { slug: useProject().slug, candidate: pair.candidate });
  const candidate = known.data?.node?.__typename === 'Experiment' ? known.data.node : undefined;
  const last = candidate?.releaseDecisions.nodes[0];
  // A stopped experiment has a verdict under this policy alone.
  const stoppedFor = candidate?.stoppedEarly ? candidate.earlyStop?.policy : undefined;
  const saved = known.data?.project?.releasePolicies.nodes ?? [];
  const policies = [
    ...(stoppedFor ? [{ value: ':stopped', label: 'As it stopped for', source: stoppedFor, id: undefined }] : []),
    ...(last && !last.policy
      ? [{ value: ':last', label: 'As last checked', source: last.policySource, id: undefined }]
      : []),
    ...saved.map(savedPolicyChoice),
    NO_REGRESSION,
  ];
  const [chosen, choose] = useParam('policy', (!stoppedFor && last?.policy?.name) || policies[0]?.value);
  // A policy that cannot be found must not quietly become a weaker one.
  const found = known.data && policies.find(({ value }) => value === chosen);
  const policy = found ?? { ...NO_REGRESSION, value: chosen, label: chosen };
  const view = useView(Gate, { ...pair, policy: policy.source }, { pause: !found });
  const problem = known.error ?? (known.data && !found ? `There is no policy "${chosen}". Choose another.` : undefined);
  const check = found && view.data?.node?.__typename === 'Experiment' ? view.data.node.releaseCheck : undefined;
  const [showAll, setShowAll] = useState(false);
  const worst = checksToShow(check?.checks ?? []);
  const rest = check?.checks.filter((one) => !worst.includes(one)) ?? [];
  const shown = showAll ? [...worst, ...rest] : worst;
  const [recording, setRecording] = useState(false);
  return (
    <Card
      title="Release check"
      actions={
        check && <Badge tone={check.passed ? 'good' : 'bad'}>{check.passed ? 'Gate passed' : 'Gate failed'}</Badge>
      }
    >
      <div className="row spread">
        <Select
          inline
          label="Policy"
          value={policy.value}
          onChange={choose}
          options={found ? policies : [policy, ...policies]}
        />
        {check && (
          <small>
            {check.checks.filter(({ status }) => status === 'PASSED').length} of {check.checks.length} rules met
          </small>
        )}
      </div>
      {check?.passed && check.notes.length > 0 && <p className="caveat">{check.headline}</p>}
      <QueryState view={{ ...view, error: problem ?? view.error }}>
        {() => (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard.
          <ul className="plain-list checks" tabIndex={0} aria-label="Rules">
            {shown.map(({ name, status, reason, items }) => {
              const { tone, Icon } = STATUSES[status];
              return (
                <li key={name} className={`tone-${tone}`}>
                  <Icon role="img" aria-hidden={false} aria-label={status.toLowerCase()} />
                  <strong>{name}</strong>
                  <small>
                    {reason} {items.length > 0 && `Items: ${items.map(({ key }) => key).join(', ')}.`}
                  </small>
                </li>
              );
            })}
          </ul>
        )}
      </QueryState>
      {!showAll && rest.length > 0 && (
        <Button onClick={() => setShowAll(true)}>Show {counted(rest.length, 'more check')}</Button>
      )}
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
            <>
              Last recorded <Ago time={last.createdAt} />: {last.passed ? 'passed' : 'failed'}
              {last.baseline && ` against ${last.baseline.name}`}
              {last.policy && ` under ${last.policy.name}`}
            </>
          )}
        </small>
        <Button needs="WRITE" disabled={!check} onClick={() => setRecording(true)}>
          Record…
        </Button>
      </div>
      {recording && <RecordDecision {...pair} policy={policy} onClose={() => setRecording(false)} />}
    </Card>
  );
}
