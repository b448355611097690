// Notices an output that is an object or a list where its item expects plain text, or the reverse. Every evaluator
// that compares the two would score the envelope and not the answer.
import { isObject, type Json } from '../../base/json.ts';
import { splitReasoning } from '../../base/reasoning.ts';
import { counted } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import { decoded } from '../../formats/read/values.ts';
import type { LocatedOutput } from './locate-outputs.ts';
import { loadCoveredItems } from './outputs.ts';

const PATH_DEPTH = 6;
const ANSWER_NAMES = ['answer', 'output', 'content', 'text', 'response', 'result', 'message', 'messages'];

const holdsObject = (value: Json | undefined): boolean => [decoded(value)].flat().some(isObject);

const isStructured = (value: Json | undefined): boolean => Array.isArray(decoded(value)) || holdsObject(value);

const isPlainText = (value: Json | undefined): boolean =>
  typeof value === 'number' || (typeof value === 'string' && typeof decoded(value) === 'string');

/** The steps to the value that is most likely the answer, as in `.messages[-1].content`. */
function likelyPath(start: Json | undefined, depth = 0): string | undefined {
  const value = decoded(start);
  if (typeof value !== 'object' || value === null) return value == null ? undefined : '';
  if (depth === PATH_DEPTH) return undefined;
  const steps: [string, Json | undefined][] = Array.isArray(value)
    ? [['[-1]', value.at(-1)]]
    : [...ANSWER_NAMES, ...Object.keys(value)]
        .filter((name) => Object.hasOwn(value, name))
        .map((name) => [`.${name}`, value[name]]);
  const [step, entry] = steps.find(([, found]) => found != null) ?? [];
  const rest = step && likelyPath(entry, depth + 1);
  return rest === undefined ? undefined : step + rest;
}

export class ShapeCheck {
  readonly #tx: Db;
  readonly #experimentId: number;
  #objectsBesideText = 0;
  #firstObject: LocatedOutput | undefined;
  #firstText: { place: string; expected: Json } | undefined;
  #anyStructured = false;
  #started = false;

  constructor(tx: Db, experimentId: number) {
    this.#tx = tx;
    this.#experimentId = experimentId;
  }

  /** Items are loaded only for the first batch and for structured outputs, so a large file of text costs nothing. */
  async add(outputs: LocatedOutput[]): Promise<void> {
    const answers = outputs
      .filter(({ output, error }) => output != null && error == null)
      .map((located) => ({ located, structured: isStructured(splitReasoning(located.output).output) }))
      .filter(({ structured }) => structured || !this.#started);
    if (answers.length === 0) return;
    this.#started = true;
    const keys = answers.map(({ located: { position } }) => ({ experimentId: this.#experimentId, position }));
    const items = await loadCoveredItems(this.#tx, keys);
    for (const [at, { located, structured }] of answers.entries()) {
      const expected = items[at]?.expectedOutput ?? null;
      this.#anyStructured ||= structured;
      // A list of texts is rightly compared with an expected list.
      const references = holdsObject(located.output) ? [expected].flat() : [expected];
      if (structured && references.some(isPlainText)) {
        this.#objectsBesideText++;
        this.#firstObject ??= located;
      } else if (isPlainText(located.output) && isObject(decoded(expected))) {
        this.#firstText ??= { place: located.place, expected };
      }
    }
  }

  /** `column` is the file's column of outputs. */
  warnings(column: string): string[] {
    if (this.#firstObject) {
      const { place, output } = this.#firstObject;
      const others = this.#objectsBesideText - 1;
      const path = likelyPath(output);
      const isList = !holdsObject(output);
      return [
        `${place}${others > 0 ? ` and ${counted(others, 'more row')}` : ''}: the output is ${isList ? 'a list' : 'an object'}, but the item expects plain text, so evaluators ` +
          `would compare the whole ${isList ? 'list' : 'object'}. Map the output to the answer inside it${path ? `, as in output=${column}${path}` : ''}.`,
      ];
    }
    // One text among objects is a bad answer, and not a wrong column.
    if (!this.#firstText || this.#anyStructured) return [];
    const path = likelyPath(this.#firstText.expected);
    return [
      `${this.#firstText.place}: the item expects an object, but every output is plain text, so evaluators would compare it with ` +
        `the whole object. Map the dataset's expected output to the answer inside it${path ? `, by a path that ends in ${path}` : ''}.`,
    ];
  }
}
