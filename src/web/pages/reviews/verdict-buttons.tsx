import { ThumbsDown, ThumbsUp } from 'lucide-react';
import { useState } from 'react';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox } from '../../ui/form.tsx';
import { isMine, type Review } from './review.ts';

export type Verdict = SchemaType<'ReviewVerdict'>;
type Given = Partial<Pick<Review, 'comment' | 'correctedExplanation'>> & {
  verdict: Verdict;
  reviewer?: string;
  settles: boolean;
};

/** Agree and Disagree beside a score or a result. They keep the words of the reader's own earlier review. */
export function VerdictButtons({
  reviews,
  busy,
  onGive,
}: {
  reviews: Review[];
  busy: boolean;
  onGive(given: Given): void;
}) {
  const can = useCan();
  const reviewer = useReviewer();
  const [settling, setSettling] = useState(false);
  if (!can('REVIEW')) return null;
  const maySettle = can('WRITE') && reviews.some((review) => review.verdict && !isMine(review, reviewer));
  const settles = maySettle && settling;
  const own = reviews.findLast((review) => review.verdict && review.settles === settles && isMine(review, reviewer));
  const kept = { comment: own?.comment, correctedExplanation: own?.correctedExplanation };
  return (
    <span className="row verdicts">
      {maySettle && <Checkbox label="Settle it" checked={settling} onChange={setSettling} />}
      {(['AGREE', 'DISAGREE'] as const).map((verdict) => (
        <Button
          key={verdict}
          variant="ghost"
          icon={verdict === 'AGREE' ? ThumbsUp : ThumbsDown}
          aria-pressed={own?.verdict === verdict}
          onClick={() => busy || onGive({ ...kept, verdict, reviewer, settles })}
        >
          {verdict === 'AGREE' ? 'Agree' : 'Disagree'}
        </Button>
      ))}
    </span>
  );
}
