import { type ComponentProps, useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useAction } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, TextArea, TextField } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';
import { ReviewList } from '../reviews/review-list.tsx';

const ReviewTrace = graphql('mutation ReviewTrace($input: ReviewTraceInput!) { reviewTrace(input: $input) { id } }');

interface Subject {
  id: string;
  spanId: string;
}

function NewReview({ id, spanId, onClose }: Subject & { onClose(): void }) {
  const [label, setLabel] = useState('');
  const [score, setScore] = useState('');
  const [comment, setComment] = useState('');
  const [ofSpan, setOfSpan] = useState(false);
  const [settles, setSettles] = useState(false);
  const can = useCan();
  const reviewer = useReviewer();
  const { run, busy, error } = useAction(ReviewTrace);
  async function submit() {
    const review = { label: label || null, score: score ? Number(score) : null, comment: comment || null };
    if (await run({ input: { id, spanId: ofSpan ? spanId : null, reviewer, settles, ...review } })) onClose();
  }
  return (
    <Dialog title="Review this trace" onClose={onClose}>
      <Form onSubmit={submit} submitLabel="Save review" busy={busy} error={error}>
        <TextField label="Label" value={label} onChange={setLabel} />
        <TextField label="Score" hint="On any scale." type="number" step="any" value={score} onChange={setScore} />
        <TextArea label="Comment" value={comment} onChange={setComment} />
        <Checkbox label="It is about the selected span alone" checked={ofSpan} onChange={setOfSpan} />
        {can('WRITE') && (
          <Checkbox label="Its label settles any disagreement" checked={settles} onChange={setSettles} />
        )}
      </Form>
    </Dialog>
  );
}

export function TraceReviews({ reviews, status, ...subject }: Subject & ComponentProps<typeof ReviewList>) {
  const [adding, setAdding] = useState(false);
  const add = (
    <Button needs="REVIEW" onClick={() => setAdding(true)}>
      Add a review
    </Button>
  );
  return (
    <Card title="Reviews" actions={add}>
      <ReviewList reviews={reviews} status={status} />
      {adding && <NewReview {...subject} onClose={() => setAdding(false)} />}
    </Card>
  );
}
