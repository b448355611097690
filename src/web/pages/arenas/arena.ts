import { graphql, type ResultOf } from '../../../sdk/graphql.ts';

export const ArenaView = graphql(`
  query Arena($id: ID!, $weights: [NamedValueInput!]) {
    node(id: $id) {
      __typename
      ... on Arena {
        id name description status stopReason createdAt
        entries { key experiment { id } }
        stored: ranking { criteria { weights { name value } } }
        ranking(weights: $weights) {
          headline hypothetical tooClose rankedCases notes
          standings {
            key status rank rankRange { best worst } composite paretoOptimal violations warnings
            accuracy accuracyInterval { low high } reliability costPer1kCallsUsd meanLatencyMs
          }
        }
      }
    }
  }
`);

export type Arena = Extract<ResultOf<typeof ArenaView>['node'], { __typename: 'Arena' }>;
export type Standing = Arena['ranking']['standings'][number];
export type Weight = { name: string; value: number };

export const experimentOf = ({ entries }: Arena, key: string): string | undefined =>
  entries.find((entry) => entry.key === key)?.experiment.id;
