import type { Problems } from '../../../base/errors.ts';
import { isObject, type Json } from '../../../base/json.ts';
import type { ColumnMapping } from '../../../formats/read/column-matcher.ts';
import { asQuantity } from '../../../formats/read/numbers.ts';
import { defined, type Row, type RowKind, type RowOptions, type Rows, readRows } from '../../../formats/read/rows.ts';
import { asBoolean, asMetadata, asName, asNames, asPhrases, fromJsonText } from '../../../formats/read/values.ts';
import { BadValue } from '../../../formats/record.ts';
import { isGrades, type TaskType } from '../contracts.ts';
import type { ItemDraft } from '../item-draft.ts';
import { ITEM_COLUMNS, type ItemField } from './item-columns.ts';
import { promptfooDialect } from './promptfoo/index.ts';

export type ItemColumnMapping = ColumnMapping<
  Exclude<ItemField, 'mustContain' | 'answerable' | 'shouldRefuse' | 'history'>
>;

export interface ReadItemsOptions extends RowOptions<ItemField> {
  columns?: ItemColumnMapping | null;
  taskType: TaskType | null;
}

const asWeight = asQuantity({ expected: 'a number that is not negative, such as 1 or 0.5' });

function answerableOf(row: Row<ItemField>): boolean | undefined {
  const answerable = row.read('answerable', asBoolean);
  const shouldRefuse = row.read('shouldRefuse', asBoolean);
  if (shouldRefuse === undefined) return answerable;
  if (answerable !== shouldRefuse) return !shouldRefuse;
  throw new BadValue(`answerable and ${row.column('shouldRefuse')?.name} contradict each other. Keep one of them.`);
}

/** Builds `{history, question}` from a question with its history, from that object, or from a list of messages. */
function chatInput(row: Row<ItemField>): Json | undefined {
  const input = row.read('input', (value, { text }) =>
    text && /^\s*(\[\s*\{\s*["'](role|content)["']|\{\s*["'](history|question)["'])/.test(String(value))
      ? fromJsonText(String(value))
      : value,
  );
  const history = row.read('history', (value) =>
    typeof value === 'string' ? fromJsonText(value.trim() || '[]') : value,
  );
  if (isObject(input)) return history === undefined ? input : { ...input, history };
  if (!Array.isArray(input)) return input === undefined ? input : { history: history ?? [], question: String(input) };
  const last = input.at(-1);
  if (!isObject(last) || last.role !== 'user')
    throw new BadValue('the last message must have the role "user": it is the question.');
  return { history: [history ?? [], input.slice(0, -1)].flat(), question: last.content ?? null };
}

/** A list of ids, or an object that gives each id a grade of relevance. */
function asDocumentIds(value: Json): Json {
  const parsed = typeof value === 'string' && /^\s*\{\s*"/.test(value) ? fromJsonText(value) : value;
  return isGrades(parsed) ? parsed : asNames(value);
}

function toItem(row: Row<ItemField>, isChat: boolean): ItemDraft {
  const key = row.read('key', asName) || undefined;
  const input = row.value('input');
  // An explicit null is how an export writes an item that has only a key and an expected output.
  if (input === undefined || (input === null && !key)) {
    throw new BadValue(`${row.column('input')?.name ?? 'input'} is empty. Fill it in, or remove the row.`);
  }
  return defined({
    place: row.place,
    key,
    input: isChat ? chatInput(row) : (input ?? undefined),
    expectedOutput: row.value('expectedOutput') ?? undefined,
    context: row.value('context') ?? undefined,
    metadata: row.metadata(row.read('metadata', asMetadata), {
      expected_doc_ids: row.read('expectedDocIds', asDocumentIds),
      must_contain: row.read('mustContain', asPhrases),
      answerable: answerableOf(row),
    }),
    tags: row.read('tags', asNames),
    weight: row.read('weight', asWeight),
    evalType: row.read('evalType', asName),
  });
}

/** Reads a file's rows as items. Errors in a row go to `problems`; errors in the whole file are thrown from `batches`. */
export function readItems(file: File, options: ReadItemsOptions, problems: Problems): Rows<ItemDraft> {
  const isChat = options.taskType === 'RAG_CHAT';
  const advice = 'no column holds the input. Name one "input" or "question", or choose it with the column mapping.';
  const kind: RowKind<ItemField, ItemDraft> = {
    side: 'items',
    names: isChat ? ITEM_COLUMNS : { ...ITEM_COLUMNS, history: [] },
    required: [{ anyOf: ['input'], advice }],
    labels: {
      input: isChat ? 'input.question' : 'input',
      history: 'input.history',
      expectedDocIds: 'metadata.expected_doc_ids',
      mustContain: 'metadata.must_contain',
      answerable: 'metadata.answerable',
      shouldRefuse: 'metadata.answerable',
    },
    dialect: promptfooDialect(Boolean(options.columns?.input)),
    toDraft: (row) => toItem(row, isChat),
  };
  return readRows(file, options, kind, problems);
}
