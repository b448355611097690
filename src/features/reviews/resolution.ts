// The one rule that turns several reviews of a subject into one label.
import { groupBy } from '../../base/lists.ts';
import type { Review } from '../../db/client.ts';
import { isSignedIn } from './reviewers.ts';

export type ResolutionStatus = 'UNREVIEWED' | 'SINGLE' | 'AGREED' | 'MAJORITY' | 'SETTLED' | 'TIED';

export type Ballot = Pick<Review, 'id' | 'reviewerKey' | 'settles' | 'createdAt'>;

export interface Resolution<Row, Answer> {
  status: ResolutionStatus;
  /** Null while the subject is unreviewed or tied. */
  answer: Answer | null;
  /** The latest review that gave that answer. */
  review: Row | null;
  /** Each reviewer's latest answer, oldest first. Settlements are not among them. */
  votes: { review: Row; answer: Answer }[];
}

/**
 * A settlement wins. Otherwise each reviewer has one vote, and an answer needs more than half of them. `answerOf`
 * gives null for a review that leaves the question open.
 */
export function resolve<Row extends Ballot, Answer extends string | number | boolean>(
  reviews: readonly Row[],
  answerOf: (review: Row) => Answer | null | undefined,
): Resolution<Row, Answer> {
  const answered = reviews
    .toSorted((a, b) => a.createdAt.getTime() - b.createdAt.getTime() || a.id - b.id)
    .flatMap((review) => {
      const answer = answerOf(review);
      return answer == null ? [] : [{ review, answer }];
    });
  const cast = answered.filter(({ review }) => !review.settles);
  const latest = new Map(cast.map((vote) => [vote.review.reviewerKey, vote]));
  const votes = cast.filter((vote) => latest.get(vote.review.reviewerKey) === vote);

  const settlements = answered.filter(({ review }) => review.settles);
  // A program cannot overrule what a signed-in person has settled.
  const settlement = settlements.findLast(({ review }) => isSignedIn(review)) ?? settlements.at(-1);
  if (settlement) return { status: 'SETTLED', ...settlement, votes };

  const winners = [...groupBy(votes, ({ answer }) => answer).values()].find((same) => same.length * 2 > votes.length);
  const winner = winners?.at(-1);
  if (!winner) return { status: votes.length > 0 ? 'TIED' : 'UNREVIEWED', answer: null, review: null, votes };
  const status = votes.length === 1 ? 'SINGLE' : winners?.length === votes.length ? 'AGREED' : 'MAJORITY';
  return { status, ...winner, votes };
}
