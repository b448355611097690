import { useState } from 'react';
import { setReviewerName, useReviewer } from '../api/reviewer.ts';
import { TextField } from './form.tsx';

/** Lets a reviewer who has no account say who they are. */
export function ReviewerName() {
  const reviewer = useReviewer();
  const [typed, setTyped] = useState<string>();
  if (reviewer === undefined) return null;
  function save(): void {
    if (typed?.trim()) setReviewerName(typed.trim());
    setTyped(undefined);
  }
  return (
    <TextField
      inline
      label="Reviewing as"
      value={typed ?? reviewer}
      onChange={setTyped}
      onBlur={save}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
    />
  );
}
