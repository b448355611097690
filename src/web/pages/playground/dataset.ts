import { graphql, type ResultOf } from '../../../sdk/graphql.ts';

export const DatasetView = graphql(`
  query PlaygroundDataset($id: ID!) {
    node(id: $id) {
      __typename
      ... on Dataset {
        id name
        version { itemCount items(first: 1) { nodes { key promptVariables } } }
        promptExperiments(first: 1) { totalCount nodes { id } }
      }
    }
  }
`);

export type Dataset = Extract<ResultOf<typeof DatasetView>['node'], { __typename: 'Dataset' }>;

export const DatasetsAndConfigs = graphql(`
  query DatasetsAndConfigs($slug: String!) {
    project(slug: $slug) {
      datasets(first: 1000) { nodes { id name } }
      appConfigs(first: 1000) { nodes { id name version aliases { name } } }
    }
  }
`);

export const configLabel = (config: { name: string; version: number; aliases: { name: string }[] }): string =>
  `${config.name} v${config.version}${config.aliases.map(({ name }) => ` · ${name}`).join('')}`;
