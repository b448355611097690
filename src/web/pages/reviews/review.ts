import { graphql, type ResultOf } from '../../../sdk/graphql.ts';

export const ReviewFields = graphql(`
  fragment ReviewFields on Review {
    id verdict correctedExplanation label score passed comment spanId
    reviewer signedIn mine changeable settles createdAt editedBy
  }
`);
export type Review = ResultOf<typeof ReviewFields>;

export const ReviewScore = graphql(
  'mutation ReviewScore($input: ReviewScoreInput!) { reviewScore(input: $input) { id } }',
);
export const ReviewResult = graphql(
  'mutation ReviewResult($input: ReviewResultInput!) { reviewResult(input: $input) { id } }',
);
export const UpdateReview = graphql(
  'mutation UpdateReview($input: UpdateReviewInput!) { updateReview(input: $input) { id } }',
);

/** `typedName` is what `useReviewer` gives. The server's `mine` cannot know that name. */
export const isMine = ({ mine, signedIn, reviewer }: Review, typedName: string | undefined): boolean =>
  typedName === undefined ? mine : !signedIn && reviewer === typedName;
