// The reviewer's way through a queue. The server hands out one score at a time, and keeps it from everyone else.
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { client, errorText } from '../../api/client.ts';
import { type Queued, QueuedResult, QueuedScore } from './subject.tsx';

export const TakeTurn = graphql(
  `mutation TakeReviewTurn($input: TakeReviewTurnInput!, $whole: Boolean! = true) {
    takeReviewTurn(input: $input) {
      key others score @include(if: $whole) { ...QueuedScore } result @include(if: $whole) { ...QueuedResult }
    }
  }`,
  [QueuedScore, QueuedResult],
);

export type TurnSource = Omit<SchemaType<'TakeReviewTurnInput'>, 'keep' | 'skip'>;

const RENEW_EVERY_MS = 20_000;
const LOOK_EVERY_MS = 3_000;
const MOST_SKIPS = 5_000;

interface Turns {
  /** All that was shown so far, so that the reviewer can go back. */
  seen: { key: string; queued: Queued }[];
  /** One past the last of `seen` while the next is awaited. */
  place: number;
  others: number;
  /** The place for which the server last gave nothing: the end of the queue, or a turn that is no longer kept. */
  refusedAt?: number;
  error?: string;
}

/** The component that calls this must get a new `key` when `source` changes. */
export function useTurns(source: TurnSource) {
  const [turns, setTurns] = useState<Turns>({ seen: [], place: 0, others: 0 });
  const { seen, place } = turns;
  const keep = seen[place]?.key;
  const justTaken = useRef<string>(undefined);

  const ask = useEffectEvent(async (isWanted: () => boolean): Promise<void> => {
    const skip = seen.flatMap(({ key }) => (key === keep ? [] : key)).slice(-MOST_SKIPS);
    const { data, error } = await client.mutation(TakeTurn, { input: { ...source, keep, skip }, whole: !keep });
    if (!isWanted()) return;
    if (error || !data) return setTurns((now) => ({ ...now, error: error && errorText(error) }));
    const { key, others, score, result } = data.takeReviewTurn;
    const queued = score ?? result;
    const added = key && queued ? [{ key, queued }] : [];
    justTaken.current = added[0]?.key;
    const refusedAt = key ? undefined : place;
    setTurns((now) => ({ place: now.place, seen: [...now.seen, ...added], others, refusedAt }));
  });

  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout>;
    async function repeat(): Promise<void> {
      // A page that nobody looks at lets its lease run out.
      if (!document.hidden) await ask(() => wanted);
      if (wanted) timer = setTimeout(repeat, keep && !document.hidden ? RENEW_EVERY_MS : LOOK_EVERY_MS);
    }
    // A turn that has just come needs no renewal yet.
    timer = setTimeout(repeat, keep && justTaken.current === keep ? RENEW_EVERY_MS : 0);
    justTaken.current = undefined;
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [keep]);

  return {
    ...turns,
    current: seen[place],
    refused: turns.refusedAt === place,
    /** With `from`, it moves only if the reviewer is still there. */
    goTo: (to: number, from?: number) =>
      setTurns((now) =>
        (from ?? now.place) !== now.place || to > now.seen.length ? now : { ...now, place: to, refusedAt: undefined },
      ),
  };
}
