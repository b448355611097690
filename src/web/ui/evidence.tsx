import type { Json } from '../../base/json.ts';
import { Badge, type Tone } from './badge.tsx';
import { asText, sentenceCase } from './format.ts';
import { isObject } from './value.tsx';

function toneOf(verdict: string): Tone {
  if (/^(supported|relevant|useful|correct|present|covered|met|yes|true|pass)/i.test(verdict)) return 'good';
  return /^(contradict|un(supp|met)|irrelevant|incorrect|wrong|missing|absent|no|false|fail)/i.test(verdict)
    ? 'bad'
    : 'unsure';
}

export const claimsOf = (metadata: Json | undefined) =>
  isObject(metadata) && Array.isArray(metadata.claims) ? metadata.claims.filter(isObject) : [];

/** A judge's verdict on each claim, from a result's or a score's metadata. Shows nothing if it has none. */
export function Evidence({ metadata }: { metadata: Json | undefined }) {
  const claims = claimsOf(metadata);
  if (claims.length === 0) return null;
  return (
    <ol className="evidence" aria-label="Evidence, claim by claim">
      {claims.map(({ text, verdict, reason }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: claims can repeat, and never move.
        <li key={place}>
          <Badge tone={toneOf(asText(verdict))}>{sentenceCase(asText(verdict))}</Badge>
          <div>
            <p>{asText(text)}</p>
            {reason && <p className="muted">{asText(reason)}</p>}
          </div>
        </li>
      ))}
    </ol>
  );
}
