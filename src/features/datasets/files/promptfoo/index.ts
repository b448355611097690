// Reads promptfoo's tests as items. A record that is not one of them goes through unchanged.
import { badInput } from '../../../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../../base/json.ts';
import type { Dialect } from '../../../../formats/read/rows.ts';
import { BATCH_ROWS, BadValue, type Column, type ReadContext, type SourceRecord } from '../../../../formats/record.ts';
import { isConfig, testsOf } from './config.ts';
import { type Cell, isExpectedColumn, itemOfRow } from './rows.ts';
import { isInputName, itemsOfTest } from './tests.ts';

const MAX_CACHED_SHAPES = 1_000;

type Kind = 'row' | 'test' | 'other';

function kindOf(columns: readonly Column[], inputIsMapped: boolean): Kind {
  if (columns.some(({ name }) => isExpectedColumn(name))) return 'row';
  if (inputIsMapped || columns.some(({ name }) => isInputName(name))) return 'other';
  return columns.some(({ name, text }) => !text && (name === 'vars' || name === 'assert')) ? 'test' : 'other';
}

export function promptfooDialect(inputIsMapped: boolean): Dialect {
  const kinds = new WeakMap<readonly Column[], Kind>();
  const shapes = new Map<string, Column[]>();

  function recordOf(place: string, fields: JsonObject, kept: Cell[] = []): SourceRecord {
    const cells = [
      ...kept.filter(([{ name }]) => !Object.hasOwn(fields, name)),
      ...Object.entries(fields).map(([name, value]): Cell => [{ name, text: false }, value]),
    ];
    const made = cells.map(([column]) => column);
    const shape = JSON.stringify(made);
    if (shapes.size >= MAX_CACHED_SHAPES) shapes.clear();
    const columns = shapes.get(shape) ?? made;
    shapes.set(shape, columns);
    kinds.set(columns, 'other');
    return { place, columns, values: cells.map(([, value]) => value) };
  }

  function* configRecords(config: JsonObject, placeOf: PlaceOf, { fileName, problems }: ReadContext) {
    let batch: SourceRecord[] = [];
    let index = 0;
    try {
      for (const { path, read } of testsOf(config)) {
        const place = placeOf(path, index++);
        try {
          for (const fields of itemsOfTest(read())) batch.push(recordOf(place, fields));
        } catch (error) {
          if (!(error instanceof BadValue)) throw error;
          problems.add(place, error.message);
        }
        if (batch.length < BATCH_ROWS) continue;
        yield batch;
        batch = [];
      }
    } catch (error) {
      throw error instanceof BadValue ? badInput(`${fileName}: ${error.message}`) : error;
    }
    yield batch;
  }

  return {
    isKnown: isExpectedColumn,
    readDocument: (document, placeOf, context) =>
      isConfig(document) && !hasOwnItems(document) ? configRecords(document, placeOf, context) : undefined,
    reshape(record) {
      const { place, columns, values } = record;
      const kind = kinds.get(columns) ?? kindOf(columns, inputIsMapped);
      kinds.set(columns, kind);
      if (kind === 'other') return [record];
      if (kind === 'row') {
        const { fields, kept } = itemOfRow(record, inputIsMapped);
        return [recordOf(place, fields, kept)];
      }
      const test = Object.fromEntries(columns.map(({ name }, at) => [name, values[at] ?? null]));
      return itemsOfTest(test).map((fields) => recordOf(place, fields));
    },
  };
}

type PlaceOf = Parameters<Dialect['readDocument']>[1];

/** A list of ordinary items may be called "tests" too. */
function hasOwnItems({ tests, defaultTest }: JsonObject): boolean {
  const isItem = (test: Json): boolean => isObject(test) && Object.keys(test).some(isInputName);
  return defaultTest === undefined && Array.isArray(tests) && tests.length > 0 && tests.every(isItem);
}
