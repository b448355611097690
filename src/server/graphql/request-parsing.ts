import type { IncomingMessage } from 'node:http';
import { GraphQLError } from 'graphql/index.js';
import type { Plugin } from 'graphql-yoga';
import { messageOf } from '../../base/errors.ts';
import { admitJson } from '../http/bodies.ts';
import { ServerBusy } from '../limits/memory-budget.ts';
import { busyError } from '../limits/reply-limits.ts';

/** Reads the request's JSON text. The request caches its body, so Yoga's parser can still read it afterwards. */
async function jsonOf(request: Request): Promise<string> {
  if (request.method !== 'POST') return '';
  if (!/^multipart\/form-data/i.test(request.headers.get('content-type') ?? '')) return request.text();
  const form = await request.formData().catch((error: unknown) => {
    throw error instanceof GraphQLError ? error : new SyntaxError(messageOf(error));
  });
  return `${form.get('operations')}${form.get('map')}`;
}

/** A request that cannot be read is its sender's error, and must not be masked as the server's. */
export const requestParsing: Plugin<object, { incoming: IncomingMessage }> = {
  onRequestParse({ requestParser, setRequestParser, serverContext }) {
    if (!requestParser) return;
    setRequestParser(async (request) => {
      try {
        admitJson(serverContext.incoming, await jsonOf(request));
        return await requestParser(request);
      } catch (error) {
        if (error instanceof ServerBusy) throw busyError(error);
        if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
        throw new GraphQLError(`The request cannot be read: ${messageOf(error)}.`, {
          extensions: { code: 'BAD_REQUEST', http: { status: 400 } },
        });
      }
    });
  },
};
