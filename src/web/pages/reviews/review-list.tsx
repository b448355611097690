import './reviews.css';
import { Gavel, ThumbsDown, ThumbsUp } from 'lucide-react';
import { useState } from 'react';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Ago } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { ChangeReview } from './change-review.tsx';
import type { Review } from './review.ts';

const Withdraw = graphql('mutation WithdrawReview($id: ID!) { deleteReview(id: $id) { deletedId } }');

type Status = SchemaType<'ResolutionStatus'>;

const OUTCOMES: Partial<Record<Status, string>> = {
  AGREED: 'The reviewers are of one mind',
  MAJORITY: 'The majority counts',
  SETTLED: 'Settled',
  TIED: 'Tied: no review counts',
};

/** Says nothing of a subject that has fewer than two reviewers. */
export function Outcome({ status }: { status?: Status }) {
  const words = status && OUTCOMES[status];
  return words ? <Badge tone={status === 'TIED' ? 'unsure' : 'neutral'}>{words}</Badge> : null;
}

export function OneReview({ review, fixed }: { review: Review; fixed?: boolean }) {
  const [changing, setChanging] = useState(false);
  const { id, verdict, label, score, passed, comment, correctedExplanation, spanId, editedBy } = review;
  const reviewer = review.reviewer ?? 'an unnamed reviewer';
  const what = `the review by ${reviewer}`;
  return (
    <div className="one-review">
      <div className="row spread">
        <span className="row">
          {review.settles && <Badge icon={Gavel}>Settlement</Badge>}
          {verdict && (
            <Badge icon={verdict === 'AGREE' ? ThumbsUp : ThumbsDown}>
              {verdict === 'AGREE' ? 'Agrees' : 'Disagrees'}
            </Badge>
          )}
          {passed !== null && <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'Pass' : 'Fail'}</Badge>}
          {label && <Badge>{label}</Badge>}
          {score !== null && <strong>{score}</strong>}
          <small>
            {/* The isolation keeps a name with right-to-left marks from rearranging what follows it. */}
            <bdi>{reviewer}</bdi>
            {review.reviewer !== null && !review.signedIn && ' (not signed in)'}, <Ago time={review.createdAt} />
            {spanId && `, on span ${spanId}`}
            {editedBy && `, changed by ${editedBy}`}
          </small>
        </span>
        {review.changeable && !fixed && (
          <span className="row">
            <Button variant="ghost" aria-label={`Change ${what}`} onClick={() => setChanging(true)}>
              Change
            </Button>
            <RemoveButton needs="REVIEW" verb="Withdraw" mutation={Withdraw} id={id} what={what} />
          </span>
        )}
      </div>
      {correctedExplanation && <p>Corrected: {correctedExplanation}</p>}
      {comment && <p>{comment}</p>}
      {changing && <ChangeReview review={review} onClose={() => setChanging(false)} />}
    </div>
  );
}

/** Every review of one subject, and what they come to. A `fixed` list offers no changes. */
export function ReviewList({ reviews, status, fixed }: { reviews: Review[]; status?: Status; fixed?: boolean }) {
  if (reviews.length === 0) return null;
  return (
    <div className="review-list">
      <Outcome status={status} />
      {reviews.map((review) => (
        <OneReview key={review.id} review={review} fixed={fixed} />
      ))}
    </div>
  );
}
