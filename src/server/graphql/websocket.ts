import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ExecutionArgs, GraphQLError } from 'graphql';
import { useServer as attachServer } from 'graphql-ws/use/ws';
import { type WebSocket, WebSocketServer } from 'ws';
import { jsonBytes } from '../../base/json-size.ts';
import type { Logger } from '../../base/log.ts';
import { MIB } from '../../formats/limits.ts';
import { presentError } from '../../graphql/errors.ts';
import type { Authenticate } from '../access/authenticate.ts';
import { BODY_COPIES } from '../http/bodies.ts';
import { Lease, ServerBusy } from '../limits/memory-budget.ts';
import { busyError, OperationMeter } from '../limits/reply-limits.ts';
import type { SubscriptionLimits } from '../limits/subscription-limits.ts';
import type { Yoga } from './http.ts';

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

/** The memory of each open operation, by its message's payload, since a client may use an id again. */
class OpenOperations {
  readonly #ends = new WeakMap<WebSocket, Map<object, () => void>>();

  start(socket: WebSocket, payload: object): OperationMeter {
    const ends = this.#ends.get(socket) ?? this.#watch(socket);
    const request = new Lease();
    request.resize(BODY_COPIES * jsonBytes(payload));
    const meter = new OperationMeter(() => socket.terminate());
    ends.set(payload, () => void meter.end().then(() => request.release()));
    return meter;
  }

  end(socket: WebSocket, payload: object): void {
    const ends = this.#ends.get(socket);
    ends?.get(payload)?.();
    ends?.delete(payload);
  }

  #watch(socket: WebSocket): Map<object, () => void> {
    const ends = new Map<object, () => void>();
    this.#ends.set(socket, ends);
    socket.once('close', () => {
      for (const end of ends.values()) end();
    });
    return ends;
  }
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
  const operations = new OpenOperations();
  attachServer(
    {
      onConnect: ({ connectionParams, extra }) =>
        authenticate(authorizationOf(connectionParams, extra.request), extra.request.socket.remoteAddress).then(
          () => true,
          () => false,
        ),
      async onSubscribe({ connectionParams, extra, subscriptions }, _, payload) {
        const { query, operationName, variables } = payload;
        try {
          limits.admit(extra.socket, () => Object.keys(subscriptions).length);
          const meter = operations.start(extra.socket, payload);
          const caller = await authenticate(
            authorizationOf(connectionParams, extra.request),
            extra.request.socket.remoteAddress,
          );
          const envelope = yoga.getEnveloped({ caller, meter, params: { query, operationName, variables } });
          const document = envelope.parse(query);
          const errors: GraphQLError[] = envelope.validate(envelope.schema, document);
          if (errors.length > 0) {
            operations.end(extra.socket, payload);
            return errors;
          }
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
          operations.end(extra.socket, payload);
          return [error instanceof ServerBusy ? busyError(error) : presentError(error, log)];
        }
      },
      onError: ({ extra }, _, payload) => operations.end(extra.socket, payload),
      onComplete: ({ extra }, _, payload) => operations.end(extra.socket, payload),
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
