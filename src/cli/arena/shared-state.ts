// The judge cache and the spend accounts of an arena that this process runs. The server keeps both.
import type { Account } from '../../models/judging/budget.ts';
import { type ResponseCache, responseCache } from '../../models/judging/cache.ts';
import { graphql } from '../../sdk/graphql.ts';
import type { Session } from '../../sdk/session.ts';

const Read = graphql(
  `query CachedResponses($slug: String!, $keys: [String!]!) { project(slug: $slug) { cachedResponses(keys: $keys) { key response } } }`,
);
const Write = graphql(`mutation CacheResponses($input: CacheResponsesInput!) { cacheResponses(input: $input) { id } }`);
const Charge = graphql(
  `mutation ChargeArena($input: ChargeArenaInput!) { chargeArena(input: $input) { costUsd unpricedCalls } }`,
);

export async function remoteCache(session: Session, bypass: boolean): Promise<ResponseCache> {
  const { api, slug } = session;
  const projectId = await session.projectId();
  const repeatable = { repeatable: true };
  return responseCache({
    read: async (keys) => (bypass ? [] : ((await api.request(Read, { slug, keys })).project?.cachedResponses ?? [])),
    write: (responses) => api.request(Write, { input: { projectId, responses } }, repeatable),
    withdraw: (withdraw) => api.request(Write, { input: { projectId, withdraw } }, repeatable),
  });
}

/** A charge whose reply was lost is sent again, since counting it twice is safer than not at all. */
export const remoteAccount =
  ({ api }: Session, id: string, key?: string): Account =>
  async ({ costUsd, unpricedCalls }) =>
    (await api.request(Charge, { input: { id, key, costUsd, unpricedCalls } }, { repeatable: true })).chargeArena;
