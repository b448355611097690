// Reads a value as Python prints it, which is what pandas and the csv module put in a cell for a list or a dict.
import type { Json } from '../../base/json.ts';
import { MAX_JSON_VALUES } from '../../base/json-size.ts';
import { numberOrDigits } from '../json.ts';
import { MAX_DEPTH } from '../limits.ts';

const SPACE = /\s*/y;
const NUMBER = /[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/iy;
const NAME = /-?[A-Za-z_][\w.]*/y;
const KEYWORD = /[A-Za-z_]\w*=/y;
const ENUM_MEMBER = /<[\w.]+: /y;
/** Google's SDK prints text of several lines this way, with nothing escaped but the three quotes. */
const TRIPLE_QUOTED = /""".*?"""(?!")/sy;
const DTYPE = /[\w.]+|'[^']*'/y;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[\\'"nrt])/g;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const CONSTANTS = new Map<string, Json>([
  ['True', true],
  ['False', false],
  ['np.True_', true],
  ['np.False_', false],
  ['None', null],
  ['nan', null],
  ['inf', null],
  ['-inf', null],
]);

const decodeEscapes = (text: string): string =>
  text.replace(ESCAPE, (_, code: string) =>
    code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code),
  );

class NotALiteral extends Error {}

class Parser {
  readonly #text: string;
  #at = 0;
  #values = 0;

  constructor(text: string) {
    this.#text = text;
  }

  whole(): Json {
    const value = this.#value(0);
    this.#match(SPACE);
    if (this.#at < this.#text.length) throw new NotALiteral();
    return value;
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0];
    if (found) this.#at += found.length;
    return found;
  }

  #take(mark: string): boolean {
    this.#match(SPACE);
    const found = this.#text[this.#at] === mark;
    if (found) this.#at++;
    return found;
  }

  /** NumPy prints only white space between the entries of an array, so that separates them as a comma does. */
  #each(closing: string, readEntry: () => void): void {
    while (!this.#take(closing)) {
      readEntry();
      const spaced = this.#match(SPACE);
      if (!this.#take(',') && !spaced && this.#text[this.#at] !== closing) throw new NotALiteral();
    }
  }

  #value(depth: number): Json {
    if (depth > MAX_DEPTH || ++this.#values > MAX_JSON_VALUES) throw new NotALiteral();
    if (this.#take('[')) return this.#list(']', depth);
    if (this.#take('(')) return this.#list(')', depth);
    if (this.#take('{')) return this.#dict(depth);
    const block = this.#match(TRIPLE_QUOTED);
    if (block) return block.slice(3, -3).replaceAll('\\"\\"\\"', '"""');
    if (this.#take("'")) return this.#string("'");
    if (this.#take('"')) return this.#string('"');
    if (this.#match(ENUM_MEMBER)) {
      const value = this.#value(depth + 1);
      if (this.#take('>')) return value;
      throw new NotALiteral();
    }
    const number = this.#match(NUMBER);
    if (number) return numberOrDigits(number);
    const name = this.#match(NAME) ?? '';
    const constant = CONSTANTS.get(name);
    if (constant !== undefined) return constant;
    if (name && this.#take('(')) return this.#call(depth);
    throw new NotALiteral();
  }

  #list(closing: string, depth: number): Json[] {
    const entries: Json[] = [];
    this.#each(closing, () => entries.push(this.#value(depth + 1)));
    return entries;
  }

  #dict(depth: number): Json {
    const entries: [string, Json][] = [];
    this.#each('}', () => {
      const key = this.#value(depth + 1);
      if (typeof key === 'object' || !this.#take(':')) throw new NotALiteral();
      entries.push([String(key), this.#value(depth + 1)]);
    });
    return Object.fromEntries(entries);
  }

  #string(quote: string): string {
    const start = this.#at;
    while (this.#text[this.#at] !== quote) {
      if (this.#at >= this.#text.length) throw new NotALiteral();
      this.#at += this.#text[this.#at] === '\\' ? 2 : 1;
    }
    return decodeEscapes(this.#text.slice(start, this.#at++));
  }

  /** `np.float64(0.5)` and `array([1], dtype=object)` give their argument, and `Document(id='a')` its fields. */
  #call(depth: number): Json {
    const positional: Json[] = [];
    const fields: [string, Json][] = [];
    this.#each(')', () => {
      const keyword = this.#match(KEYWORD)?.slice(0, -1);
      if (keyword === 'dtype') this.#match(DTYPE);
      else if (keyword) fields.push([keyword, this.#value(depth + 1)]);
      else positional.push(this.#value(depth + 1));
    });
    const [only] = positional;
    if (only === undefined) return Object.fromEntries(fields);
    return positional.length === 1 ? only : positional;
  }
}

/** Undefined if the text is not one whole literal. Nothing in it is ever run. */
export function parsePythonLiteral(text: string): Json | undefined {
  try {
    return new Parser(text).whole();
  } catch (error) {
    if (error instanceof NotALiteral) return undefined;
    throw error;
  }
}
