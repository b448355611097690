import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ExecutionArgs, GraphQLError } from 'graphql';
import { useServer as attachServer } from 'graphql-ws/use/ws';
import { WebSocketServer } from 'ws';
import type { Logger } from '../base/log.ts';
import { MIB } from '../formats/limits.ts';
import { presentError } from '../graphql/errors.ts';
import type { Authenticate } from './authenticate.ts';
import type { Yoga } from './graphql-http.ts';
import type { SubscriptionLimits } from './subscription-limits.ts';

/** Far less than over HTTP, because a message is parsed before its sender has shown a key. */
const MAX_MESSAGE_BYTES = 4 * MIB;

type Envelope = ReturnType<Yoga['getEnveloped']>;

export interface GraphqlSockets {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  close(): void;
}

/** Browsers cannot set a WebSocket's headers, so the key may also come as `connectionParams.authorization`. */
function authorizationOf(
  params: Readonly<Record<string, unknown>> | undefined,
  request: IncomingMessage,
): string | undefined {
  const given = Object.entries(params ?? {}).find(([name]) => name.toLowerCase() === 'authorization')?.[1];
  return typeof given === 'string' ? given : request.headers.authorization;
}

/** graphql-ws, through the same parsing, context and masking as HTTP. */
export function createGraphqlSockets(
  yoga: Yoga,
  authenticate: Authenticate,
  limits: SubscriptionLimits,
  log: Logger,
): GraphqlSockets {
  const server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const envelopeOf = (args: ExecutionArgs): Envelope => args.rootValue as Envelope;
  attachServer(
    {
      onConnect: ({ connectionParams, extra }) =>
        authenticate(authorizationOf(connectionParams, extra.request), extra.request.socket.remoteAddress).then(
          () => true,
          () => false,
        ),
      async onSubscribe({ connectionParams, extra, subscriptions }, _, { query, operationName, variables }) {
        try {
          limits.admit(extra.socket, () => Object.keys(subscriptions).length);
          const caller = await authenticate(
            authorizationOf(connectionParams, extra.request),
            extra.request.socket.remoteAddress,
          );
          const envelope = yoga.getEnveloped({ caller, params: { query, operationName, variables } });
          const document = envelope.parse(query);
          const errors: GraphQLError[] = envelope.validate(envelope.schema, document);
          if (errors.length > 0) return errors;
          const contextValue = await envelope.contextFactory();
          return {
            schema: envelope.schema,
            document,
            operationName,
            variableValues: variables,
            contextValue,
            rootValue: envelope,
          };
        } catch (error) {
          return [presentError(error, log)];
        }
      },
      execute: (args) => envelopeOf(args).execute(args),
      subscribe: (args) => envelopeOf(args).subscribe(args),
    },
    server,
  );
  return {
    upgrade: (request, socket, head) =>
      server.handleUpgrade(request, socket, head, (client) => server.emit('connection', client, request)),
    close() {
      // 1001, "going away", tells clients to reconnect.
      for (const client of server.clients) client.close(1001, 'The server is shutting down');
      setTimeout(() => {
        for (const client of server.clients) client.terminate();
      }, 1_000).unref();
      server.close();
    },
  };
}
