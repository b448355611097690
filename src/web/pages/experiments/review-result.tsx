import { ThumbsDown, ThumbsUp } from 'lucide-react';
import { useState } from 'react';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { TextField } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';

export const ReviewResultMutation = graphql(
  `mutation ReviewResult($input: ReviewResultInput!) { reviewResult(input: $input) { id } }`,
);

export function ReviewResult(result: { runId: string; itemKey: string; trial: number }) {
  const [comment, setComment] = useState('');
  const { run, busy, error } = useAction(ReviewResultMutation);
  async function review(verdict: SchemaType<'ReviewVerdict'>) {
    if (await run({ input: { ...result, verdict, comment: comment || null } })) setComment('');
  }
  return (
    <div className="row">
      <TextField inline label="Your review" placeholder="Comment, if any" value={comment} onChange={setComment} />
      <Button icon={ThumbsUp} disabled={busy} onClick={() => review('AGREE')}>
        Agree
      </Button>
      <Button icon={ThumbsDown} disabled={busy} onClick={() => review('DISAGREE')}>
        Disagree
      </Button>
      <Notice tone="bad">{error}</Notice>
    </div>
  );
}
