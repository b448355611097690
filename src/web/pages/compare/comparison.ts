import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { ChangeFields } from './change.tsx';

export const Compare = graphql(
  `query Compare($candidate: ID!, $baseline: ID!) {
    node(id: $candidate) {
      __typename
      ... on Experiment {
        comparison(baselineId: $baseline) {
          headline status stoppedEarly sharedItems changedItems candidateOnlyItems baselineOnlyItems codeDiffUrl
          candidate { id name stoppedEarly earlyStop { summary } runs { onlyErrors } description dataset { id name } items(first: 200) { nodes { tags metadata } } }
          baseline { id name stoppedEarly earlyStop { summary } runs { onlyErrors } }
          metrics { name pairwise headToHead { wins ties losses notes } rescoringNote guardedInterval { low high } ...ChangeFields }
          measures { metric name betterWhen ...ChangeFields }
          latency { changePct ...ChangeFields }
          cost { changePct ...ChangeFields }
          experimentMetrics { name baseline candidate }
          differences { path baseline candidate }
        }
      }
    }
  }`,
  [ChangeFields],
);

export type Comparison = Extract<ResultOf<typeof Compare>['node'], { __typename: 'Experiment' }>['comparison'];

export const pairOf = ({ candidate, baseline }: Comparison) => ({ candidate: candidate.id, baseline: baseline.id });
