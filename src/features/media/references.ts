// Tokens such as @@@media:type=image/png|id=…@@@ stand for media in an item's values. Langfuse's are read too.
import { isObject, type Json } from '../../base/json.ts';
import type { Item } from '../datasets/revisions.ts';
import type { Media } from './media.ts';

const TOKEN = /@@@(?:media|langfuseMedia):([^@]{1,500})@@@/g;
const FIELDS = ['input', 'expectedOutput', 'metadata'] as const;

export interface MediaReference {
  field: (typeof FIELDS)[number];
  referenceString: string;
  jsonPath: string;
  mediaId: string;
}

export const tokenOf = ({ contentType, mediaId }: Media): string => `@@@media:type=${contentType}|id=${mediaId}@@@`;

function* tokensIn(value: Json, jsonPath: string): Generator<Omit<MediaReference, 'field'>> {
  if (typeof value === 'string') {
    for (const [referenceString, parts = ''] of value.matchAll(TOKEN)) {
      const mediaId = /(?:^|\|)id=([^|]+)/.exec(parts)?.[1];
      if (mediaId) yield { referenceString, jsonPath, mediaId };
    }
  } else if (Array.isArray(value)) {
    for (const [at, entry] of value.entries()) yield* tokensIn(entry, `${jsonPath}[${at}]`);
  } else if (isObject(value)) {
    for (const [key, entry] of Object.entries(value))
      yield* tokensIn(entry, `${jsonPath}['${key.replace(/['\\]/g, '\\$&')}']`);
  }
}

export const referencesIn = (item: Pick<Item, MediaReference['field']>): MediaReference[] =>
  FIELDS.flatMap((field) => [...tokensIn(item[field], '$')].map((token) => ({ field, ...token })));
