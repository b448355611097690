import { useEffect, useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { client, errorText } from '../../api/client.ts';

const Take = graphql(
  'mutation TakeQueueItem($input: TakeQueueItemInput!) { takeQueueItem(input: $input) { item { id } } }',
);
const Renew = graphql(
  'mutation RenewQueueItem($input: RenewQueueItemInput!) { renewQueueItem(input: $input) { expiresAt } }',
);
const Release = graphql(
  'mutation ReleaseQueueItem($input: ReleaseQueueItemInput!) { releaseQueueItem(input: $input) { id } }',
);

/** A quarter of a lease, so that a renewal or two may fail. */
const RENEW_MS = 30_000;
const LOOK_AGAIN_MS = 5_000;

interface State {
  /** Undefined while the next is on its way, and null when there is none. */
  itemId?: string | null;
  /** Others have taken this reviewer's place on it. */
  lost?: boolean;
  error?: string;
}

interface Lease extends State {
  next(options?: { includeSkipped: boolean }): void;
  skip(): void;
}

/** Holds one item of a queue at a time, for as long as the page is in sight. */
export function useLease(queueId: string, reviewer: string | undefined): Lease {
  const [state, setState] = useState<State>({});
  const [actions, setActions] = useState<Omit<Lease, keyof State>>({ next() {}, skip() {} });

  useEffect(() => {
    let itemId: string | undefined;
    let busy = false;
    let closed = false;
    let renewedAt = 0;
    const release = (id: string, skip = false) =>
      client.mutation(Release, { input: { itemId: id, reviewer, skip } }).toPromise();

    async function take(includeSkipped = false): Promise<void> {
      if (busy) return;
      busy = true;
      const { data, error } = await client.mutation(Take, { input: { queueId, reviewer, includeSkipped } });
      busy = false;
      itemId = data?.takeQueueItem?.item.id;
      renewedAt = Date.now();
      if (!closed) setState({ itemId: itemId ?? null, error: error && errorText(error) });
      else if (itemId) void release(itemId);
    }
    async function renew(id: string): Promise<void> {
      renewedAt = Date.now();
      const { data } = await client.mutation(Renew, { input: { itemId: id, reviewer } });
      if (data && itemId === id && !closed) setState({ itemId, lost: data.renewQueueItem === null });
    }
    function next(options?: { includeSkipped: boolean }): void {
      itemId = undefined;
      setState({});
      void take(options?.includeSkipped);
    }
    async function skip(): Promise<void> {
      if (!itemId || busy) return;
      busy = true;
      const { error } = await release(itemId, true);
      busy = false;
      if (error?.networkError) setState({ itemId, error: errorText(error) });
      else next();
    }
    // A tab that is left in the background lets its lease run out, and asks for it again when it is back.
    function keepUp(): void {
      if (document.hidden || busy) return;
      if (!itemId) void take();
      else if (Date.now() - renewedAt >= RENEW_MS) void renew(itemId);
    }

    setActions({ next, skip });
    next();
    const timer = setInterval(keepUp, LOOK_AGAIN_MS);
    document.addEventListener('visibilitychange', keepUp);
    return () => {
      closed = true;
      clearInterval(timer);
      document.removeEventListener('visibilitychange', keepUp);
      if (itemId) void release(itemId);
    };
  }, [queueId, reviewer]);

  return { ...state, ...actions };
}
