import { useState } from 'react';
import type { Json, JsonObject } from '../../base/json.ts';
import { asText, formatCount } from './format.ts';

const SHOWN_AT_FIRST = 1_500;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

interface ValueProps {
  label?: string;
  value: Json | undefined;
  shownAtFirst?: number;
}

/** Text as it is, and other JSON indented. Nothing in it is ever read as markup. */
export function Value({ label, value, shownAtFirst = SHOWN_AT_FIRST }: ValueProps) {
  const [whole, setWhole] = useState(false);
  const text = asText(value);
  const cut = !whole && text.length > shownAtFirst;
  return (
    <div className="value">
      {label && <p className="label">{label}</p>}
      <div className={typeof value === 'object' && value ? 'value-text mono' : 'value-text'}>
        {cut
          ? `${text.slice(0, shownAtFirst)}… `
          : text || <span className="muted">{value === '' ? 'Empty' : 'None'}</span>}
        {cut && (
          <button type="button" className="link" onClick={() => setWhole(true)}>
            Show all {formatCount(text.length)} characters
          </button>
        )}
      </div>
    </div>
  );
}
