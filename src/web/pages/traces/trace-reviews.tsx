import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, TextArea, TextField } from '../../ui/form.tsx';
import { Ago, Card } from '../../ui/page.tsx';

export const ReviewFields = graphql(`
  fragment ReviewFields on Review { id label score comment reviewer spanId createdAt }
`);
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
  const { run, busy, error } = useAction(ReviewTrace);
  async function submit() {
    const review = { label: label || null, score: score ? Number(score) : null, comment: comment || null };
    if (await run({ input: { id, spanId: ofSpan ? spanId : null, ...review } })) onClose();
  }
  return (
    <Dialog title="Review this trace" onClose={onClose}>
      <Form onSubmit={submit} submitLabel="Save review" busy={busy} error={error}>
        <TextField label="Label" value={label} onChange={setLabel} />
        <TextField label="Score" hint="On any scale." type="number" step="any" value={score} onChange={setScore} />
        <TextArea label="Comment" value={comment} onChange={setComment} />
        <Checkbox label="It is about the selected span alone" checked={ofSpan} onChange={setOfSpan} />
      </Form>
    </Dialog>
  );
}

export function TraceReviews({ reviews, ...subject }: Subject & { reviews: ResultOf<typeof ReviewFields>[] }) {
  const [adding, setAdding] = useState(false);
  return (
    <Card title="Reviews" actions={<Button onClick={() => setAdding(true)}>Add a review</Button>}>
      {reviews.length > 0 && (
        <ul className="plain-list">
          {reviews.map(({ id, label, score, comment, reviewer, spanId, createdAt }) => (
            <li key={id}>
              <span className="row">
                {label && <Badge>{label}</Badge>}
                {score !== null && <strong>{score}</strong>}
                <small>
                  {reviewer} <Ago time={createdAt} /> {spanId && `on span ${spanId}`}
                </small>
              </span>
              {comment}
            </li>
          ))}
        </ul>
      )}
      {adding && <NewReview {...subject} onClose={() => setAdding(false)} />}
    </Card>
  );
}
