import { badInput } from '../../base/errors.ts';
import { extensionOf, FILE_FORMATS, type FileFormat, formatOf, isInspectArchive } from '../format.ts';
import { checkFileSize, MAX_FILE_BYTES } from '../limits.ts';
import type { ReadContext, SourceRecord } from '../record.ts';
import { unpacked } from './gzip.ts';
import { readJson } from './json.ts';
import { documentRecords } from './objects.ts';
import { openText, wholeText } from './text.ts';

export interface FileOptions {
  /** By default, the one that the file's extension names. */
  format?: FileFormat | null;
  /** The sheet of a workbook, or the part of a tool's export; needed only where there are several. */
  sheet?: string | null;
  /** For text that is not UTF-8, as in "windows-1252". */
  encoding?: string | null;
  /** Reads the columns as they are, even in another tool's export or where they hold a provider's response. */
  raw?: boolean | null;
}

/** A file's rows in batches, some of which may be empty. Each format's library loads when first needed. */
export async function* readRecords(
  upload: File,
  options: FileOptions,
  context: ReadContext,
): AsyncGenerator<SourceRecord[]> {
  if (!options.format && isInspectArchive(upload.name)) {
    const { readInspectArchive } = await import('./inspect-archive.ts');
    return yield* readInspectArchive(await unpacked(upload, MAX_FILE_BYTES.JSONL), context);
  }
  const format = options.format ?? formatOf(upload.name);
  if (!format) {
    const extensions = FILE_FORMATS.map((known) => `.${extensionOf(known)}`).join(', ');
    throw badInput(
      `${upload.name}: the name does not tell the format. Save it as one of ${extensions}, or give the format.`,
    );
  }
  // A .json file may turn out to be JSON Lines; its reader applies the lower limit.
  const limitedAs = format === 'JSON' && upload.size <= MAX_FILE_BYTES.JSONL ? 'JSONL' : format;
  checkFileSize(upload.name, upload.size, limitedAs);
  const file = await unpacked(upload, MAX_FILE_BYTES[limitedAs]);

  if (format === 'XLSX') {
    const { readXlsx } = await import('./xlsx.ts');
    return yield* readXlsx(file, options.sheet ?? undefined, context);
  }
  if (format === 'PARQUET') {
    const { readParquet } = await import('./parquet.ts');
    return yield* readParquet(file, context);
  }
  const text = await openText(file, options.encoding ? { label: options.encoding, warn: context.warn } : undefined);
  if (format === 'CSV' || format === 'TSV') {
    const { readCsv } = await import('./csv.ts');
    yield* readCsv(text, format === 'CSV' ? ',' : '\t', context);
  } else if (format === 'YAML') {
    const { parseYamlDocument } = await import('../yaml/document.ts');
    const { value, lineOf } = parseYamlDocument(await wholeText(text), file.name);
    yield* documentRecords(value, (path) => `${file.name}, line ${lineOf(path) ?? 1}`, context);
  } else {
    yield* readJson(text, { size: file.size, declaredLines: format === 'JSONL', raw: Boolean(options.raw) }, context);
  }
}
