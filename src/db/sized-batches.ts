import type { Db } from './client.ts';
import { metered } from './sql.ts';

export const MAX_BATCH_BYTES = 8 * 1024 * 1024;

/**
 * Walks a result whose rows may be of any size, in batches of a few megabytes. `read` calls `meteredRows` on the
 * database that it is given, for `size` rows after `last`.
 */
export async function* inSizedBatches<Row>(
  db: Db,
  maxSize: number,
  read: (db: Db, last: Row | undefined, size: number) => Promise<Row[]>,
): AsyncGenerator<Row[]> {
  const tooLarge = new Error('The batch is too large.');
  let last: Row | undefined;
  for (let size = maxSize; ; ) {
    let bytes = 0;
    // A single row is read whatever its size.
    const maxBytes = size > 1 ? MAX_BATCH_BYTES : Number.MAX_SAFE_INTEGER;
    const count = (more: number): void => {
      bytes += more;
      if (bytes > maxBytes) throw tooLarge;
    };
    const batch = await read(
      metered(db, () => ({ maxBytes, count })),
      last,
      size,
    ).catch((error: unknown) => {
      if (error !== tooLarge) throw error;
    });
    if (!batch) {
      size = Math.ceil(size / 4);
      continue;
    }
    if (batch.length === 0) return;
    last = batch.at(-1);
    if (bytes < MAX_BATCH_BYTES / 4) size = Math.min(size * 2, maxSize);
    yield batch;
  }
}
