import { badInput, limitExceeded } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { piecesOf } from '../../base/lists.ts';
import { BadJson, parseFileJson } from '../json.ts';
import { checkFileSize, MAX_ROW_CHARACTERS, MIB } from '../limits.ts';
import { BATCH_ROWS, BadValue, type ReadContext, type SourceRecord } from '../record.ts';
import { toolRowsIn } from '../tools/index.ts';
import { documentRecords, objectReader } from './objects.ts';
import { type Text, wholeText } from './text.ts';

function isJson(text: string): boolean {
  try {
    JSON.parse(text.replace(/\b(NaN|Infinity)\b/g, '0'));
    return true;
  } catch {
    return false;
  }
}

/** JSON and JSON Lines are often saved under each other's extension, so the content decides where it can. */
function isJsonLines(head: string, declared: boolean): boolean {
  const text = head.trim();
  const end = text.search(/[\r\n]/);
  const first = end < 0 ? text : text.slice(0, end).trim();
  if (end >= 0 && isJson(first)) return true;
  return declared && first !== '{' && !first.startsWith('[');
}

async function* readLines({ head, pieces }: Text, name: string): AsyncGenerator<string[]> {
  const newline = head.includes('\r') && !head.includes('\n') ? '\r' : '\n';
  let pending = '';
  let lines: string[] = [];
  let linesRead = 0;
  for await (const piece of pieces) {
    if (piece === '') continue;
    yield* piecesOf(lines, BATCH_ROWS);
    lines = piece.split(newline);
    lines[0] = pending + lines[0];
    pending = lines.pop() ?? '';
    linesRead += lines.length;
    if (pending.length > MAX_ROW_CHARACTERS) {
      const cause = `the line is over the limit of ${MAX_ROW_CHARACTERS / MIB} MiB. Write one object a line.`;
      throw limitExceeded(`${name}, line ${linesRead + 1}: ${cause}`);
    }
  }
  yield* piecesOf([...lines, pending], BATCH_ROWS);
}

async function* readJsonLines(text: Text, context: ReadContext): AsyncGenerator<SourceRecord[]> {
  const toRecords = objectReader(context);
  let lineNumber = 0;
  for await (const lines of readLines(text, context.fileName)) {
    yield lines.flatMap((untrimmed) => {
      const place = `${context.fileName}, line ${++lineNumber}`;
      const line = untrimmed.trim();
      if (line === '' || line.startsWith('//')) return [];
      try {
        return toRecords(parseFileJson(line), place);
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        context.problems.add(place, `the line ${error.message}. Each line must be one whole JSON object.`);
        return [];
      }
    });
  }
}

function parseDocument(text: string, name: string): Json {
  try {
    return text.trim() === '' ? null : parseFileJson(text);
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    const before = error instanceof BadJson && error.position !== undefined ? text.slice(0, error.position) : undefined;
    const lines = before?.split(/\r\n?|\n/);
    const place = lines ? `${name}, line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}` : name;
    throw badInput(`${place}: the file ${error.message}.`);
  }
}

export async function* readJson(
  text: Text,
  file: { size: number; declaredLines: boolean; raw: boolean },
  context: ReadContext,
): AsyncGenerator<SourceRecord[]> {
  if (isJsonLines(text.head, file.declaredLines)) return yield* readJsonLines(text, context);
  const name = context.fileName;
  checkFileSize(name, file.size, 'JSON');
  const document = parseDocument(await wholeText(text), name);
  const rows = file.raw ? undefined : toolRowsIn(document, context.warn);
  yield* documentRecords(rows ?? document, (_, index) => `${name}, item ${index + 1}`, context);
}
