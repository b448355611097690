import { badInput } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { piecesOf } from '../../base/lists.ts';
import { quoted } from '../../base/words.ts';
import { BATCH_ROWS, type Column, quotedNames, type ReadContext, type SourceRecord } from '../record.ts';

const MAX_CACHED_SHAPES = 1_000;

/** Turns objects into records. Any other value is reported as a problem and gives no record. */
export function objectReader({ problems }: ReadContext): (value: Json, place: string) => SourceRecord[] {
  const shapes = new Map<string, Column[]>();
  return (value, place) => {
    if (!isObject(value)) {
      problems.add(place, `${quoted(value)} is not an object. Write named fields, as in {"id": "a", "input": "…"}.`);
      return [];
    }
    const names = Object.keys(value);
    const shape = JSON.stringify(names);
    let columns = shapes.get(shape);
    if (!columns) {
      if (shapes.size >= MAX_CACHED_SHAPES) shapes.clear();
      columns = names.map((name) => ({ name, text: false }));
      shapes.set(shape, columns);
    }
    return [{ place, columns, values: Object.values(value) }];
  };
}

/** The key of the list that an object wraps, or nothing when the object is itself a record. */
function wrappedList(document: JsonObject, { fileName, isKnown }: ReadContext): string | undefined {
  const holdsKnown = (value: Json | undefined): boolean => isObject(value) && Object.keys(value).some(isKnown);
  const lists = Object.entries(document).flatMap(([key, value]) =>
    Array.isArray(value) && !isKnown(key) ? [{ key, first: value[0] }] : [],
  );
  const likely = lists.filter(({ first }) => holdsKnown(first)).map(({ key }) => key);
  if (likely.length > 1)
    throw badInput(`${fileName}: several lists could hold the rows: ${quotedNames(likely)}. Keep one.`);
  return (
    likely[0] ?? (holdsKnown(document) ? undefined : (lists.find(({ first }) => isObject(first)) ?? lists[0])?.key)
  );
}

/** The records of a whole document: a list, an object around one list, or a single record. */
export function* documentRecords(
  document: Json,
  placeOf: (path: (string | number)[], index: number) => string,
  context: ReadContext,
): Generator<SourceRecord[]> {
  if (document === null) return;
  const recognised = context.readDocument?.(document, placeOf, context);
  if (recognised) return yield* recognised;
  const toRecords = objectReader(context);
  const key = isObject(document) ? wrappedList(document, context) : undefined;
  const wrapper = key !== undefined && isObject(document) ? document : undefined;
  const list = wrapper && key !== undefined ? wrapper[key] : document;
  if (!Array.isArray(list)) {
    yield toRecords(document, placeOf([], 0));
    return;
  }
  const defaults = wrapper?.defaults;
  let next = 0;
  for (const batch of piecesOf(list, BATCH_ROWS)) {
    yield batch.flatMap((entry) => {
      const index = next++;
      const whole = isObject(defaults) && isObject(entry) ? { ...defaults, ...entry } : entry;
      return toRecords(whole, placeOf(key === undefined ? [index] : [key, index], index));
    });
  }
}
