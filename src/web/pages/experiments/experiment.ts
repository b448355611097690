import { graphql, type ResultOf } from '../../../sdk/graphql.ts';

export const ExperimentView = graphql(`
  query Experiment($id: ID!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        id name description status createdAt versionLabel trials itemCount outputCount failedOutputCount missingOutputCount
        parameters modelConfig metadata
        git { commit branch dirty }
        aliases { name } baseline { id name } appConfig { name version } metricsSet { label }
        dataset { id name taskType } datasetVersion { number }
        experimentMetrics { name value }
        usage { p50LatencyMs p95LatencyMs totalCostUsd }
        scorings(first: 10) { nodes { id status error } }
        runHistory(first: 100) { nodes { id forComparison name status error createdAt summary { mean } } }
        runs {
          id name kind source status config threshold stale skipReason onlyErrors warnings total judgeModel
          modelUsage { calls cachedCalls costUsd }
          summary { mean interval { low high } passRate scored skipped errors flakyItems histogram { low high items } }
        }
      }
    }
  }
`);

export type Experiment = Extract<ResultOf<typeof ExperimentView>['node'], { __typename: 'Experiment' }>;
export type Run = Experiment['runs'][number];
