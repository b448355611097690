// Runs the operations of a command on its own server. They ship with the schema and are checked against it by their
// types, and there is no other caller to protect, so they are neither validated nor held to the limits on requests.
import { type DocumentNode, type ExecutionResult, execute, subscribe } from 'graphql/index.js';
import { OWNER } from '../../graphql/access.ts';
import { createContext, type Services } from '../../graphql/context.ts';
import { presentError } from '../../graphql/errors.ts';
import { schema } from '../schema.ts';

export interface Request {
  document: object;
  variables?: Record<string, unknown>;
}

export interface Executor {
  execute(request: Request): Promise<ExecutionResult>;
  subscribe(request: Request): AsyncGenerator<ExecutionResult>;
}

export function createExecutor(services: Services): Executor {
  const argumentsOf = ({ document, variables }: Request) => ({
    schema,
    document: document as DocumentNode,
    variableValues: variables,
    contextValue: createContext(services, OWNER),
  });
  const presented = ({ data, errors }: ExecutionResult): ExecutionResult => ({
    data,
    errors: errors?.map((error) => presentError(error, services.log)),
  });
  return {
    execute: async (request) => presented(await execute(argumentsOf(request))),
    async *subscribe(request) {
      try {
        const events = await subscribe(argumentsOf(request));
        for await (const event of Symbol.asyncIterator in events ? events : [events]) yield presented(event);
      } catch (error) {
        yield { errors: [presentError(error, services.log)] };
      }
    },
  };
}
