import type { ObjectParam } from '@pothos/core';
import type { Db } from '../db/client.ts';
import { deleteUnreferenced } from '../db/references.ts';
import type { Caller, Scope } from './access.ts';
import { builder } from './builder.ts';
import { encodeGlobalID, idOf, tableOf } from './global-id.ts';

const Deletion = builder.objectRef<{ typename: string; id: string }>('Deletion').implement({
  description: 'The result of a deletion. It gives the deleted id, so that clients can drop it from their caches.',
  fields: (t) => ({ deletedId: t.id({ resolve: ({ typename, id }) => encodeGlobalID(typename, id) }) }),
});

interface DeletionOptions {
  description: string;
  scope?: Scope;
  /** Runs in a transaction. Unless given, the row is deleted if nothing refers to it. */
  remove?(tx: Db, id: number, caller: Caller): Promise<void>;
}

/** Adds the mutation that deletes one object of a type by its id. */
export function deletionField(
  typename: string,
  type: ObjectParam<typeof builder.$inferSchemaTypes>,
  { description, scope, remove = (tx, id) => deleteUnreferenced(tx, tableOf(typename), id) }: DeletionOptions,
): void {
  builder.mutationField(`delete${typename}`, (t) =>
    t.field({
      type: Deletion,
      description,
      extensions: { scope },
      args: { id: t.arg.globalID({ for: type, required: true }) },
      async resolve(_, args, { db, caller }) {
        const id = args.id as { typename: string; id: string };
        await db.$transaction((tx) => remove(tx, idOf(id), caller));
        return id;
      },
    }),
  );
}
