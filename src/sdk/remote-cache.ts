// The cache of the judges that this process asks. The server keeps it.
import { type ResponseCache, responseCache } from '../models/judging/cache.ts';
import { graphql } from './graphql.ts';
import type { Session } from './session.ts';

const Read = graphql(
  `query CachedResponses($slug: String!, $keys: [String!]!) { project(slug: $slug) { cachedResponses(keys: $keys) { key response } } }`,
);
const Write = graphql(`mutation CacheResponses($input: CacheResponsesInput!) { cacheResponses(input: $input) { id } }`);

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
