import { Piscina } from 'piscina';

type Balancer = NonNullable<NonNullable<ConstructorParameters<typeof Piscina>[0]>['loadBalancer']>;

/**
 * Sends each lane's batches to the same thread for as long as that lives, so that an item
 * which waits for a model can be resumed where it stopped. A lane has one batch at a time.
 */
export function laneBalancer(): Balancer {
  const threadOfLane = new Map<number, number>();
  return (task, threads) => {
    const { lane } = (task as unknown as Record<symbol, { lane: number }>)[Piscina.queueOptionsSymbol] ?? { lane: 0 };
    const claimed = new Set(threadOfLane.values());
    const thread =
      threads.find(({ id }) => id === threadOfLane.get(lane)) ?? threads.find(({ id }) => !claimed.has(id));
    if (thread) threadOfLane.set(lane, thread.id);
    return thread ?? null;
  };
}
