// What reports are made from.

import { graphql, type ResultOf } from '../graphql.ts';
import type { Session } from '../session.ts';

export const RunFields = graphql(`
  fragment RunFields on EvaluationRun {
    id name kind status error skipReason onlyErrors stale total
    judgeModel modelUsage { calls cachedCalls costUsd }
    summary { mean interval { low high } passRate scored passed skipped errors missing flakyItems }
    firstErrors: results(first: 3, filter: { status: [ERROR] }) { nodes { item { key } explanation } }
  }
`);

const ChangeFields = graphql(`
  fragment ChangeFields on PairedChange {
    status explanation pairs baselineMean candidateMean delta interval { low high } guardedInterval { low high }
    pValue adjustedPValue minDetectableDelta better worse
  }
`);

const ComparisonFields = graphql(
  `fragment ComparisonFields on Comparison {
    headline sharedItems changedItems candidateOnlyItems baselineOnlyItems codeDiffUrl
    candidate { id name versionLabel }
    baseline { id name versionLabel }
    differences { path baseline candidate }
    experimentMetrics { name baseline candidate delta }
    latency { ...ChangeFields }
    cost { ...ChangeFields }
    groups(by: $groupBy, allowUnknown: true) @include(if: $grouped) { group metric ...ChangeFields }
    metrics {
      name
      ...ChangeFields
      worseItems: items(first: $cases, change: WORSE) {
        nodes {
          item { key input expectedOutput }
          baselineScore candidateScore
          baselineResults { score output { output answer error documents { id } } }
          candidateResults { score explanation output { output answer error documents { id } } }
        }
      }
    }
  }`,
  [ChangeFields],
);

export const CheckFields = graphql(
  `fragment CheckFields on ReleaseCheck {
    passed headline notes
    checks { name status actual threshold reason items { key } }
    comparison { ...ComparisonFields }
  }`,
  [ComparisonFields],
);

export type RunData = ResultOf<typeof RunFields>;
export type ChangeData = ResultOf<typeof ChangeFields>;
export type ComparisonData = ResultOf<typeof ComparisonFields>;
export type CheckData = ResultOf<typeof CheckFields>;

/** The variables that ComparisonFields needs. */
export const comparisonVariables = (cases: number, groupBy?: string) => ({
  cases,
  groupBy: groupBy ?? 'tags',
  grouped: groupBy !== undefined,
});

const Compare = graphql(
  `query Compare($id: ID!, $baselineId: ID, $clusterBy: String, $cases: Int!, $groupBy: String!, $grouped: Boolean!) {
    node(id: $id) { __typename ... on Experiment { comparison(baselineId: $baselineId, clusterBy: $clusterBy) { ...ComparisonFields } } }
  }`,
  [ComparisonFields],
);

export async function loadComparison(
  session: Session,
  candidate: string,
  baseline: string | undefined,
  { cases, groupBy, clusterBy }: { cases: number; groupBy?: string; clusterBy?: string },
): Promise<ComparisonData> {
  const { id } = await session.experiment(candidate);
  const baselineId = baseline === undefined ? undefined : (await session.experiment(baseline, 'baseline')).id;
  const { node } = await session.api.request(Compare, {
    id,
    baselineId,
    clusterBy,
    ...comparisonVariables(cases, groupBy),
  });
  return session.found(node?.__typename === 'Experiment' ? node.comparison : null, 'experiment', candidate);
}
