import { useState } from 'react';
import type { Json } from '../../base/json.ts';
import { asText, formatCount } from './format.ts';

const SHOWN_AT_FIRST = 1_500;

export interface ValueProps {
  label?: string;
  value: Json | undefined;
  shownAtFirst?: number;
}

/** Indented JSON whose strings have real line breaks, as a stack trace or a prompt needs. */
export function withLineBreaks(value: Json | undefined): string {
  if (typeof value === 'string') return value;
  return asText(value).replace(/^( *).*\\n.*$/gm, (line, indent: string) => {
    const unescaped: Record<string, string> = { '\\n': `\n${indent}  `, '\\r': '', '\\t': '\t', '\\"': '"' };
    return line.replace(/\\./g, (sequence) => unescaped[sequence] ?? sequence);
  });
}

/** Nothing in the text is ever read as markup. */
export function ValueText({ value, text, shownAtFirst = SHOWN_AT_FIRST }: ValueProps & { text: string }) {
  const [whole, setWhole] = useState(false);
  const cut = !whole && text.length > shownAtFirst;
  return (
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
  );
}

/** For a part of a message, in which no further messages are looked for. */
export function PlainValue(props: ValueProps) {
  return (
    <div className="value">
      {props.label && <p className="label">{props.label}</p>}
      <ValueText {...props} text={withLineBreaks(props.value)} />
    </div>
  );
}
