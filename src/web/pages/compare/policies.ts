import { graphql } from '../../../sdk/graphql.ts';

export const Policies = graphql(`
  query GatePolicies($slug: String!, $candidate: ID!) {
    project(slug: $slug) { releasePolicies(filter: { latest: true }) { nodes { id name version source } } }
    node(id: $candidate) { __typename }
  }
`);

/** In Compare's address, a policy that was never saved is named by where its text is kept. A decision's id follows the second. */
export const AS_STOPPED = ':stopped';
export const AS_DECIDED = ':decision:';

export const isPolicyOfCandidate = (value: string | null): boolean =>
  value === AS_STOPPED || Boolean(value?.startsWith(AS_DECIDED));

export const NO_REGRESSION = {
  value: ':no-regression',
  label: 'No regression',
  source: 'regression: {}',
  id: undefined,
};

export const savedPolicyChoice = (policy: { id: string; name: string; version: number; source: string }) => ({
  value: policy.name,
  version: policy.version,
  label: `${policy.name} v${policy.version}`,
  source: policy.source,
  id: policy.id,
});
