import { createClient } from 'graphql-ws';
import { Client, type CombinedError, fetchExchange, mapExchange, type Operation, subscriptionExchange } from 'urql';
import { checkConnection, NO_ANSWER, refreshViews, waitForServer } from './connection.ts';
import { refusals } from './session.ts';

const sockets = createClient({
  url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
  lazyCloseTimeout: 5_000,
  retryAttempts: Number.POSITIVE_INFINITY,
  shouldRetry: () => true,
  // What happened while the socket was down was never sent.
  on: { connected: (_socket, _payload, wasRetry) => wasRetry && refreshViews() },
  async retryWait(retries) {
    if (await waitForServer()) return refreshViews();
    await new Promise((resolve) => setTimeout(resolve, Math.min(500 * 2 ** retries, 5_000)));
  },
});

/** A socket stays tied to the session that opened it. The next subscription opens a new one. */
export const dropSocket = (): void => sockets.terminate();

/** The code with which the server refused the reader, as opposed to what they asked. */
export function refusalOf(error: CombinedError | undefined): 'UNAUTHENTICATED' | 'FORBIDDEN' | undefined {
  const codes = error?.graphQLErrors.map(({ extensions }) => extensions.code) ?? [];
  if (codes.includes('UNAUTHENTICATED') || error?.response?.status === 401) return 'UNAUTHENTICATED';
  return codes.includes('FORBIDDEN') ? 'FORBIDDEN' : undefined;
}

function noticeError(error: CombinedError, { context }: Operation): void {
  const refusal = refusalOf(error);
  // A check of the reader's rights that is refused must not set off the next one.
  if (refusal === 'UNAUTHENTICATED' || (refusal && !context.checksRights)) refusals.set(refusals.get() + 1);
  else if (error.networkError) void checkConnection();
}

/** It has no cache: scores change under the reader, so each view asks when it opens. */
export const client = new Client({
  url: '/graphql',
  preferGetMethod: false,
  exchanges: [
    mapExchange({ onError: noticeError }),
    subscriptionExchange({
      forwardSubscription: ({ query = '', ...request }) => ({
        subscribe: (sink) => ({ unsubscribe: sockets.subscribe({ ...request, query }, sink) }),
      }),
    }),
    fetchExchange,
  ],
});

export const errorText = ({ graphQLErrors }: CombinedError): string => graphQLErrors[0]?.message ?? NO_ANSWER;
