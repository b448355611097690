// The spend accounts of an arena that this process runs. The server keeps them.
import type { Account } from '../../models/judging/budget.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';

const Charge = graphql(
  `mutation ChargeArena($input: ChargeArenaInput!) { chargeArena(input: $input) { costUsd unpricedCalls } }`,
);

/** A charge whose reply was lost is sent again, since counting it twice is safer than not at all. */
export const remoteAccount =
  ({ api }: Session, id: string, key?: string): Account =>
  async ({ costUsd, unpricedCalls }) =>
    (await api.request(Charge, { input: { id, key, costUsd, unpricedCalls } }, { repeatable: true })).chargeArena;
