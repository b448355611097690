import { setImmediate as nextTurn } from 'node:timers/promises';

/**
 * Writes batches in order, and makes each while Postgres stores the one before. Errors come as they would without the
 * overlap: a write's goes before any from making the next batch, and no write is under way when this ends.
 */
export async function writeOverlapped<Batch>(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  write: (batch: Batch) => Promise<unknown>,
): Promise<void> {
  let writing: Promise<unknown> | undefined;
  try {
    for await (const batch of batches) {
      await writing;
      writing = write(batch);
      // It is awaited later, and must not count as unhandled meanwhile.
      writing.catch(() => {});
      // The statement has to leave before making the next batch holds the thread.
      await nextTurn();
    }
  } finally {
    await writing;
  }
}
