import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { formatCostSum } from '../../ui/format.ts';

export const ExperimentView = graphql(`
  query Experiment($id: ID!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        id name description status scoredNothing createdAt versionLabel trials itemCount outputCount failedOutputCount missingOutputCount
        parameters modelConfig metadata promptRun { status }
        stoppedEarly earlyStop { status summary notes itemsCounted savedTasks passed policy baseline { id name } }
        git { commit branch dirty }
        aliases { name } baseline { id name } appConfig { name version } metricsSet { id label } arenaEntry { arena { id name } }
        dataset { id name taskType } datasetVersion { number }
        experimentMetrics { name value }
        usage { p50LatencyMs p95LatencyMs totalCostUsd pricedOutputs inputTokens outputTokens }
        scorings(first: 20) {
          nodes {
            id status error done total unfinished scoredNothing maxCostUsd createdAt metricsSet { label } runs { name }
            runEvaluations { name kind config status error skipReason }
          }
        }
        runHistory(first: 100) {
          nodes {
            id forComparison notRun name kind source config threshold judgeModel status error done total onlySkips onlyErrors
            createdAt pluginVersion sourceHash pairwise baseline { name } summary { mean }
          }
        }
        runs {
          id name kind source status config threshold stale onlySkips onlyErrors warnings total notRun judgeModel pairwise baseline { id name }
          scoring { maxCostUsd } modelUsage { calls cachedCalls costUsd }
          summary {
            mean interval { low high } passRate passed scored skipped errors flakyItems histogram { low high items }
            headToHead { wins ties losses notes }
            trialRates { k passAllK passAtK } measures { name mean p95 unreported }
          }
        }
      }
    }
  }
`);

export type Experiment = Extract<ResultOf<typeof ExperimentView>['node'], { __typename: 'Experiment' }>;
export type Run = Experiment['runs'][number];

/** What a pairwise run's figures are relative to. */
export const againstOf = ({ baseline }: { baseline: { name: string } | null }): string =>
  `against ${baseline?.name ?? 'a deleted baseline'}`;

interface Priced {
  outputCount: number;
  usage: { totalCostUsd: number | null; pricedOutputs: number };
}

/** It is a lower bound if only some outputs report a cost. */
export const totalCostOf = ({ outputCount, usage: { totalCostUsd, pricedOutputs } }: Priced): string =>
  formatCostSum(totalCostUsd, pricedOutputs > 0 && pricedOutputs < outputCount);
