import { graphql } from '../../../sdk/graphql.ts';

export const Policies = graphql(`
  query GatePolicies($slug: String!, $candidate: ID!) {
    project(slug: $slug) { releasePolicies(filter: { latest: true }) { nodes { id name version source } } }
    node(id: $candidate) {
      __typename
      ... on Experiment {
        stoppedEarly earlyStop { policy }
        releaseDecisions(first: 1) { nodes { passed createdAt policySource policy { name } baseline { name } } }
      }
    }
  }
`);

export const NO_REGRESSION = {
  value: ':no-regression',
  label: 'No regression',
  source: 'regression: {}',
  id: undefined,
};

export const savedPolicyChoice = (policy: { id: string; name: string; version: number; source: string }) => ({
  value: policy.name,
  label: `${policy.name} v${policy.version}`,
  source: policy.source,
  id: policy.id,
});
