import type { Db } from '../../db/client.ts';
import { recordSet, rows, sql } from '../../db/sql.ts';
import type { ResponseStore } from './cache.ts';

/**
 * One project's cached answers. To bypass the cache is to ignore those from before `since`,
 * so that work which bypasses it and then crashes still buys nothing twice.
 */
export const storedResponses = (db: Db, projectId: number, since?: Date | null): ResponseStore => ({
  read: (keys) =>
    rows(
      db,
      sql`select key, response from model_response
          where project_id = ${projectId} and key = any (${keys}::text[]) and created_at >= ${since ?? new Date(0)}`,
    ),
  write: (entries) => db.$executeRaw`
    insert into model_response (project_id, key, response, created_at)
    select distinct on (key) project.id, key, response, ${new Date()}::timestamptz
    from ${recordSet(entries, 'entry', 'key text, response text')}, project where project.id = ${projectId} order by key
    on conflict (project_id, key) do update set response = excluded.response, created_at = excluded.created_at`,
  withdraw: (entry) => db.modelResponse.deleteMany({ where: { projectId, ...entry } }),
});
