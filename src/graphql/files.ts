import type { JsonObject } from '../base/json.ts';
import type { Db } from '../db/client.ts';
import { contentTypeOf, extensionOf, type FileFormat } from '../formats/format.ts';
import type { Links, SignedLink } from './links.ts';

type Content = AsyncIterable<Uint8Array | string> | Iterable<Uint8Array>;

/** Something that the server streams to whoever holds a link to it. */
export interface FileSource<Params = never> {
  name: string;
  /** Null when the subject is gone. */
  open(db: Db, params: Params): Promise<Content | null>;
  link(links: Links, title: string, params: Params): SignedLink;
}

export function fileSource<Params extends JsonObject & { format: FileFormat }>(
  name: string,
  open: FileSource<Params>['open'],
): FileSource<Params> {
  return {
    name,
    open,
    link(links, title, params) {
      const fileName = `${title.replace(/[^\p{L}\p{N}_-]+/gu, '-')}.${extensionOf(params.format)}`;
      return links.sign({ source: name, params, fileName, contentType: contentTypeOf(params.format) });
    },
  };
}
