import { graphql, type ResultOf } from '../../../sdk/graphql.ts';

export const DatasetView = graphql(`
  query Dataset($id: ID!) {
    node(id: $id) {
      __typename
      ... on Dataset {
        id name description taskType remoteExperimentUrl remoteExperimentPayload
        versions(first: 1000) { nodes { number itemCount frozen createdAt } }
      }
    }
  }
`);

export type Dataset = Extract<ResultOf<typeof DatasetView>['node'], { __typename: 'Dataset' }>;

export const ItemFields = graphql(`
  fragment ItemFields on DatasetItem { key input expectedOutput context metadata tags weight evalType archived }
`);

export type Item = ResultOf<typeof ItemFields>;

export const latestVersion = ({ versions }: Dataset): number => versions.nodes[0]?.number ?? 1;

export const CreateDataset = graphql(
  'mutation CreateDataset($input: CreateDatasetInput!) { createDataset(input: $input) { id } }',
);
