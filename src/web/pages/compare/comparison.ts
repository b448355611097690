import { listed } from '../../../base/words.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { formatCount } from '../../ui/format.ts';
import { ChangeFields } from './change.tsx';

export const HeadlineFields = graphql(`
  fragment HeadlineFields on Comparison {
    headline status changedItems candidateOnlyItems baselineOnlyItems candidate { id name } baseline { id name }
  }
`);

export const SummaryFields = graphql(
  `fragment SummaryFields on Comparison {
    ...HeadlineFields stoppedEarly sharedItems
    candidate { id stoppedEarly earlyStop { summary } runs { onlyErrors } description dataset { id name } }
    baseline { id stoppedEarly earlyStop { summary } runs { onlyErrors } }
    metrics { name pairwise headToHead { wins ties losses notes } rescoringNote guardedInterval { low high } ...ChangeFields }
  }`,
  [HeadlineFields, ChangeFields],
);

export type Summary = ResultOf<typeof SummaryFields>;

export const Compare = graphql(
  `query Compare($candidate: ID!, $baseline: ID!, $clusterBy: String) {
    node(id: $candidate) {
      __typename
      ... on Experiment {
        items(first: 200) { nodes { tags metadata } }
        comparison(baselineId: $baseline, clusterBy: $clusterBy) {
          ...SummaryFields codeDiffUrl
          measures { metric name betterWhen ...ChangeFields }
          latency { changePct ...ChangeFields }
          cost { changePct ...ChangeFields }
          experimentMetrics { name baseline candidate }
          differences { path baseline candidate }
        }
      }
    }
  }`,
  [SummaryFields, ChangeFields],
);

export type Compared = Extract<ResultOf<typeof Compare>['node'], { __typename: 'Experiment' }>;

export type Comparison = Compared['comparison'];

export const pairOf = ({ candidate, baseline }: Comparison) => ({ candidate: candidate.id, baseline: baseline.id });

/** A sentence on the items that are not compared, or nothing. */
export function leftOutOf({ candidate, baseline, ...counts }: ResultOf<typeof HeadlineFields>): string {
  const leftOut = [
    { count: counts.changedItems, why: 'that changed between versions' },
    { count: counts.baselineOnlyItems, why: `only in ${baseline.name}` },
    { count: counts.candidateOnlyItems, why: `only in ${candidate.name}` },
  ].flatMap(({ count, why }) => (count ? [`${formatCount(count)} ${why}`] : []));
  return leftOut.length > 0 ? `Left out: ${listed(leftOut)}.` : '';
}
