/** "1 item", "1,319 items". */
export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count.toLocaleString('en-US')} ${count === 1 ? noun : plural}`;

/** A user's value as JSON, so text is in quotes. It is cut to what a message can hold. */
export function quoted(value: string | number | boolean | object | null, max = 80): string {
  const cut = (text: string): string => (text.length > max ? `${text.slice(0, max).toWellFormed()}…` : text);
  return typeof value === 'string' ? JSON.stringify(cut(value)) : cut(JSON.stringify(value));
}

/** Rounds off floating-point error first, so that a mean prints the same in whatever order it was summed. */
export const fixed = (value: number, digits = 3): string => Number(value.toPrecision(9)).toFixed(digits);

export const signed = (value: number, digits = 3): string =>
  `${value < 0 ? '-' : '+'}${fixed(Math.abs(value), digits)}`;

/** A number on any scale: 9, 5.82, 12,345 or 0.000123. */
export const figure = (value: number): string =>
  value !== 0 && (Math.abs(value) >= 1e15 || Math.abs(value) < 1e-6)
    ? value.toExponential(2)
    : (value + 0).toLocaleString(
        'en-US',
        Math.abs(value) < 1_000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 },
      );

export const signedFigure = (value: number): string => `${value < 0 ? '-' : '+'}${figure(Math.abs(value))}`;

export const listed = (words: string[]): string => new Intl.ListFormat('en-GB').format(words);

/** Amounts under ten cents keep two significant digits. */
export const dollars = (usd: number): string =>
  `$${usd > 0 && usd < 0.1 ? Number(usd.toPrecision(2)).toLocaleString('en-US', { maximumFractionDigits: 12 }) : usd.toFixed(2)}`;

/** A share as a percentage with three significant digits, so that a rare event does not read as 0%. */
export const significantPercent = (share: number): string => `${Number((share * 100).toPrecision(3))}%`;
