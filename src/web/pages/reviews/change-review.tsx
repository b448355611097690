import { useState } from 'react';
import { useAction } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextArea, TextField } from '../../ui/form.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { isMine, type Review, UpdateReview } from './review.ts';
import type { Verdict } from './verdict-buttons.tsx';

const VERDICTS = [
  { value: 'AGREE' as const, label: 'Agree' },
  { value: 'DISAGREE' as const, label: 'Disagree' },
];

export function ChangeReview({ review, onClose }: { review: Review; onClose(): void }) {
  const reviewer = useReviewer();
  const [verdict, setVerdict] = useState(review.verdict);
  const [corrected, setCorrected] = useState(review.correctedExplanation ?? '');
  const [label, setLabel] = useState(review.label ?? '');
  const [score, setScore] = useState(review.score?.toString() ?? '');
  const [comment, setComment] = useState(review.comment ?? '');
  const { run, busy, error } = useAction(UpdateReview);
  async function submit() {
    const changes = verdict
      ? { verdict, correctedExplanation: corrected || null }
      : { label: label || null, score: score ? Number(score) : null };
    if (await run({ input: { id: review.id, reviewer, comment: comment || null, ...changes } })) onClose();
  }
  const mine = isMine(review, reviewer);
  return (
    <Dialog
      title={mine ? 'Change your review' : `Change the review by ${review.reviewer ?? 'an unnamed reviewer'}`}
      description={!mine && 'It stays theirs. It will say that you changed it, and so will the activity log.'}
      onClose={onClose}
    >
      <Form onSubmit={submit} submitLabel="Save review" busy={busy} error={error}>
        {verdict ? (
          <>
            <Segmented<Verdict> label="Verdict" value={verdict} onChange={setVerdict} options={VERDICTS} />
            <TextArea label="Corrected explanation" value={corrected} onChange={setCorrected} />
          </>
        ) : (
          <>
            <TextField label="Label" value={label} onChange={setLabel} />
            <TextField
              label="Score"
              hint={review.passed === null ? 'On any scale.' : 'From 0 to 1. 0 fails and 1 passes.'}
              type="number"
              step="any"
              value={score}
              onChange={setScore}
            />
          </>
        )}
        <TextArea label="Comment" value={comment} onChange={setComment} />
      </Form>
    </Dialog>
  );
}
