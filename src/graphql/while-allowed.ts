import { ExpectedError, orRefusal } from '../base/errors.ts';
import type { Context } from './context.ts';

/** Notified when a session ends, a key is revoked or a role changes. */
export const ACCESS_TOPIC = 'access';

/**
 * A subscription outlives the request that authenticated it, so the caller's access is checked again at each event.
 * A browser's is also checked between events, so that an open page learns at once that its session or role has gone.
 */
export function whileAllowed(
  events: AsyncIterable<unknown>,
  context: Context,
  checkField: () => unknown,
): AsyncIterableIterator<unknown> {
  const { confirm, sessionId } = context.caller;
  async function check(): Promise<void> {
    if (!confirm) return;
    context.caller = { ...(await confirm()), confirm };
    context.links = context.links.heldBy(context.caller);
    if (context.caller.user) await checkField();
  }
  const refusals = (): AsyncIterableIterator<ExpectedError | false> =>
    context.notifications.watch<ExpectedError | false>({
      topic: ACCESS_TOPIC,
      async read() {
        const outcome = await orRefusal(check);
        return outcome instanceof ExpectedError && outcome;
      },
      isFinal: Boolean,
    });

  const source = events[Symbol.asyncIterator]();
  let watcher: AsyncIterableIterator<ExpectedError | false> | undefined;
  async function end(): Promise<IteratorResult<unknown>> {
    await watcher?.return?.();
    return (await source.return?.()) ?? { done: true, value: undefined };
  }

  let refusal: unknown;
  let interrupt = (_: unknown): void => {};
  async function watch(): Promise<void> {
    watcher = refusals();
    for await (const found of watcher) if (found) throw found;
  }
  if (sessionId !== undefined) {
    watch().catch((error: unknown) => {
      refusal = error;
      interrupt(error);
    });
  }

  return {
    async next() {
      try {
        if (refusal) throw refusal;
        const event = await new Promise<IteratorResult<unknown>>((resolve, reject) => {
          interrupt = reject;
          source.next().then(resolve, reject);
        });
        await (event.done ? watcher?.return?.() : check());
        return event;
      } catch (error) {
        // A source that waits for its next event may not end until it has one.
        end().catch(() => {});
        throw error;
      }
    },
    return: end,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
