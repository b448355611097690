import type { ObjectParam } from '@pothos/core';
import type { Scope } from './access.ts';
import { builder } from './builder.ts';
import { encodeGlobalID, idOf } from './global-id.ts';
import { type DeletionSteps, deleteLogged } from './logged-deletion.ts';

const Deletion = builder.objectRef<{ typename: string; id: string }>('Deletion').implement({
  description: 'The result of a deletion. It gives the deleted id, so that clients can drop it from their caches.',
  fields: (t) => ({ deletedId: t.id({ resolve: ({ typename, id }) => encodeGlobalID(typename, id) }) }),
});

interface DeletionOptions<Row> extends DeletionSteps<Row> {
  description: string;
  scope?: Scope;
}

/** Adds the mutation that deletes one object of a type by its id, and logs who did. */
export function deletionField<Row>(
  typename: string,
  type: ObjectParam<typeof builder.$inferSchemaTypes>,
  { description, scope, ...steps }: DeletionOptions<Row>,
): void {
  builder.mutationField(`delete${typename}`, (t) =>
    t.field({
      type: Deletion,
      description,
      extensions: { scope },
      args: { id: t.arg.globalID({ for: type, required: true }) },
      async resolve(_, args, { db, caller }) {
        const id = args.id as { typename: string; id: string };
        await db.$transaction((tx) => deleteLogged(tx, caller, typename, idOf(id), steps));
        return id;
      },
    }),
  );
}
