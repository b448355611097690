// Rewrites the many ways to write a digit, a sign or a fraction into a few, so that one grammar reads them all.

const DIGIT = /\p{Nd}/u;

/** Unicode puts each script's ten digits side by side, starting with zero. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let first = code;
  while (DIGIT.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}

const plain = (text: string): string => text.normalize('NFKC').replace('−', '-');
const asFraction = (text: string): string => `\\frac{${plain(text).replace(/[⁄/]/, '}{')}}`;

/** 0.1\overline{6} is (16 − 1) / 90. */
function repeatingAsFraction(decimal: string): string {
  const [whole = '', fixed = '', repeated = ''] = decimal.split(/\.|\\[a-z]+\{|\}/);
  const above = BigInt(whole + fixed + repeated) - BigInt(whole + fixed);
  return `\\frac{${above}}{${'9'.repeat(repeated.length)}${'0'.repeat(fixed.length)}}`;
}

/** Stands for any space that can only be a separator of thousands. */
export const THIN_SPACE = '\u2009';

const REWRITES: [RegExp, (found: string) => string][] = [
  [/[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]{1,9}[⁄/][₀-₉]{1,9}/g, asFraction],
  [/[⁻⁺]?[⁰¹²³⁴-⁹]+/g, (power) => `^{${plain(power)}}`],
  [/[₀-₉]+/g, (index) => `_{${plain(index)}}`],
  [/<su[pb]>[^<]{1,20}<\/su[pb]>/g, (found) => `${found.startsWith('<sup') ? '^' : '_'}{${found.slice(5, -6)}}`],
  // A full-width comma after an ASCII digit divides clauses.
  [/(?<=\d)，/g, () => ', '],
  [/[！-～]/g, plain],
  [/(?![0-9])\p{Nd}/gu, asciiDigit],
  [/[−‐‑‒–﹣]/g, () => '-'],
  [/⁄/g, () => '/'],
  [/٫|\{\.\}/g, () => '.'],
  [/(?<=\d)\{,\}(?=\d{1,2}(?![\d{]))/g, () => '.'],
  [/٬|\{,\}|,\\! ?/g, () => ','],
  [/\\[,;: ]|[\u00a0\u2007\u202f]|(?<=\d)~(?=\d{3}(?!\d))/g, () => THIN_SPACE],
  [/\\(?:left|right|displaystyle)(?![a-z])|\\!|\^ ?\{?\\circ\}?/g, () => ''],
  [
    /\\(?:text(?:bf|it|rm)?|math(?:bf|it|rm)|mbox|boldsymbol) ?\{[^{}]{0,200}\}/g,
    (found) => found.slice(found.indexOf('{') + 1, -1),
  ],
  [/\^\{(?:st|nd|rd|th)\}/g, () => ''],
  [/\\[$%]/g, (found) => found.slice(1)],
  [/\d{0,9}\.\d{0,9}\\(?:overline|bar)\{\d{1,9}\}/g, repeatingAsFraction],
  [/\d{1,9}分之\d{1,9}/g, (found) => found.split('分之').reverse().join('/')],
  [/<\|(?:begin|end)_of_box\|>/g, (found) => (found.includes('begin') ? '\\boxed{' : '}')],
  [/\\[dtc]frac/g, () => '\\frac'],
  [/\\sqrt/g, () => '√'],
  [/\\pi(?![a-z])/g, () => 'π'],
  [/\\times|\\cdot(?!s)|[·⋅]/g, () => '×'],
];

export const plainNotation = (text: string): string =>
  REWRITES.reduce((rewritten, [pattern, rewrite]) => rewritten.replace(pattern, rewrite), text);

const CLOSING: Record<string, string> = { '{': '}', '(': ')', '[': ']' };

/** What stands in the brackets that open at `start`, and where they end. Those that never close run to the end. */
export function groupAt(text: string, start: number): { content: string; end: number } | undefined {
  const opening = text[start] ?? '';
  const closing = CLOSING[opening];
  if (closing === undefined) return undefined;
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    if (text[at] === opening) depth++;
    else if (text[at] === closing && --depth === 0) return { content: text.slice(start + 1, at), end: at + 1 };
  }
  return { content: text.slice(start + 1), end: text.length };
}
