import { type Compressors, type FileMetaData, parquetMetadata, parquetReadObjects, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { badInput, ExpectedError, limitExceeded, messageOf } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { piecesOf } from '../../base/lists.ts';
import { numberOrDigits, parseJson } from '../json.ts';
import { grouped, MAX_COLUMNS, MAX_FILE_BYTES, MAX_PARQUET_VALUES, MAX_ROW_GROUP_VALUES, MIB } from '../limits.ts';
import { BATCH_ROWS, BadValue, type FileContent, JSON_SUFFIX, type ReadContext, type SourceRecord } from '../record.ts';
import { wholeBytes } from './gzip.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Old writers store text as bytes with no mark. Other bytes, such as an image, become base64. */
function bytesText(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    return Buffer.from(bytes).toString('base64');
  }
}

function toJson(value: unknown, count: (characters: number) => void): Json {
  if (typeof value === 'string') count(value.length);
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  // pandas writes NaN for a missing number.
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value === 'bigint') return numberOrDigits(String(value));
  if (typeof value !== 'object' || value === null) return null;
  if (value instanceof Date) return value.toJSON()?.replace(/(T00:00:00)?\.000Z$|Z$/, '') ?? null;
  if (value instanceof Uint8Array) return toJson(bytesText(value), count);
  if (Array.isArray(value)) return value.map((entry) => toJson(entry, count));
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, toJson(entry, count)]));
}

/** Counts towards the limit, since a small file can stand for any amount of repeated text. */
function sizeCounter(name: string): (bytes: number) => void {
  let total = 0;
  return (bytes) => {
    total += bytes;
    if (total <= MAX_FILE_BYTES.PARQUET) return;
    throw limitExceeded(`${name}: the file unpacks to over ${MAX_FILE_BYTES.PARQUET / MIB} MiB. Split it.`);
  };
}

function checkLimits({ row_groups }: FileMetaData, name: string): void {
  const count = sizeCounter(name);
  let total = 0;
  for (const { columns } of row_groups) {
    let values = 0;
    for (const { meta_data } of columns) {
      count(Number(meta_data?.total_uncompressed_size ?? 0));
      values += Number(meta_data?.num_values ?? 0);
    }
    total += values;
    if (total > MAX_PARQUET_VALUES) {
      throw limitExceeded(`${name}: the file holds over ${grouped(MAX_PARQUET_VALUES)} values. Split it.`);
    }
    if (values > MAX_ROW_GROUP_VALUES) {
      const cause = `a row group holds over ${grouped(MAX_ROW_GROUP_VALUES)} values`;
      throw limitExceeded(`${name}: ${cause}. Write it with a smaller row_group_size, or without its embeddings.`);
    }
  }
}

/** Pages state their own size, which a damaged file's footer may not agree with. */
function countingCompressors(count: (bytes: number) => void): Compressors {
  const entries = Object.entries(compressors).map(([codec, decompress]) => [
    codec,
    (input: Uint8Array, length: number): Uint8Array => {
      count(length);
      return decompress(input, length);
    },
  ]);
  return Object.fromEntries(entries);
}

async function* readRowGroups(file: ArrayBuffer, context: ReadContext): AsyncGenerator<SourceRecord[]> {
  const { fileName, problems } = context;
  const metadata = parquetMetadata(file);
  checkLimits(metadata, fileName);
  const names = parquetSchema(metadata).children.map(({ element }) => element.name);
  if (names.length > MAX_COLUMNS) {
    throw limitExceeded(`${fileName}: there are over ${grouped(MAX_COLUMNS)} columns. Remove some.`);
  }
  const holdsJson = (name: string): boolean => name.endsWith(JSON_SUFFIX);
  const columns = names.map((name) => ({
    name: holdsJson(name) ? name.slice(0, -JSON_SUFFIX.length) : name,
    text: false,
  }));
  const countText = sizeCounter(fileName);
  const options = {
    file,
    metadata,
    utf8: false,
    compressors: countingCompressors(sizeCounter(fileName)),
    parsers: { jsonFromBytes: (bytes: Uint8Array) => bytes && parseJson(utf8.decode(bytes)) },
  };

  function cellOf(row: Record<string, unknown>, name: string): Json {
    const value = toJson(row[name], countText);
    try {
      return holdsJson(name) && typeof value === 'string' ? parseJson(value) : value;
    } catch (error) {
      throw error instanceof BadValue ? new BadValue(`${name} ${error.message}.`) : error;
    }
  }

  let rowNumber = 0;
  for (const { num_rows } of metadata.row_groups) {
    const rows = await parquetReadObjects({ ...options, rowStart: rowNumber, rowEnd: rowNumber + Number(num_rows) });
    for (const batch of piecesOf(rows, BATCH_ROWS)) {
      yield batch.flatMap((row) => {
        const place = `${fileName}, row ${++rowNumber}`;
        try {
          return [{ place, columns, values: names.map((name) => cellOf(row, name)) }];
        } catch (error) {
          if (!(error instanceof BadValue)) throw error;
          problems.add(place, error.message);
          return [];
        }
      });
    }
  }
}

export async function* readParquet(file: FileContent, context: ReadContext): AsyncGenerator<SourceRecord[]> {
  const { buffer } = await wholeBytes(file);
  try {
    yield* readRowGroups(buffer, context);
  } catch (error) {
    if (error instanceof ExpectedError) throw error;
    throw badInput(
      `${file.name}: this cannot be read as Parquet (${messageOf(error)}). It may be damaged, cut short, ` +
        'encrypted or a Git LFS pointer.',
    );
  }
}
