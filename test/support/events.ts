import { expect } from 'vitest';

/** Repeats `provoke` until the feed gives an event, since nothing else shows that a subscription is open. */
export async function firstEvent(feed, provoke, polling = {}) {
  let event;
  feed.next().then(({ value }) => {
    event = value;
  });
  await expect.poll(() => provoke().then(() => event), { interval: 300, ...polling }).toBeDefined();
  return event;
}
