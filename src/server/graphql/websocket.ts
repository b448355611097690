import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ExecutionArgs, GraphQLError } from 'graphql';
import type { ConnectionInitMessage, Context } from 'graphql-ws';
import { useServer as attachServer, type Extra } from 'graphql-ws/use/ws';
import { type WebSocket, WebSocketServer } from 'ws';
import { jsonBytes } from '../../base/json-size.ts';
import type { Logger } from '../../base/log.ts';
import { MIB } from '../../formats/limits.ts';
import type { Caller } from '../../graphql/access.ts';
import { presentError } from '../../graphql/errors.ts';
import type { Authenticate } from '../access/authenticate.ts';
import { BODY_COPIES } from '../http/bodies.ts';
import { Lease, ServerBusy } from '../limits/memory-budget.ts';
import { busyError, OperationMeter } from '../limits/reply-limits.ts';
import type { SubscriptionLimits } from '../limits/subscription-limits.ts';
import type { Yoga } from './http.ts';

/** The limit is far lower than over HTTP, because a message is parsed before its sender has shown a key. */
const MAX_MESSAGE_BYTES = 4 * MIB;

type Connection = Context<ConnectionInitMessage['payload'], Extra>;
type Envelope = ReturnType<Yoga['getEnveloped']>;

export interface GraphqlSockets {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  close(): void;
}

/** Browsers cannot set a WebSocket's headers, so the key may also come as `connectionParams.authorization`. */
function callerOf({ connectionParams, extra: { request } }: Connection, authenticate: Authenticate): Promise<Caller> {
  const given = Object.entries(connectionParams ?? {}).find(([name]) => name.toLowerCase() === 'authorization')?.[1];
  return authenticate(typeof given === 'string' ? given : request.headers.authorization, request);
}

/** Tracks the memory of each open operation. It is keyed by the message's payload, since a client may reuse an id. */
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

/** Serves the graphql-ws protocol, with the same parsing, context and error masking as HTTP. */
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
      onConnect: (connection) =>
        callerOf(connection, authenticate).then(
          () => true,
          () => false,
        ),
      async onSubscribe(connection, _, payload) {
        const { extra, subscriptions } = connection;
        const { query, operationName, variables } = payload;
        try {
          limits.admit(extra.socket, () => Object.keys(subscriptions).length);
          const meter = operations.start(extra.socket, payload);
          const caller = await callerOf(connection, authenticate);
          const envelope = yoga.getEnveloped({ caller, meter, params: { query, operationName, variables } });
          const document = envelope.parse(query);
          const { schema } = envelope;
          const errors: GraphQLError[] = envelope.validate(schema, document);
          if (errors.length > 0) {
            operations.end(extra.socket, payload);
            return errors;
          }
          const contextValue = await envelope.contextFactory();
          return { schema, document, operationName, variableValues: variables, contextValue, rootValue: envelope };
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
