// Without an account, a reviewer is known only by a name. Each browser has its own, so that two never share a review.

import { createStore } from './store.ts';
import { useViewer } from './viewer.ts';

const STORED_AS = 'evalgraph.reviewer';

function storedName(): string {
  const name = localStorage.getItem(STORED_AS) ?? `Reviewer ${Math.random().toString(36).slice(2, 7)}`;
  localStorage.setItem(STORED_AS, name);
  return name;
}

const name = createStore(storedName());

export function setReviewerName(to: string): void {
  localStorage.setItem(STORED_AS, to);
  name.set(to);
}

/** What to send as `reviewer`. It is undefined for a person who is signed in. */
export function useReviewer(): string | undefined {
  const typed = name.useValue();
  return useViewer().user ? undefined : typed;
}
