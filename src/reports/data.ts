// What reports are made from. The server runs these fragments, and their results are also what --json prints.

import { graphql, type ResultOf } from '../base/graphql.ts';
import type { Ending } from './transcript.ts';

const HeadToHeadFields = graphql(`
  fragment HeadToHeadFields on HeadToHead {
    wins ties losses winsByDefault tiesByDefault lossesByDefault
    askedInBothOrders firstPositionDecided secondPositionDecided longerWon shorterWon record notes
  }
`);

export const RunFields = graphql(
  `
  fragment RunFields on EvaluationRun {
    id name kind status error skipReason onlyErrors stale total notRun pairwise baseline { id name }
    judgeModel modelUsage { calls cachedCalls costUsd }
    summary {
      mean interval { low high } passRate scored passed skipped errors missing flakyItems headToHead { ...HeadToHeadFields }
      trialRates { k passAllK passAtK items } measures { name betterWhen mean min median p95 max reported unreported }
    }
    firstErrors: results(first: 3, filter: { status: [ERROR] }) { nodes { item { key } explanation } }
  }
`,
  [HeadToHeadFields],
);

const ChangeFields = graphql(`
  fragment ChangeFields on PairedChange {
    status explanation pairs baselineMean candidateMean delta interval { low high } guardedInterval { low high }
    pValue adjustedPValue minDetectableDelta better worse
  }
`);

export const ComparisonFields = graphql(
  `fragment ComparisonFields on Comparison {
    headline status stoppedEarly sharedItems changedItems candidateOnlyItems baselineOnlyItems codeDiffUrl
    candidate { id name versionLabel }
    baseline { id name versionLabel }
    differences { path baseline candidate }
    experimentMetrics { name baseline candidate delta }
    measures { metric name betterWhen ...ChangeFields }
    latency { ...ChangeFields }
    cost { ...ChangeFields }
    groups(by: $groupBy, allowUnknown: true) @include(if: $grouped) { group metric ...ChangeFields }
    metrics {
      name pairwise headToHead { ...HeadToHeadFields }
      ...ChangeFields
      worseItems: items(first: $cases, change: WORSE) {
        nodes {
          item { key input expectedOutput }
          baselineScore candidateScore
          baselineResults { score output { output answer error documents { id: documentId } } }
          candidateResults {
            trial score explanation metadata output { output answer error documents { id: documentId } }
            baselineOutput { output answer error documents { id: documentId } }
          }
        }
      }
    }
  }`,
  [ChangeFields, HeadToHeadFields],
);

const EarlyStopFields = graphql(`
  fragment EarlyStopFields on EarlyStop {
    status summary notes seed itemsCounted itemCount savedTasks savedResults savedCostUsd savedSeconds
  }
`);

export const CheckFields = graphql(
  `fragment CheckFields on ReleaseCheck {
    passed headline notes earlyStop { ...EarlyStopFields }
    checks { name status actual threshold reason items { key } }
    comparison { ...ComparisonFields }
  }`,
  [ComparisonFields, EarlyStopFields],
);

export const ExperimentFields = graphql(
  `fragment ExperimentFields on Experiment {
    id name outputCount failedOutputCount missingOutputCount experimentMetrics { name value } runs { ...RunFields }
    simulation { conversations turns endings { endedBy count } models modelCalls inputTokens outputTokens costUsd durationMs }
    earlyStop { ...EarlyStopFields }
    failures: outputs(first: 3, filter: { status: [FAILED] }) { nodes { item { key } error } }
  }`,
  [RunFields, EarlyStopFields],
);

export type ExperimentData = ResultOf<typeof ExperimentFields>;
export type RunData = ResultOf<typeof RunFields>;
export type ChangeData = ResultOf<typeof ChangeFields>;
export type ComparisonData = ResultOf<typeof ComparisonFields> & { endings?: Ending[] };
export type CheckData = ResultOf<typeof CheckFields> & {
  /** A sentence for each of the candidate's runs that has errors and no score. */
  onlyErrors: string[];
};

/** The variables that ComparisonFields needs, as an operation declares them. */
export const COMPARISON_VARIABLES = '($cases: Int!, $groupBy: String!, $grouped: Boolean!)';

export const comparisonVariables = (cases: number, groupBy?: string | null) => ({
  cases,
  groupBy: groupBy ?? 'tags',
  grouped: groupBy != null,
});
