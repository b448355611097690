import { ByteWriter, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import { conflict } from '../../base/errors.ts';
import type { Json, JsonObject } from '../../base/json.ts';
import { writeJson } from '../json.ts';
import { JSON_SUFFIX } from '../record.ts';

type ColumnType = 'STRING' | 'BOOLEAN' | 'INT64' | 'DOUBLE' | 'JSON';

/** The narrowest type that holds the value and all that `type` does. */
function widen(type: ColumnType | undefined, value: Json): ColumnType | undefined {
  if (value === null) return type;
  let own: ColumnType = 'JSON';
  if (typeof value === 'string') own = 'STRING';
  if (typeof value === 'boolean') own = 'BOOLEAN';
  if (typeof value === 'number') own = Number.isSafeInteger(value) && type !== 'DOUBLE' ? 'INT64' : 'DOUBLE';
  return type === undefined || type === own || (type === 'INT64' && own === 'DOUBLE') ? own : 'JSON';
}

function cellOf(value: Json, type: ColumnType): Json | bigint {
  if (widen(type, value) !== type) throw conflict('The rows changed during the export. Export again.');
  if (value === null) return null;
  if (type === 'JSON') return writeJson(value);
  return type === 'INT64' ? BigInt(Number(value)) : value;
}

/**
 * Reads the records twice: first for each column's type, then to write a row group for each batch.
 * A column of lists, objects or mixed types holds JSON text and says so in its name, as in any other table.
 */
export async function* writeParquet(
  names: string[],
  read: () => AsyncIterable<JsonObject[]>,
): AsyncGenerator<Uint8Array> {
  const types = new Map<string, ColumnType | undefined>();
  for await (const batch of read()) {
    for (const record of batch) for (const name of names) types.set(name, widen(types.get(name), record[name] ?? null));
  }
  const columnData = (batch: JsonObject[]) =>
    names.map((name) => {
      const type = types.get(name) ?? 'STRING';
      const data = batch.map((record) => cellOf(record[name] ?? null, type));
      return type === 'JSON' ? { name: name + JSON_SUFFIX, type: 'STRING' as const, data } : { name, type, data };
    });

  const writer = new ByteWriter();
  const schema = schemaFromColumnData({ columnData: columnData([]) });
  const parquet = new ParquetWriter({ writer, schema, statistics: false });
  function written(): Uint8Array {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  }
  for await (const batch of read()) {
    if (batch.length === 0) continue;
    await parquet.write({ columnData: columnData(batch), rowGroupSize: batch.length });
    yield written();
  }
  await parquet.finish();
  yield written();
}
