// What a client needs in order to run an arena itself: a lease, accounts that outlive its process, and which models to drop.
import { badInput, conflict, found } from '../../../base/errors.ts';
import { builder } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { storedAccount } from '../../../models/judging/accounts.ts';
import type { Balance } from '../../../models/judging/budget.ts';
import { accountName, leaseArena, lockArena, stopEntries } from '../arenas.ts';
import { checkDrops, type DropChanges } from '../drops.ts';
import { Arena } from './arena.ts';
import { StoppedEntryInput } from './mutations.ts';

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

const CheckArenaDropsInput = builder.inputType('CheckArenaDropsInput', {
  description: 'An arena with `stopEarly` that a client is running.',
  fields: (t) => ({
    id: t.globalID({ for: Arena, required: true }),
    callsEnded: t.boolean({
      description: 'Every call that was due is recorded, so the drops are checked against final figures.',
    }),
    stopped: t.field({ type: [StoppedEntryInput], description: 'The models that have stopped for other reasons.' }),
  }),
});

const ArenaDrops = builder.objectRef<DropChanges>('ArenaDrops').implement({
  description: 'Which models to call from here on, by key.',
  fields: (t) => ({
    dropped: t.exposeStringList('dropped', { description: 'All that are not to be called.' }),
    reinstated: t.exposeStringList('reinstated', {
      description:
        'They were dropped, but could win against the final figures of the others. Make their missing calls.',
    }),
  }),
});

builder.mutationFields((t) => ({
  checkArenaDrops: t.field({
    type: ArenaDrops,
    description:
      'Drops the models that can no longer win. Call it now and then while running `cases(shuffled: true)`, and with `callsEnded` after each pass over them, until none is reinstated.',
    args: { input: t.arg({ type: CheckArenaDropsInput, required: true }) },
    resolve: (_, { input }, { db }) =>
      db.$transaction(async (tx) => {
        const arena = await lockArena(tx, idOf(input.id));
        if (arena.plan) throw conflict('The server runs this arena, and drops its models itself.');
        if (!arena.stopEarly) throw conflict('This arena does not stop early. Resume it with stopEarly.');
        // Its ranking is stored, and must go on matching its entries.
        if (arena.status !== 'RUNNING') return { dropped: [], reinstated: [] };
        await stopEntries(tx, arena.id, input.stopped ?? []);
        return checkDrops(tx, arena, { callsEnded: Boolean(input.callsEnded) });
      }),
  }),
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
