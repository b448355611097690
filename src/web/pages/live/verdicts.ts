import { useRef, useState } from 'react';
import { client, errorText } from '../../api/client.ts';
import { ReviewResult, ReviewScore, UpdateReview } from '../reviews/review.ts';
import type { Verdict } from '../reviews/verdict-buttons.tsx';
import type { Queued } from './subject.tsx';
import type { Draft } from './verdict-card.tsx';

interface Signature {
  reviewer?: string;
  settles: boolean;
}

type Saved = { id: string; verdict: Verdict; draft: Draft };

async function send(queued: Queued, earlier: Saved | undefined, verdict: Verdict, draft: Draft, signature: Signature) {
  const words = { verdict, comment: draft.comment || null, correctedExplanation: draft.correctedExplanation || null };
  // A score's review replaces the reviewer's earlier one, but a result's would be added to it.
  if (queued.__typename === 'Score') {
    const { data, error } = await client.mutation(ReviewScore, {
      input: { scoreId: queued.id, ...words, ...signature },
    });
    return { id: data?.reviewScore.id, error };
  }
  if (earlier) {
    const input = { id: earlier.id, reviewer: signature.reviewer, ...words };
    const { data, error } = await client.mutation(UpdateReview, { input });
    return { id: data?.updateReview.id, error };
  }
  const { run, output, trial } = queued;
  const input = { runId: run.id, itemKey: output.item.key, trial, ...words, ...signature };
  const { data, error } = await client.mutation(ReviewResult, { input });
  return { id: data?.reviewResult.id, error };
}

/** Saves the verdicts of one visit to a queue, by each turn's key. They go out in order, so the last one given stands. */
export function useVerdicts(signature: Signature) {
  const [state, setState] = useState<{ saved: Record<string, Saved>; error?: string }>({ saved: {} });
  const latest = useRef(Promise.resolve(state));
  async function save(key: string, queued: Queued, verdict: Verdict, draft: Draft): Promise<boolean> {
    latest.current = latest.current.then(async ({ saved }) => {
      const { id, error } = await send(queued, saved[key], verdict, draft, signature);
      return id ? { saved: { ...saved, [key]: { id, verdict, draft } } } : { saved, error: error && errorText(error) };
    });
    const next = await latest.current;
    setState(next);
    return !next.error;
  }
  return { ...state, save };
}
