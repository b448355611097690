import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { badInput, forbidden } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { ServerSettings } from '../settings.ts';

export const isLoopback = (host: string): boolean =>
  host === 'localhost' || host === '::1' || (isIP(host) === 4 && host.startsWith('127.'));

const hostnameOf = (host: string): string | undefined =>
  URL.parse(`http://${host}`)?.hostname.replace(/^\[|\]$|\.$/g, '');

function originOf(typed: string): string {
  if (typed === '*') return typed;
  const origin = URL.parse(typed)?.origin ?? '';
  if (/^https?:[^*]+$/.test(origin)) return origin;
  throw badInput(
    `The allowed origin ${quoted(typed)} is not an origin. Write it as in https://dashboard.example.com:8443.`,
  );
}

function allowedHostOf(typed: string): string {
  const name = typed === '*' ? typed : /[/*]/.test(typed) ? undefined : hostnameOf(typed);
  if (name) return name;
  throw badInput(`The allowed host ${quoted(typed)} is not a host name. Write it as in evals.example.com.`);
}

export function publicUrlOf({ publicUrl }: { publicUrl?: string }): URL | undefined {
  if (!publicUrl) return undefined;
  const url = URL.parse(publicUrl);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw badInput(
    `The public URL ${quoted(publicUrl)} will not do. Give one with no path, as in https://evals.example.com.`,
  );
}

/**
 * Keeps other sites' pages out. Without the Origin check they could call an open server from its user's browser;
 * without the Host check they could get round that by pointing a name of their own at it.
 */
export function createOriginGuard(settings: ServerSettings): (headers: IncomingHttpHeaders) => void {
  const origins = new Set(settings.allowedOrigins.map(originOf));
  const hosts = new Set([...settings.allowedHosts.map(allowedHostOf), 'localhost', settings.host]);
  const publicUrl = publicUrlOf(settings);
  if (publicUrl) {
    origins.add(publicUrl.origin);
    hosts.add(allowedHostOf(publicUrl.host));
  }
  return ({ host = '', origin }) => {
    const name = hostnameOf(host) ?? '';
    if (!(hosts.has('*') || hosts.has(name) || isIP(name) || name.endsWith('.localhost'))) {
      throw forbidden(`The host ${quoted(host)} is not allowed. Add it to --allowed-hosts (EVALGRAPH_ALLOWED_HOSTS).`);
    }
    if (origin === undefined || URL.parse(origin)?.host === host.toLowerCase()) return;
    if (origins.has('*') || origins.has(origin)) return;
    throw forbidden(
      `The origin ${quoted(origin)} is not allowed. Add it to --allowed-origins (EVALGRAPH_ALLOWED_ORIGINS).`,
    );
  };
}
