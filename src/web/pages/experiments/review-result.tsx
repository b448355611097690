import { Check, X } from 'lucide-react';
import { useState } from 'react';
import { useCan } from '../../api/access.ts';
import { useAction } from '../../api/hooks.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, TextField } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';
import { type Review, ReviewResult as ReviewResultMutation } from '../reviews/review.ts';
import { VerdictButtons } from '../reviews/verdict-buttons.tsx';
import { RecordResults } from './manual-scoring.tsx';

type Place = { itemKey: string; trial: number };

/** Agrees or disagrees with a judge's result. */
export function ReviewResult({ reviews, ...result }: Place & { runId: string; reviews: Review[] }) {
  const [comment, setComment] = useState('');
  const { run, busy, error } = useAction(ReviewResultMutation);
  if (!useCan()('REVIEW')) return null;
  return (
    <div className="row">
      <TextField inline label="Your review" placeholder="Comment, if any" value={comment} onChange={setComment} />
      <VerdictButtons
        reviews={reviews}
        busy={busy}
        onGive={async (given) => {
          if (await run({ input: { ...result, ...given, comment: comment || given.comment } })) setComment('');
        }}
      />
      <Notice tone="bad">{error}</Notice>
    </div>
  );
}

/** Adds the reader's label to other people's, in a metric that people score. */
export function LabelResult({ experimentId, name, ...place }: Place & { experimentId: string; name: string }) {
  const can = useCan();
  const reviewer = useReviewer();
  const [explanation, setExplanation] = useState('');
  const [settles, setSettles] = useState(false);
  const { run, busy, error } = useAction(RecordResults);
  async function label(passed: boolean): Promise<void> {
    const results = [{ ...place, passed, explanation: explanation || null }];
    if (await run({ input: { experimentId, name, source: 'HUMAN', reviewer, settles, results } })) setExplanation('');
  }
  if (!can('REVIEW')) return null;
  return (
    <div className="row">
      <TextField
        inline
        label="Your label"
        placeholder="Why, if you like"
        value={explanation}
        onChange={setExplanation}
      />
      {can('WRITE') && <Checkbox label="Settle it" checked={settles} onChange={setSettles} />}
      <Button icon={Check} disabled={busy} onClick={() => label(true)}>
        Pass
      </Button>
      <Button icon={X} disabled={busy} onClick={() => label(false)}>
        Fail
      </Button>
      <Notice tone="bad">{error}</Notice>
    </div>
  );
}
