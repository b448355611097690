import { graphql, type ResultOf } from '../../../sdk/graphql.ts';

export const DatasetView = graphql(`
  query Dataset($id: ID!) {
    node(id: $id) {
      __typename
      ... on Dataset {
        id name description metadata taskType remoteExperimentUrl remoteExperimentPayload
        importSettings { columns { key input expectedOutput expectedDocIds context tags weight metadata evalType } }
        versions(first: 1000) { totalCount nodes { number itemCount frozen createdAt } }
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

export const ArchiveItems = graphql(
  `mutation ArchiveItems($input: ArchiveDatasetItemsInput!) { archiveDatasetItems(input: $input) { forked } }`,
);
export const RestoreItems = graphql(
  `mutation RestoreItems($input: RestoreDatasetItemsInput!) { restoreDatasetItems(input: $input) { forked } }`,
);

/** An item in its dataset's latest version. `path` is the project's. */
export const itemPath = (path: string, datasetId: string, key: string): string =>
  `${path}/datasets/${datasetId}?item=${encodeURIComponent(key)}`;
