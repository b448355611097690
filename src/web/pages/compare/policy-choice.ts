import { useEffect } from 'react';
import { useSearchParams } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { AS_DECIDED, AS_STOPPED, NO_REGRESSION, savedPolicyChoice } from './policies.ts';

const DecidedUnder = graphql(`
  fragment DecidedUnder on ReleaseDecision { id policySource policy { id name version source } }
`);

const PolicyChoices = graphql(
  `query PolicyChoices($slug: String!, $candidate: ID!) {
    project(slug: $slug) { releasePolicies(filter: { latest: true }) { nodes { id name version source } } }
    node(id: $candidate) {
      __typename
      ... on Experiment {
        stoppedEarly earlyStop { policy }
        releaseDecisions(first: 1) { nodes { ...DecidedUnder passed createdAt baseline { name } } }
      }
    }
  }`,
  [DecidedUnder],
);

const LinkedPolicy = graphql(`
  query LinkedPolicy($slug: String!, $name: String!, $version: Int) {
    project(slug: $slug) { releasePolicy(name: $name, version: $version) { id name version source } }
  }
`);

const LinkedDecision = graphql('query LinkedDecision($id: ID!) { node(id: $id) { __typename ...DecidedUnder } }', [
  DecidedUnder,
]);

export interface PolicyChoice {
  /** With `version`, what the address holds. */
  value: string;
  version?: number;
  label: string;
  source: string;
  /** Set for a saved policy. */
  id: string | undefined;
}

export const policyOfDecision = ({ id, policy, policySource }: ResultOf<typeof DecidedUnder>): PolicyChoice =>
  policy
    ? savedPolicyChoice(policy)
    : policySource === NO_REGRESSION.source
      ? NO_REGRESSION
      : { value: AS_DECIDED + id, label: 'As in its decision', source: policySource, id: undefined };

/** The policy as parameters of Compare's address. */
export const addressOf = ({ value, version }: PolicyChoice) => ({
  policy: value,
  policyVersion: version?.toString() ?? null,
});

export const keyOf = ({ id, value }: PolicyChoice): string => id ?? value;

/** The policy in the address. Its version goes there too, since a link must show others the same verdict. */
export function usePolicyChoice(candidateId: string) {
  const { slug } = useProject();
  const [params, replaceParams] = useSearchParams();
  const asked = params.get('policy') ?? '';
  const askedVersion = params.get('policyVersion');
  const known = useView(PolicyChoices, { slug, candidate: candidateId });
  const candidate = known.data?.node?.__typename === 'Experiment' ? known.data.node : undefined;
  const last = candidate?.releaseDecisions.nodes[0];
  // A stopped experiment has a verdict under this policy alone.
  const stoppedFor = candidate?.stoppedEarly ? candidate.earlyStop?.policy : undefined;
  const latest = known.data?.project?.releasePolicies.nodes.map(savedPolicyChoice) ?? [];
  const lastUsed = last && policyOfDecision(last);
  const offered: PolicyChoice[] = [
    ...(stoppedFor ? [{ value: AS_STOPPED, label: 'As it stopped for', source: stoppedFor, id: undefined }] : []),
    ...(lastUsed ? [latest.find(({ value }) => value === lastUsed.value) ?? lastUsed] : []),
    ...latest,
    NO_REGRESSION,
  ];
  const listed = asked
    ? offered.find(({ value, version }) => value === asked && (!askedVersion || askedVersion === String(version)))
    : offered[0];

  const isUnlisted = Boolean(known.data) && !listed;
  const isOfDecision = asked.startsWith(AS_DECIDED);
  const version = askedVersion ? Number(askedVersion) || 0 : null;
  const saved = useView(LinkedPolicy, { slug, name: asked, version }, { pause: !isUnlisted || isOfDecision });
  const decided = useView(
    LinkedDecision,
    { id: asked.slice(AS_DECIDED.length) },
    { pause: !isUnlisted || !isOfDecision },
  );
  const sought = isOfDecision ? decided : saved;
  const older = saved.data?.project?.releasePolicy;
  const decision = decided.data?.node?.__typename === 'ReleaseDecision' ? decided.data.node : undefined;
  const linked = isOfDecision ? decision && policyOfDecision(decision) : older && savedPolicyChoice(older);
  const policy = (known.data && (listed ?? linked)) || undefined;

  useEffect(() => {
    if (!policy || (asked && (askedVersion || !policy.version))) return;
    const filled = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(addressOf(policy)))
      value ? filled.set(name, value) : filled.delete(name);
    replaceParams(filled, { replace: true, preventScrollReset: true });
  });

  // A policy that cannot be found must not quietly become a weaker one.
  const isGone = isUnlisted && !policy && Boolean(sought.data ?? sought.error);
  const named = asked.startsWith(':') ? 'that this link names' : `“${asked}”${askedVersion ? ` v${askedVersion}` : ''}`;
  return {
    policy,
    choices: known.data && [
      ...new Map([...offered, ...(policy ? [policy] : [])].map((each) => [keyOf(each), each])).values(),
    ],
    problem: known.error ?? (isGone ? `The policy ${named} is not there. Choose another.` : undefined),
    last,
  };
}
