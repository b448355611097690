import { notFound } from '../../base/errors.ts';
import type { Handler } from '../http/replies.ts';

function viewOf([kind, id, part, partId]: string[], query: URLSearchParams): string | undefined {
  const baseline = query.get('baseline');
  if (kind === 'experiments') return baseline ? `/runs/${encodeURIComponent(baseline)}` : '/experiments';
  if (kind === 'traces' && id) return `/traces/${id}`;
  if (kind !== 'datasets' || !id) return undefined;
  if (part === 'runs' && partId) return `/runs/${partId}`;
  return part === 'items' && partId ? `/datasets/${id}?item=${partId}` : `/datasets/${id}`;
}

/** Sends the links that Langfuse's SDK prints to our pages. It reads no data, so it needs no key. */
export const langfuseLinkHandler: Handler = async (_, response, { pathname, searchParams }) => {
  const [slug, ...rest] = pathname.split('/').slice(2);
  if (!slug) throw notFound('This link names no project.');
  response.writeHead(302, { location: `/p/${slug}${viewOf(rest, searchParams) ?? ''}` }).end();
};
