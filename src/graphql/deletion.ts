import type { ObjectParam } from '@pothos/core';
import type { Database } from '../db/client.ts';
import type { Scope } from './access.ts';
import { builder } from './builder.ts';
import { encodeGlobalID, idOf } from './global-id.ts';

const Deletion = builder.objectRef<{ typename: string; id: string }>('Deletion').implement({
  description: 'What a deletion leaves: the id, for clients to drop from their caches.',
  fields: (t) => ({ deletedId: t.id({ resolve: ({ typename, id }) => encodeGlobalID(typename, id) }) }),
});

/** Adds a mutation that deletes one object by its id. */
export function deletionField(
  name: string,
  type: ObjectParam<typeof builder.$inferSchemaTypes>,
  remove: (db: Database, id: number) => Promise<void>,
  { description, scope }: { description: string; scope?: Scope },
): void {
  builder.mutationField(name, (t) =>
    t.field({
      type: Deletion,
      description,
      extensions: { scope },
      args: { id: t.arg.globalID({ for: type, required: true }) },
      async resolve(_, { id }, { db }) {
        await remove(db, idOf(id as { id: string }));
        return id as { typename: string; id: string };
      },
    }),
  );
}
