import { badInput } from '../../base/errors.ts';
import { extensionOf, FILE_FORMATS, type FileFormat, formatOf } from '../format.ts';
import { checkFileSize, MAX_FILE_BYTES } from '../limits.ts';
import type { ReadContext, SourceRecord } from '../record.ts';
import { readJson } from './json.ts';
import { documentRecords } from './objects.ts';
import { openText, wholeText } from './text.ts';

export interface FileOptions {
  /** By default, the one that the file's extension names. */
  format?: FileFormat | null;
  /** The sheet of a workbook; needed only where several hold a table. */
  sheet?: string | null;
}

/** A file's rows in batches, some of which may be empty. Each format's library loads when first needed. */
export async function* readRecords(
  file: File,
  options: FileOptions,
  context: ReadContext,
): AsyncGenerator<SourceRecord[]> {
  const format = options.format ?? formatOf(file.name);
  if (!format) {
    const extensions = FILE_FORMATS.map((known) => `.${extensionOf(known)}`).join(', ');
    throw badInput(
      `${file.name}: the name does not tell the format. Save it as one of ${extensions}, or give the format.`,
    );
  }
  // A .json file may turn out to be JSON Lines; its reader applies the lower limit.
  checkFileSize(file.name, file.size, format === 'JSON' && file.size <= MAX_FILE_BYTES.JSONL ? 'JSONL' : format);

  if (format === 'XLSX') {
    const { readXlsx } = await import('./xlsx.ts');
    return yield* readXlsx(file, options.sheet ?? undefined, context);
  }
  const text = await openText(file);
  if (format === 'CSV' || format === 'TSV') {
    const { readCsv } = await import('./csv.ts');
    yield* readCsv(text, format === 'CSV' ? ',' : '\t', context);
  } else if (format === 'YAML') {
    const { parseYamlDocument } = await import('../yaml/document.ts');
    const { value, lineOf } = parseYamlDocument(await wholeText(text), file.name);
    yield* documentRecords(value, (path) => `${file.name}, line ${lineOf(path) ?? 1}`, context);
  } else {
    yield* readJson(text, { size: file.size, declaredLines: format === 'JSONL' }, context);
  }
}
