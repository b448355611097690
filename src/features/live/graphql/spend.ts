import { builder } from '../../../graphql/builder.ts';
import { type Balance, noSpending } from '../../../models/judging/budget.ts';
import { Project } from '../../projects/graphql.ts';
import { chargeToday } from '../budget.ts';

const LiveSpend = builder.objectRef<Balance>('LiveSpend').implement({
  description: "What a project's live scoring has spent on models since midnight UTC, in all processes together.",
  fields: (t) => ({
    costUsd: t.exposeFloat('costUsd'),
    unpricedCalls: t.exposeInt('unpricedCalls', { description: 'The model calls that `costUsd` leaves out.' }),
    capUsd: t.float({
      nullable: true,
      description: "The operator's `budgets.max_live_usd_per_day`. Null if there is no cap.",
      resolve: (_, __, { rules }) => rules.maxLiveUsdPerDay,
    }),
  }),
});

builder.prismaObjectField(Project, 'liveSpendToday', (t) =>
  t.field({ type: LiveSpend, resolve: ({ id }, _, context) => chargeToday(context, id, noSpending()) }),
);
