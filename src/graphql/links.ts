import { createHmac, timingSafeEqual } from 'node:crypto';
import { contentHash } from '../base/content-hash.ts';
import { forbidden } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Caller } from './access.ts';

export const DOWNLOAD_PATH = '/downloads/';
export const UPLOAD_PATH = '/uploads/';
const LIFETIME_MS = 3_600_000;

export interface Link {
  /** Which of the server's download sources fills the file. */
  source: string;
  params: JsonObject;
  contentType: string;
  fileName: string;
  holder?: Holder;
}

/** The session that asked for a link, and a digest of what it could do then. */
interface Holder {
  sessionId: number;
  access: string;
}

export function holderOf({ sessionId, projects }: Caller): Holder | undefined {
  if (sessionId === undefined) return undefined;
  const roles = projects ? [...projects].map(([id, scopes]) => [id, [...scopes]]) : null;
  return { sessionId, access: contentHash(roles).slice(0, 12) };
}

export interface SignedLink {
  url: string;
  fileName: string;
  expiresAt: Date;
}

/**
 * Files are downloaded through signed links that fields return. Whoever may read the field may fetch the file,
 * so access is decided in one place and a browser needs no header.
 */
export class Links {
  readonly #secret: string;
  readonly #caller: Caller | undefined;

  constructor(secret: string, caller?: Caller) {
    this.#secret = secret;
    this.#caller = caller;
  }

  /** Signs links that end with the caller's session, if it has one. */
  heldBy(caller: Caller): Links {
    return new Links(this.#secret, caller);
  }

  sign(link: Link, expiresAt = new Date(Date.now() + LIFETIME_MS), path = DOWNLOAD_PATH): SignedLink {
    const holder = this.#caller && holderOf(this.#caller);
    const body = Buffer.from(JSON.stringify({ ...link, holder, expires: expiresAt.getTime() })).toString('base64url');
    const url = `${path}${body}.${this.#signature(body)}/${encodeURIComponent(link.fileName)}`;
    return { url, fileName: link.fileName, expiresAt };
  }

  verify(path: string): Link {
    const [, , body = '', signature = ''] = path.split(/[./]/);
    const given = Buffer.from(signature);
    const expected = Buffer.from(this.#signature(body));
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      throw forbidden('This link was altered or is not from this server.');
    }
    const link: Link & { expires: number } = JSON.parse(Buffer.from(body, 'base64url').toString());
    if (link.expires < Date.now()) throw forbidden('This link has expired. Ask for a new one.');
    return link;
  }

  #signature(body: string): string {
    return createHmac('sha256', this.#secret).update(body).digest('base64url');
  }
}
