import type { IncomingMessage } from 'node:http';
import { createFetch } from '@whatwg-node/fetch';
import { GraphQLError } from 'graphql/index.js';
import { createYoga, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import { ExpectedError, limitExceeded } from '../../base/errors.ts';
import { putFirst } from '../../base/foreground.ts';
import { MAX_FILE_BYTES, MIB } from '../../formats/limits.ts';
import type { Caller } from '../../graphql/access.ts';
import { type Context, createContext, type Services } from '../../graphql/context.ts';
import { presentError } from '../../graphql/errors.ts';
import type { Authenticate } from '../access/authenticate.ts';
import { discardBody, watchBody } from '../http/bodies.ts';
import { closed, drained, type Handler } from '../http/replies.ts';
import { MAX_SHARE_BYTES } from '../limits/memory-budget.ts';
import { queryLimits, shortQueryCache } from '../limits/query-limits.ts';
import { type Metered, meterFields, OperationMeter, replyLimits } from '../limits/reply-limits.ts';
import type { SubscriptionLimits } from '../limits/subscription-limits.ts';
import { countErrors } from '../routes/metrics.ts';
import { schema } from '../schema.ts';
import { graphiqlPage } from './graphiql.ts';
import { requestParsing } from './request-parsing.ts';

export const MAX_BODY_BYTES = Math.min(128 * MIB, MAX_SHARE_BYTES);
const MAX_UPLOAD_BYTES = MAX_FILE_BYTES.CSV + MIB;

meterFields(schema);

interface Transport extends Metered {
  incoming: IncomingMessage;
  caller: Caller;
  /** Throws if the server is at its limit of subscriptions. */
  admitSubscription?(): void;
}

export type Yoga = YogaServerInstance<Transport, Context>;

const admitSubscriptions: Plugin<Transport> = {
  onSubscribe: ({ args }) => args.contextValue.admitSubscription?.(),
};

const tooLarge = (limit: number): ExpectedError =>
  limitExceeded(`The request is over the limit of ${limit / MIB} MiB. Send it in parts.`);

function logOperations({ log }: Services): Plugin {
  return {
    onExecute({ args }) {
      const started = performance.now();
      return {
        onExecuteDone({ result }) {
          const operation = args.operationName ?? args.document.definitions[0]?.name?.value;
          const codes =
            'errors' in result
              ? result.errors?.map(({ originalError, extensions }) =>
                  originalError instanceof ExpectedError ? originalError.code : extensions.code,
                )
              : undefined;
          log.info({ operation, ms: Math.round(performance.now() - started), errors: codes?.slice(0, 5) }, 'operation');
        },
      };
    },
  };
}

export function createGraphql(services: Services, maxRequestBodySize: number): Yoga {
  function maskError(error: unknown): GraphQLError {
    if (!(error instanceof GraphQLError && error.extensions.code === 'REQUEST_ENTITY_TOO_LARGE'))
      return presentError(error, services.log);
    // Yoga counts the bytes of a body that does not declare its length.
    const { message, code } = tooLarge(maxRequestBodySize);
    return new GraphQLError(message, { extensions: { ...error.extensions, code } });
  }
  return createYoga<Transport, Context>({
    schema,
    context: ({ caller, meter }) => createContext({ ...services, db: meter.watch(services.db) }, caller),
    maskedErrors: { maskError },
    plugins: [
      requestParsing,
      queryLimits,
      replyLimits,
      admitSubscriptions,
      logOperations(services),
      countErrors(services),
    ],
    // Otherwise the variables that come with a file are cut off at 1 MiB.
    fetchAPI: createFetch({ formDataLimits: { fieldSize: MAX_BODY_BYTES } }),
    maxRequestBodySize,
    parserAndValidationCache: { documentCache: shortQueryCache(), errorCache: shortQueryCache() },
    cors: false,
    graphiql: false,
    landingPage: false,
    logging: false,
  });
}

const isUpload = ({ headers }: IncomingMessage): boolean =>
  /^multipart\/form-data/i.test(headers['content-type'] ?? '');

export function graphqlHandler(
  services: Services,
  yoga: Yoga,
  authenticate: Authenticate,
  subscriptions: SubscriptionLimits,
): Handler {
  // Yoga has one limit for all bodies, and a file may be larger than JSON that must be parsed whole.
  const uploads = createGraphql(services, MAX_UPLOAD_BYTES);
  return async (request, response, url) => {
    if (request.method === 'GET' && request.headers.accept?.includes('text/html')) {
      response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'x-frame-options': 'DENY' });
      response.end(await graphiqlPage(url));
      return;
    }
    const replied = closed(response);
    putFirst(replied);
    const caller = await authenticate(request.headers.authorization, request);
    const [server, limit] = isUpload(request) ? [uploads, MAX_UPLOAD_BYTES] : [yoga, MAX_BODY_BYTES];
    if (Number(request.headers['content-length']) > limit) throw tooLarge(limit);
    const meter = new OperationMeter(() => response.destroy());
    meter.drained = () => drained(response);
    const ended = replied.then(() => meter.end());
    const admitSubscription = (): void => subscriptions.admitStream(response);
    const noRoom = watchBody(request).catch((error: unknown) => {
      // Yoga may have the whole body already, and must not run it.
      meter.release();
      throw error;
    });
    try {
      // Yoga waits for ever to write to a client that has gone.
      await Promise.race([
        noRoom,
        ended,
        server.handle(request, response, { caller, meter, incoming: request, admitSubscription }),
      ]);
    } finally {
      discardBody(request);
    }
  };
}
