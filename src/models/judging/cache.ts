import DataLoader from 'dataloader';

export interface CachedResponse {
  key: string;
  response: string;
}

/** Where cached answers are kept: a project's table, reached directly or through the schema. */
export interface ResponseStore {
  read(keys: string[]): Promise<CachedResponse[]>;
  write(entries: CachedResponse[]): Promise<unknown>;
  /** Leaves alone another answer that has since been stored under the key. */
  withdraw(entry: CachedResponse): Promise<unknown>;
}

export interface ResponseCache {
  get(key: string): Promise<string | undefined>;
  set(key: string, response: string): Promise<void>;
  delete(key: string, response: string): Promise<unknown>;
}

/** Calls that end within a few milliseconds of each other share one request to the store. */
const BATCHING = { cache: false, maxBatchSize: 500, batchScheduleFn: (run: () => void) => void setTimeout(run, 5) };

export function responseCache(store: ResponseStore): ResponseCache {
  const reads = new DataLoader(async (keys: readonly string[]) => {
    const byKey = new Map((await store.read([...keys])).map(({ key, response }) => [key, response]));
    return keys.map((key) => byKey.get(key));
  }, BATCHING);
  const writes = new DataLoader(async (entries: readonly CachedResponse[]) => {
    await store.write([...entries]);
    return entries.map(() => undefined);
  }, BATCHING);
  return {
    get: (key) => reads.load(key),
    set: (key, response) => writes.load({ key, response }),
    delete: (key, response) => store.withdraw({ key, response }),
  };
}
