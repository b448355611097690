import DataLoader from 'dataloader';
import type { Db } from '../../db/client.ts';
import { recordSet, rows, sql } from '../../db/sql.ts';

export interface ResponseCache {
  get(key: string): Promise<string | undefined>;
  set(key: string, response: string): Promise<void>;
  /** Leaves another answer that has taken its place. */
  delete(key: string, response: string): Promise<void>;
}

/** Calls that end within a few milliseconds of each other share a statement. */
const BATCHING = { cache: false, maxBatchSize: 500, batchScheduleFn: (run: () => void) => void setTimeout(run, 5) };

/**
 * One project's answers. Bypassing it means ignoring those from before `since`,
 * so that work which bypasses it and then crashes still buys nothing twice.
 */
export function responseCache(db: Db, projectId: number, since = new Date(0)): ResponseCache {
  const reads = new DataLoader(async (keys: readonly string[]) => {
    const found = await rows<{ key: string; response: string }>(
      db,
      sql`select key, response from model_response
          where project_id = ${projectId} and key = any (${keys}::text[]) and created_at >= ${since}`,
    );
    const byKey = new Map(found.map(({ key, response }) => [key, response]));
    return keys.map((key) => byKey.get(key));
  }, BATCHING);
  const writes = new DataLoader(async (entries: readonly { key: string; response: string }[]) => {
    await db.$executeRaw`
      insert into model_response (project_id, key, response, created_at)
      select distinct on (key) project.id, key, response, ${new Date()}::timestamptz
      from ${recordSet(entries, 'entry', 'key text, response text')}, project where project.id = ${projectId} order by key
      on conflict (project_id, key) do update set response = excluded.response, created_at = excluded.created_at`;
    return entries.map(() => undefined);
  }, BATCHING);
  return {
    get: (key) => reads.load(key),
    set: (key, response) => writes.load({ key, response }),
    delete: async (key, response) => void (await db.modelResponse.deleteMany({ where: { projectId, key, response } })),
  };
}
