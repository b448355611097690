import { limitExceeded } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Db } from '../db/client.ts';
import type { HeavyRead } from '../db/heavy-reads.ts';
import { contentTypeOf, extensionOf, type FileFormat } from '../formats/format.ts';
import type { Links, SignedLink } from './links.ts';

/** Proxies commonly refuse a request line of more than 8 KiB. */
const MAX_LINK_LENGTH = 8_000;

type Content = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array>;

export type FileLink = SignedLink & { warnings?: string[] };

/** Something that the server streams to whoever holds a link to it. */
export interface FileSource<Params = never> {
  name: string;
  /** Null when the subject is gone. */
  open(db: Db, params: Params, heavyRead: HeavyRead): Promise<Content | null>;
  /** `whyPartial` also marks the file's name, since a file travels without its warnings. */
  link(links: Links, title: string, params: Params, whyPartial?: string[]): FileLink;
}

export function fileSource<Params extends JsonObject & { format: FileFormat }>(
  name: string,
  open: FileSource<Params>['open'],
): FileSource<Params> {
  return {
    name,
    open,
    link(links, title, params, whyPartial = []) {
      const mark = whyPartial.length > 0 ? '-partial' : '';
      const fileName = `${title.replace(/[^\p{L}\p{N}_-]+/gu, '-')}${mark}.${extensionOf(params.format)}`;
      const link = links.sign({ source: name, params, fileName, contentType: contentTypeOf(params.format) });
      if (link.url.length <= MAX_LINK_LENGTH) return { ...link, warnings: whyPartial };
      throw limitExceeded(
        'The filter is too long for a link, which holds about 5,000 bytes of it. Shorten the filter.',
      );
    },
  };
}
