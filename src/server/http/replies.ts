import type { IncomingMessage, ServerResponse } from 'node:http';
import { type ErrorCode, ExpectedError } from '../../base/errors.ts';
import type { Logger } from '../../base/log.ts';
import { TooManyAttempts } from '../../features/accounts/attempts.ts';
import { presentError } from '../../graphql/errors.ts';
import { TooManyFailures } from '../access/failed-sign-ins.ts';
import { ServerBusy } from '../limits/memory-budget.ts';

export type Handler = (request: IncomingMessage, response: ServerResponse, url: URL) => Promise<void>;

const STATUS: Record<ErrorCode, number> = {
  BAD_USER_INPUT: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  LIMIT_EXCEEDED: 413,
};

/** Gives an expected error's HTTP status. If the sender should wait, it also sets the Retry-After header. */
export function refusalStatus(response: ServerResponse, error: ExpectedError): number {
  if (!(error instanceof TooManyFailures || error instanceof TooManyAttempts || error instanceof ServerBusy))
    return STATUS[error.code];
  response.setHeader('retry-after', error.retryAfterSeconds);
  return 429;
}

/** Resolves once the reply has been sent or its client has gone. */
export const closed = (response: ServerResponse): Promise<void> =>
  response.closed ? Promise.resolve() : new Promise((resolve) => response.once('close', resolve));

/** Resolves once the client has taken what was written so far, or has gone. */
export function drained(response: ServerResponse): Promise<void> {
  return new Promise((resolve) => {
    if (!response.writableNeedDrain) return resolve();
    const done = (): void => {
      response.off('drain', done).off('close', done);
      resolve();
    };
    response.on('drain', done).on('close', done);
  });
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(JSON.stringify(body));
}

/** Errors outside an operation have GraphQL's shape too, so that a client reads them all one way. */
export function sendError(response: ServerResponse, error: unknown, log: Logger): void {
  const shown = presentError(error, log);
  if (response.headersSent) {
    // Breaking the connection is the only way left to say that the body is not whole.
    response.destroy();
    return;
  }
  const status =
    error instanceof ExpectedError
      ? refusalStatus(response, error)
      : (STATUS[shown.extensions.code as ErrorCode] ?? 500);
  if (status === 401) response.setHeader('www-authenticate', 'Bearer');
  if (error instanceof ServerBusy) shown.extensions.retryAfterSeconds = error.retryAfterSeconds;
  sendJson(response, status, { errors: [shown] });
}
