import { createClient } from 'graphql-ws';
import { Client, type CombinedError, fetchExchange, mapExchange, subscriptionExchange } from 'urql';
import { checkConnection } from './connection.ts';
import { authorization, keyNeeded } from './session.ts';

const sockets = createClient({
  url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
  connectionParams: () => authorization(),
  lazyCloseTimeout: 5_000,
  retryAttempts: Number.POSITIVE_INFINITY,
  shouldRetry: () => !keyNeeded.get(),
  async retryWait(retries) {
    void checkConnection();
    await new Promise((resolve) => setTimeout(resolve, Math.min(500 * 2 ** retries, 5_000)));
  },
});

function noticeError({ graphQLErrors, networkError, response }: CombinedError): void {
  const refused = graphQLErrors.some(({ extensions }) => extensions.code === 'UNAUTHENTICATED');
  if (refused || response?.status === 401) keyNeeded.set(true);
  else if (networkError) void checkConnection();
}

/** It has no cache: scores change under the reader, so each view asks when it opens. */
export const client = new Client({
  url: '/graphql',
  preferGetMethod: false,
  fetchOptions: () => ({ headers: authorization() }),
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

export const errorText = ({ graphQLErrors }: CombinedError): string =>
  graphQLErrors[0]?.message ?? 'The server did not answer.';
