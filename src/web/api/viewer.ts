// Who is signed in, kept up to date for as long as a page is open.
import { type DocumentNode, print } from '@0no-co/graphql.web';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import { dropSocket } from './client.ts';
import { onRecovery, refreshViews } from './connection.ts';
import { adoptStoredKey, ask, otherTabs, Refusal, refusals } from './session.ts';
import { createStore } from './store.ts';
import { guardedForms } from './unsaved.ts';

/** How soon an idle page notices an ended session or another role. A refused request is noticed at once. */
const CHECK_EVERY_MS = 10_000;

const ViewerQuery = graphql('query Viewer { viewer { name isAdmin hasSession keyPrefix user { id email name } } }');

export type Viewer = ResultOf<typeof ViewerQuery>['viewer'];

/** `viewer` outlasts its session, so that its page can wait, hidden, for the same person to sign in again. */
export const standing = createStore<{ viewer?: Viewer; signedOut?: boolean; error?: string }>({});

/** Rises at each check that finds someone signed in, for what else must follow their rights. */
export const checks = createStore(0);

export function useViewer(): Viewer {
  const { viewer } = standing.useValue();
  if (!viewer) throw new Error('useViewer works only behind the sign-in page.');
  return viewer;
}

/** It bypasses the client, which would merge it with a request that was sent before the cookie changed. */
export async function readViewer(): Promise<Viewer> {
  const query = print(ViewerQuery as DocumentNode);
  return (await ask<{ data: { viewer: Viewer } }>('/graphql', { query })).data.viewer;
}

const identityOf = ({ user, keyPrefix }: Viewer): string | null => user?.id ?? keyPrefix;

function accept(viewer: Viewer): void {
  const before = standing.get();
  // Nothing that one person fetched or typed may be shown to the next. On an open server it was everyone's.
  if (before.viewer?.hasSession && identityOf(before.viewer) !== identityOf(viewer)) {
    guardedForms.clear();
    location.reload();
    return;
  }
  if (!before.viewer || before.signedOut) otherTabs.postMessage('signed-in');
  if (before.signedOut || JSON.stringify(before.viewer) !== JSON.stringify(viewer)) {
    standing.set({ viewer });
    if (before.viewer) refreshViews();
  } else checks.set(checks.get() + 1);
}

let latest = 0;

export async function checkViewer(): Promise<void> {
  const turn = ++latest;
  try {
    const viewer = await readViewer();
    if (turn === latest) accept(viewer);
  } catch (error) {
    if (turn !== latest) return;
    const { viewer, signedOut } = standing.get();
    if (error instanceof Refusal && error.code === 'UNAUTHENTICATED') {
      standing.set({ viewer, signedOut: true });
      dropSocket();
    } else if (!viewer && !signedOut) standing.set({ error: (error as Error).message });
  }
}

/** Checks now and from now on. Gives the function that stops it. */
export function watchViewer(): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  const check = () => void checkViewer();
  const checkIfSeen = () => document.hidden || check();
  void adoptStoredKey(() => readViewer().then(Boolean, () => false)).then(check);
  const timer = setInterval(() => standing.get().signedOut || checkIfSeen(), CHECK_EVERY_MS);
  document.addEventListener('visibilitychange', checkIfSeen, { signal });
  addEventListener('focus', check, { signal });
  otherTabs.addEventListener('message', ({ data }) => data === 'signed-in' && check(), { signal });
  const subscriptions = [refusals.subscribe(check), onRecovery(check)];
  return () => {
    stopping.abort();
    clearInterval(timer);
    for (const unsubscribe of subscriptions) unsubscribe();
  };
}
