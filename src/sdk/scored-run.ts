// What a command needs to know of a run that it has waited for. The report has the rest.
import { graphql, type ResultOf } from './graphql.ts';

export const ScoredRunFields = graphql(
  `fragment ScoredRunFields on EvaluationRun { id name pairwise skipReason total summary { skipped missing } modelUsage { costUsd } }`,
);

export type ScoredRun = ResultOf<typeof ScoredRunFields>;
