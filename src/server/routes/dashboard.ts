import sirv from 'sirv';
import { notFound } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import type { Handler } from '../http/replies.ts';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data: blob:",
  "media-src 'self' blob:",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

export const isDashboardPath = (pathname: string): boolean =>
  /^\/($|p\/|assets\/|(account|activity|join|people|reset)\/?$)/.test(pathname);

/** Serves the built dashboard. It holds no data, so it needs no key. */
export function dashboardHandler(folder = packagePath('dist/web')): Handler {
  // `dev` only means that files are looked up when asked for, so that a new build needs no restart.
  const files = sirv(folder, { dev: true, etag: true, brotli: true, gzip: true, extensions: [] });
  return async (request, response, { pathname }) => {
    if (request.method !== 'GET' && request.method !== 'HEAD') {
      throw notFound(`Nothing takes a ${request.method} at this path. The API is at /graphql.`);
    }
    // An asset's name holds the hash of its content. Every other path is a view of the one page.
    const isAsset = pathname.startsWith('/assets/');
    request.url = isAsset ? pathname : '/index.html';
    response.setHeader('content-security-policy', CONTENT_SECURITY_POLICY);
    response.setHeader('referrer-policy', 'no-referrer');
    response.setHeader('vary', 'Origin, Accept-Encoding');
    response.setHeader('cache-control', isAsset ? 'public, max-age=31536000, immutable' : 'no-cache');
    files(request, response, () => {
      response.setHeader('cache-control', 'no-store');
      throw notFound(isAsset ? 'There is no such file.' : 'The dashboard has not been built. Run "npm run build".');
    });
  };
}
