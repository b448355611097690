import { randomUUID } from 'node:crypto';
import { PothosValidationError } from '@pothos/core';
import { GraphQLError } from 'graphql/index.js';
import { ExpectedError } from '../base/errors.ts';
import type { Logger } from '../base/log.ts';
import { databaseFailure } from '../db/failures.ts';
import { explainWrongId } from './global-id.ts';

function rootCause(error: unknown): unknown {
  return error instanceof GraphQLError && error.originalError ? rootCause(error.originalError) : error;
}

/** The error as a caller may see it: expected errors gain their code, a failing database is named, and all others are masked. */
export function presentError(error: unknown, log: Logger): GraphQLError {
  const cause = rootCause(error);
  const { nodes, source, positions, path, extensions } = error instanceof GraphQLError ? error : ({} as GraphQLError);
  const withCode = (message: string, more: object): GraphQLError =>
    new GraphQLError(message, { nodes, source, positions, path, extensions: { ...extensions, ...more } });

  if (cause instanceof ExpectedError) return withCode(cause.message, { code: cause.code });
  if (cause instanceof PothosValidationError)
    return withCode(explainWrongId(cause.message), { code: 'BAD_USER_INPUT' });
  // A GraphQLError with a path and no place of its own in the query is a value that a resolver should not have given.
  if (error instanceof GraphQLError && cause instanceof GraphQLError && (!path || cause.nodes)) {
    return withCode(error.message, { code: extensions?.code ?? 'BAD_USER_INPUT' });
  }
  const failure = databaseFailure(cause);
  if (failure) {
    log.error({ err: cause, path }, failure.message);
    // Clients try again on this code, so the cause has a field of its own.
    return withCode(failure.message, { code: 'INTERNAL_SERVER_ERROR', reason: failure.reason });
  }
  const errorId = randomUUID();
  log.error({ err: cause, errorId, path }, 'unexpected error');
  return withCode(`Unexpected error. The server's log has it under ${errorId}.`, { code: 'INTERNAL_SERVER_ERROR' });
}
