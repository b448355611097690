import { type Change, diffWordsWithSpace } from 'diff';
import { useMemo } from 'react';
import type { Json } from '../../base/json.ts';
import { messagesToDisplay } from '../../formats/messages/for-display.ts';
import { asText } from './format.ts';
import { Value } from './value.tsx';

/** Below this share of common text, marking the differences would mark nearly everything. */
const MIN_SHARED = 0.3;

function changesOf(before: string, after: string): Change[] | undefined {
  const changes = before && after ? diffWordsWithSpace(before, after, { timeout: 100 }) : undefined;
  const solid = (text: string) => text.replace(/\s/g, '').length;
  const shared = changes?.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : solid(value)), 0);
  return (shared ?? 0) >= MIN_SHARED * Math.min(solid(before), solid(after)) ? changes : undefined;
}

/** One side's text, with neighbouring changed words joined so that a phrase is one mark. */
function marked(changes: Change[], side: 'removed' | 'added') {
  const own = changes.filter((change) => change[side] || !(change.added || change.removed));
  const runs: { text: string; changed: boolean; start: number }[] = [];
  own.forEach(({ value, [side]: differs }, start) => {
    const changed = differs || (value === ' ' && Boolean(own[start - 1]?.[side] && own[start + 1]?.[side]));
    const last = runs.at(-1);
    if (last?.changed === changed) last.text += value;
    else runs.push({ text: value, changed, start });
  });
  const Mark = side === 'removed' ? 'del' : 'ins';
  return runs.map(({ text, changed, start }) => (changed ? <Mark key={start}>{text}</Mark> : text));
}

interface TextDiffProps {
  labels: [before: string, after: string];
  before: Json | undefined;
  after: Json | undefined;
}

/** Two values side by side, with the words that differ marked. */
export function TextDiff({ labels, before, after }: TextDiffProps) {
  const changes = useMemo(
    // Marks in a chat's JSON would be harder to read than the two chats.
    () => ([before, after].some(messagesToDisplay) ? undefined : changesOf(asText(before), asText(after))),
    [before, after],
  );
  const sides = [
    { side: 'removed', label: labels[0], value: before },
    { side: 'added', label: labels[1], value: after },
  ] as const;
  return (
    <div className="halves">
      {sides.map(({ side, label, value }) =>
        changes ? (
          <div key={side} className="value">
            <p className="label">{label}</p>
            <div className={typeof value === 'object' ? 'value-text mono' : 'value-text'}>{marked(changes, side)}</div>
          </div>
        ) : (
          <Value key={side} label={label} value={value} />
        ),
      )}
    </div>
  );
}
