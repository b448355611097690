import type { FileFormat } from '../../../formats/format.ts';
import { plainNames } from '../../../formats/read/column-matcher.ts';
import { joinNames } from '../../../formats/read/values.ts';
import {
  nameCell,
  numberCell,
  present,
  type RowLayout,
  type ToCell,
  textCell,
  writeRows,
} from '../../../formats/write/rows.ts';
import type { ItemContent } from '../item-draft.ts';
import { ITEM_COLUMNS } from './item-columns.ts';

export interface StoredItem extends ItemContent {
  key: string;
}

const LAYOUT: RowLayout<StoredItem> = {
  fields: {
    id: nameCell,
    input: textCell,
    expected_output: textCell,
    context: textCell,
    tags: joinNames,
    weight: numberCell,
    eval_type: nameCell,
  },
  always: ['id', 'input', 'expected_output'],
  metadataFields: new Map<string, ToCell>([
    ['expected_doc_ids', joinNames],
    ['must_contain', joinNames],
    ['answerable', (value) => (typeof value === 'boolean' ? String(value) : undefined)],
  ]),
  reserved: plainNames(Object.values(ITEM_COLUMNS).flat()),
  toRecord: (item) => ({
    id: item.key,
    input: item.input ?? null,
    ...present({
      expected_output: item.expectedOutput,
      context: item.context,
      tags: item.tags?.length ? item.tags : undefined,
      weight: item.weight,
      eval_type: item.evalType,
      metadata: item.metadata,
    }),
  }),
};

/** A file that `readItems` turns back into the same items. `read` may be called twice. */
export function writeItems(
  format: FileFormat,
  read: () => AsyncIterable<StoredItem[]>,
): AsyncIterable<Uint8Array | string> {
  return writeRows(format, LAYOUT, read);
}
