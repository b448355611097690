// Sends requests to providers: through a proxy if one is set, with the provider's TLS settings, and never by redirect.
import { readFileSync } from 'node:fs';
import { Agent, type Dispatcher, EnvHttpProxyAgent, fetch, ProxyAgent } from 'undici';
import { canonicalJson, type JsonObject } from '../../base/json.ts';
import type { Credentials } from '../credentials.ts';
import { isLoopback } from '../kinds.ts';
import type { Route } from '../routes.ts';
import { throwIfFailed } from './replies.ts';

const dispatchers = new Map<string, Dispatcher>();

/** Like curl, it takes a proxy without a scheme to be an HTTP one. */
function proxyVariable(name: string): string {
  const value = (process.env[name] ?? process.env[name.toUpperCase()] ?? '').trim();
  return value === '' || value.includes('://') ? value : `http://${value}`;
}

function dispatcherFor(url: string, { provider: { verify_tls } }: Route, { proxy }: Credentials): Dispatcher {
  // A proxy elsewhere cannot reach a server on this machine, whatever NO_PROXY says.
  const direct = isLoopback(url) || new URL(url).hostname === '0.0.0.0';
  const usual = direct ? undefined : proxyVariable(url.startsWith('https:') ? 'https_proxy' : 'http_proxy');
  const key = canonicalJson([verify_tls, proxy, usual]);
  let dispatcher = dispatchers.get(key);
  if (!dispatcher) {
    const tls = typeof verify_tls === 'string' ? { ca: readFileSync(verify_tls) } : { rejectUnauthorized: verify_tls };
    // The call has its own deadline.
    const options = { headersTimeout: 0, bodyTimeout: 0 };
    if (proxy) dispatcher = new ProxyAgent({ ...options, uri: proxy, requestTls: tls });
    else if (!usual) dispatcher = new Agent({ ...options, connect: tls });
    else {
      // This agent reads NO_PROXY. Plain HTTP is not tunnelled, since most proxies allow tunnels only to port 443.
      const proxies = { httpProxy: usual, httpsProxy: usual, proxyTunnel: false };
      dispatcher = new EnvHttpProxyAgent({ ...options, ...proxies, connect: tls, requestTls: tls });
    }
    dispatchers.set(key, dispatcher);
  }
  return dispatcher;
}

export type EditBody = (body: JsonObject) => JsonObject;

/** A `fetch` for one provider. It throws for a reply that has the status 200 but holds an error. */
export const providerFetch =
  (route: Route, credentials: Credentials, edit?: EditBody): typeof globalThis.fetch =>
  async (url, { method, headers, body, signal } = {}) => {
    const response = await fetch(String(url), {
      method,
      // Without a key, the SDK writes its header with no value.
      headers: [...new Headers(headers)].filter(([, value]) => value !== '' && value !== 'Bearer'),
      body: edit ? JSON.stringify(edit(JSON.parse(String(body)))) : String(body),
      signal,
      dispatcher: dispatcherFor(String(url), route, credentials),
      // A key must not follow a redirect.
      redirect: 'manual',
    });
    const text = await response.text();
    const { status, statusText } = response;
    const responseHeaders = Object.fromEntries(response.headers);
    if (response.ok) throwIfFailed(text, responseHeaders);
    return new Response(text || null, { status, statusText, headers: responseHeaders });
  };
