// Turns a row of a promptfoo table, with columns such as __expected, into the columns of an item.
import type { Json, JsonObject } from '../../../../base/json.ts';
import { quoted } from '../../../../base/words.ts';
import { plainName, plainNames } from '../../../../formats/read/column-matcher.ts';
import { asQuantity } from '../../../../formats/read/numbers.ts';
import { BadValue, type Column, type SourceRecord } from '../../../../formats/record.ts';
import { ITEM_COLUMNS } from '../item-columns.ts';
import { assertionInCell } from './cells.ts';
import { assertionFields, filled, inputFields, isInputName, objectAt } from './tests.ts';

export type Cell = [Column, Json | undefined];

const EXPECTED = /^__expected/i;
const CONFIG = /^__config:(.*):(.*)$/i;
const METADATA = /^__metadata:(.+?)(\[\])?$/i;
/** The columns that become assertions. The other `__` columns, such as `__description`, are metadata under their names. */
const CONSUMED = /^__(expected|config:|metadata:|metric$|threshold$)/i;
const NOT_VARIABLES = plainNames([...ITEM_COLUMNS.key, 'tags', 'weight', 'metadata']);

const EXPECTED_NAMES = plainNames(ITEM_COLUMNS.expectedOutput.slice(0, 1));

export const isExpectedColumn = (name: string): boolean => EXPECTED.test(name);

const asThreshold = asQuantity({ expected: 'a number that is not negative, such as 0.8' });

function thresholdIn([column, value]: Cell): number | undefined {
  try {
    return value == null ? undefined : asThreshold(value, column);
  } catch (error) {
    throw error instanceof BadValue ? new BadValue(`${column.name} ${error.message}`) : error;
  }
}

const named = (cells: Cell[], name: string): Cell | undefined =>
  cells.find(([column]) => column.name.toLowerCase() === name.toLowerCase());

/** Each `__config:__expected2:threshold` column, by the number of the assertion that it is for. */
function thresholdsIn(cells: Cell[]): Map<number, number | undefined> {
  const configs = cells.filter(([{ name }]) => /^__config:/i.test(name));
  return new Map(
    configs.map((cell) => {
      const [, target = '', key] = CONFIG.exec(cell[0].name) ?? [];
      if (/^__expected\d*$/i.test(target) && key?.toLowerCase() === 'threshold')
        return [Number(target.replace(EXPECTED, '') || 1), thresholdIn(cell)];
      throw new BadValue(
        `the column ${quoted(cell[0].name)} is not read. Name it as in "__config:__expected2:threshold".`,
      );
    }),
  );
}

function metadataIn(cells: Cell[]): JsonObject {
  const entries = cells.flatMap(([{ name }, value]): [string, Json][] => {
    const [, key, isList] = METADATA.exec(name) ?? [];
    if (key === undefined || value === undefined) return [];
    const parts = String(value).split(/(?<!\\),/);
    return [[key, isList ? parts.map((part) => part.trim().replaceAll('\\,', ',')) : value]];
  });
  return Object.fromEntries(entries);
}

const textIn = (value: Json): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** The `assert` and `threshold` that a row's columns amount to. */
function testIn(cells: Cell[]): { assert: JsonObject[]; threshold?: number } {
  const thresholds = thresholdsIn(cells);
  const metric = named(cells, '__metric')?.[1];
  const assert = cells
    .filter(([{ name }]) => isExpectedColumn(name))
    .flatMap(([{ name }, value], at) => {
      if (value == null) return [];
      const threshold = thresholds.get(Number(name.replace(EXPECTED, '')) || at + 1);
      const typed = assertionInCell(textIn(value));
      return {
        ...(typed ?? { type: 'equals', value: typeof value === 'string' ? value.trim() : value }),
        ...(threshold !== undefined && { threshold }),
        ...(metric != null && { metric }),
      };
    });
  const overall = named(cells, '__threshold');
  const threshold = overall && thresholdIn(overall);
  return threshold === undefined ? { assert } : { assert, threshold };
}

function expectationsIn(cells: Cell[], vars: JsonObject): JsonObject {
  const [only, ...more] = cells.flatMap(([{ name }, value]) =>
    isExpectedColumn(name) && value != null ? [value] : [],
  );
  const hasOther = cells.some(([{ name }]) => !isExpectedColumn(name) && EXPECTED_NAMES.has(plainName(name)));
  // A plain answer is the expected output, which every evaluator can use.
  if (
    only !== undefined &&
    more.length === 0 &&
    !hasOther &&
    !assertionInCell(textIn(only)) &&
    !named(cells, '__metric')?.[1]
  )
    return { __expected: typeof only === 'string' ? filled(only, vars) : only };
  return assertionFields(testIn(cells), vars);
}

/** A table that a config names comes as tests whose `vars` are its rows, `__` columns and all. */
export function withColumnsRead(test: JsonObject): JsonObject {
  const entries = Object.entries(objectAt(test, 'vars'));
  if (!entries.some(([name]) => name.startsWith('__')) || test.assert !== undefined) return test;
  const cells = entries.map(([name, value]): Cell => [{ name, text: true }, value === '' ? undefined : value]);
  const description = named(cells, '__description')?.[1];
  return {
    ...test,
    ...testIn(cells),
    ...(description !== undefined && { description }),
    vars: Object.fromEntries(entries.filter(([name]) => !name.startsWith('__'))),
    metadata: { ...objectAt(test, 'metadata'), ...metadataIn(cells) },
  };
}

/** The row's own cells that stay, and the fields that take the place of the others. */
export function itemOfRow(
  { columns, values }: SourceRecord,
  inputIsMapped: boolean,
): { kept: Cell[]; fields: JsonObject } {
  const cells = columns.map((column, at): Cell => [column, values[at]]);
  const variables = cells.filter(([{ name }]) => !name.startsWith('__'));
  const asObject = (some: Cell[]): JsonObject =>
    Object.fromEntries(some.map(([{ name }, value]) => [name, value ?? '']));
  const metadata = metadataIn(cells);
  const fields = {
    ...expectationsIn(cells, asObject(variables)),
    ...(Object.keys(metadata).length > 0 && { metadata }),
  };
  const kept = cells.filter(([{ name }]) => !CONSUMED.test(name));
  if (inputIsMapped || variables.some(([{ name }]) => isInputName(name))) return { kept, fields };

  const inputs = variables.filter(([{ name }]) => !NOT_VARIABLES.has(plainName(name)));
  return {
    kept: kept.filter((cell) => !inputs.includes(cell)),
    fields: { ...inputFields(asObject(inputs), named(cells, '__description')?.[1]), ...fields },
  };
}
