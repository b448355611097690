import type { ArgBuilder, OutputType } from '@pothos/core';
import { builder } from './builder.ts';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from './paging.ts';

type Types = typeof builder.$inferSchemaTypes;

/** The connection type of a node type. Its fields resolve with `page`. */
export function connectionOf<Node extends OutputType<Types>>(type: Node, name: string) {
  return builder.connectionObject(
    {
      type,
      name: `${name}Connection`,
      description: `A page of ${name} objects.`,
      fields: (t) => ({
        totalCount: t.int({
          description: 'How many there are on all pages together.',
          resolve: (connection) => connection.totalCount(),
        }),
      }),
    },
    { name: `${name}Edge`, description: `One ${name} with its place in the list.` },
  );
}

export function pageArgs(arg: ArgBuilder<Types>) {
  return {
    first: arg.int({
      description: `The page size. The default is ${DEFAULT_PAGE_SIZE}, and the maximum is ${MAX_PAGE_SIZE}.`,
    }),
    after: arg.string({ description: 'The `endCursor` of the page before.' }),
  };
}
