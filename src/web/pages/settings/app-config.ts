import { graphql, type ResultOf } from '../../../sdk/graphql.ts';

export const ConfigFields = graphql(`
  fragment AppConfigFields on AppConfig { id name version description prompt model retrieval createdAt aliases { id name } }
`);

export type AppConfig = ResultOf<typeof ConfigFields>;

export const OneConfig = graphql(
  `query OneAppConfig($id: ID!) { node(id: $id) { __typename ... on AppConfig { ...AppConfigFields } } }`,
  [ConfigFields],
);

export const SaveConfig = graphql(
  `mutation SaveAppConfig($input: CreateAppConfigInput!) { createAppConfig(input: $input) { ...AppConfigFields } }`,
  [ConfigFields],
);
