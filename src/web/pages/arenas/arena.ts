import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { ConstraintFields } from './constraint-fields.tsx';

export const ArenaView = graphql(
  `query Arena($id: ID!, $weights: [NamedValueInput!]) {
    node(id: $id) {
      __typename
      ... on Arena {
        id name description runsOnServer status stopReason stopEarly stopEarlyNote createdAt
        dataset { id name } budgets { maxRunUsd maxModelUsd }
        entries { key stopReason experiment { id missingOutputCount failedOutputCount runs { summary { errors } } } }
        matches { candidateKey baselineKey run { id } }
        stored: ranking { criteria { weights { name value } constraints { ...ConstraintFields } } }
        ranking(weights: $weights) {
          headline hypothetical tooClose rankedCases notes
          standings {
            key status rank rankRange { best worst } composite paretoOptimal violations warnings
            drop { reason afterCases savedCalls savedCostUsd }
            accuracy accuracyInterval { low high } reliability costPer1kCallsUsd meanLatencyMs
            preference { winRate winRateInterval { low high } rating ratingInterval { low high } opponents { key wins ties losses } }
          }
        }
      }
    }
  }`,
  [ConstraintFields],
);

export const UpdateArena = graphql(
  `mutation UpdateArena($input: UpdateArenaInput!) { updateArena(input: $input) { id } }`,
);

export type Arena = Extract<ResultOf<typeof ArenaView>['node'], { __typename: 'Arena' }>;
export type Standing = Arena['ranking']['standings'][number];
export type Weight = { name: string; value: number };

export const experimentOf = ({ entries }: Arena, key: string): string | undefined =>
  entries.find((entry) => entry.key === key)?.experiment.id;

/** An arena that only compares its models with each other has no accuracy, and its quality is the win rate. */
export const hasOnlyWinRates = (standings: Standing[]): boolean =>
  standings.some(({ preference }) => preference) && standings.every(({ accuracy }) => accuracy === null);
