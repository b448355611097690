/**
 * Runs `work` on each entry, a few at a time and in their order. It takes no more once the signal fires
 * or one has thrown, and settles only when those under way have ended.
 */
export async function runEach<Entry>(
  entries: Iterable<Entry> | AsyncIterable<Entry>,
  { concurrency, signal }: { concurrency: number; signal?: AbortSignal },
  work: (entry: Entry) => Promise<void>,
): Promise<void> {
  const source = (async function* () {
    yield* entries;
  })();
  const failures: unknown[] = [];
  const wanted = (): boolean => failures.length === 0 && !signal?.aborted;
  async function lane(): Promise<void> {
    try {
      for (let next = await source.next(); !next.done && wanted(); next = await source.next()) await work(next.value);
    } catch (error) {
      failures.push(error);
    }
  }
  await Promise.all(Array.from({ length: concurrency }, lane));
  await source.return();
  if (failures.length > 0) throw failures[0];
}
