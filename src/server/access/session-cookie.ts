import type { IncomingHttpHeaders } from 'node:http';
import { parseCookie, stringifySetCookie } from 'cookie';
import { hashOfSecret } from '../../features/keys/keys.ts';

/** The one cookie that says who a browser is. Scripts cannot read it. */
export class SessionCookie {
  readonly name: string;
  readonly #publicUrl: URL | undefined;

  constructor(instanceSecret: string, publicUrl: URL | undefined) {
    this.#publicUrl = publicUrl;
    // Browsers share cookies among a host's ports, so each installation has a name of its own. With the prefix, no
    // sibling domain can plant one.
    const prefix = publicUrl?.protocol === 'https:' ? '__Host-' : '';
    this.name = `${prefix}evalgraph-${hashOfSecret(`cookie ${instanceSecret}`).slice(0, 8)}`;
  }

  /**
   * Whether a request is from one of this server's own pages, or from no page at all. SameSite cannot tell, since it
   * takes another port or a sibling domain for the same site. An allowed origin does not count: it must bring a key.
   */
  isFromOwnPage({ host = '', origin, 'sec-fetch-site': site }: IncomingHttpHeaders): boolean {
    // No page can set this header, and it is right even behind a proxy that changes the host. Plain HTTP lacks it.
    if (site !== undefined && site !== 'none') return site === 'same-origin';
    if (origin === undefined || origin === this.#publicUrl?.origin) return true;
    const from = URL.parse(origin)?.host;
    // The public host under another scheme is somebody else's page.
    return from === host.toLowerCase() && from !== this.#publicUrl?.host;
  }

  /** The token, unless another site's page had the browser send it. */
  read(headers: IncomingHttpHeaders): string | undefined {
    if (!headers.cookie || !this.isFromOwnPage(headers)) return undefined;
    // better-auth adds a signature. The token is random and is looked up by its hash, so it needs none.
    return parseCookie(headers.cookie)[this.name]?.split('.')[0] || undefined;
  }

  /** The value of a Set-Cookie header. An age of 0 removes the cookie. */
  write(token: string, maxAge: number, { origin }: IncomingHttpHeaders): string {
    const secure = (this.#publicUrl?.origin ?? origin)?.startsWith('https:');
    return stringifySetCookie(this.name, token, { maxAge, secure, httpOnly: true, sameSite: 'lax', path: '/' });
  }
}
