import type { Json } from '../../base/json.ts';
import { callRowsIn } from '../../base/tool-call-rows.ts';
import { Badge, type Tone } from './badge.tsx';
import { asText, formatScore, sentenceCase } from './format.ts';
import { ToolCallTable } from './tool-call-table.tsx';
import { isObject } from './value.tsx';

function toneOf(verdict: string): Tone {
  if (/^(supported|relevant|useful|correct|present|covered|met|yes|true|pass)/i.test(verdict)) return 'good';
  return /^(contradict|un(supp|met)|irrelevant|incorrect|wrong|missing|absent|no|false|fail)/i.test(verdict)
    ? 'bad'
    : 'unsure';
}

const claimsOf = (metadata: Json | undefined) =>
  isObject(metadata) && Array.isArray(metadata.claims) ? metadata.claims.filter(isObject) : [];

function AssertionList({ results }: { results: Json[] }) {
  return (
    <ol className="evidence" aria-label="Assertions">
      {results.filter(isObject).map(({ text, passed, score, weight, metric, reason, assertions }, place) => {
        const facts = [
          typeof score === 'number' && score > 0 && score < 1 && `score ${formatScore(score)}`,
          weight !== 1 && `weight ${asText(weight)}`,
          metric && asText(metric),
        ];
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: assertions can repeat, and never move.
          <li key={place}>
            {typeof passed === 'boolean' ? (
              <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'Passed' : 'Failed'}</Badge>
            ) : (
              <Badge tone="unsure">Not checked</Badge>
            )}
            <div>
              <p>
                <code>{asText(text)}</code> <small>{facts.filter(Boolean).join(' · ')}</small>
              </p>
              {Array.isArray(assertions) ? (
                <AssertionList results={assertions} />
              ) : (
                reason && <p className="muted">{asText(reason)}</p>
              )}
            </div>
          </li>
        );
      })}
    </ol>
  );
}

/** The verdict on each assertion, claim or tool call, from a result's or a score's metadata. Shows nothing if it has none. */
export function Evidence({ metadata }: { metadata: Json | undefined }) {
  if (isObject(metadata) && Array.isArray(metadata.assertions)) return <AssertionList results={metadata.assertions} />;
  const calls = callRowsIn(metadata);
  if (calls) return <ToolCallTable {...calls} />;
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
