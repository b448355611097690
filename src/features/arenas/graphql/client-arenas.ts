// What a client needs in order to run an arena itself: a lease, and accounts that outlive its process.
import { badInput, found } from '../../../base/errors.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { storedAccount } from '../../../models/judging/accounts.ts';
import type { Balance } from '../../../models/judging/budget.ts';
import { accountName, leaseArena } from '../arenas.ts';
import { Arena } from './arena.ts';

const LeaseArenaInput = builder.inputType('LeaseArenaInput', {
  description: 'A request to be the only client that calls the models of an arena.',
  fields: (t) => ({
    id: t.globalID({ for: Arena, required: true }),
    holder: t.string({ required: true, description: 'A random name that the client uses for as long as it runs.' }),
    seconds: t.int({ required: true, description: 'How long the lease lasts from now, at most 3,600. 0 gives it up.' }),
  }),
});

const ChargeArenaInput = builder.inputType('ChargeArenaInput', {
  description: 'What a client has spent since its last charge.',
  fields: (t) => ({
    id: t.globalID({ for: Arena, required: true }),
    key: t.string({ description: "Charges this model's account instead of the whole arena's." }),
    costUsd: t.float({ required: true }),
    unpricedCalls: t.int({ required: true }),
  }),
});

const ArenaBalance = builder.objectRef<Balance>('ArenaBalance').implement({
  description: 'What has been charged to an arena, or to one of its models, over all its runs.',
  fields: (t) => ({
    costUsd: t.exposeFloat('costUsd'),
    unpricedCalls: t.exposeInt('unpricedCalls', { description: 'Calls of unknown cost since it was last resumed.' }),
  }),
});

builder.mutationFields((t) => ({
  leaseArena: t.field({
    type: Arena,
    description: 'Takes or renews the lease. It is a CONFLICT while another holder has it.',
    args: { input: t.arg({ type: LeaseArenaInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction((tx) => leaseArena(tx, idOf(input.id), input.holder, input.seconds)),
  }),
  chargeArena: t.field({
    type: ArenaBalance,
    description: "Adds to what the arena's budgets have been charged, so that they still hold after a crash.",
    args: { input: t.arg({ type: ChargeArenaInput, required: true }) },
    async resolve(_, { input }, { db }) {
      const { key } = input;
      if (input.costUsd < 0 || input.unpricedCalls < 0) throw badInput('A charge cannot be negative.');
      const where = { id: idOf(input.id), entries: { some: { key: key ?? undefined } } };
      const { id, projectId } = found(
        await db.arena.findUnique({ where }),
        key == null ? 'arena' : 'arena with that model',
      );
      return storedAccount(db, projectId, accountName(id, key))(input);
    },
  }),
}));
